"""Schemathesis makes requests from the OpenAPI document, valid and not."""

import shutil

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from servers import ADMIN_KEY, bearer, serving

SLOW = ["/v1/refit", "/v1/quality", "/v1/audit", "/v1/export", "/v1/import"]


@pytest.fixture(scope="module")
def document(faq_archive, tmp_path_factory):
    path = shutil.copytree(faq_archive, tmp_path_factory.mktemp("schema") / "faq.askroute")
    with serving(path, "--no-auto-refit") as server:
        yield schemathesis.openapi.from_url(f"{server.url}/openapi.json")


schema = schemathesis.pytest.from_fixture("document")


@schema.exclude(path=SLOW).parametrize()
@settings(
    max_examples=10, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
def test_no_request_makes_the_server_fail(case):
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    case.call_and_validate(headers=bearer(ADMIN_KEY), checks=checks, timeout=120)
