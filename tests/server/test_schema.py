"""Schemathesis makes requests from the OpenAPI document, valid and not."""

import shutil

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from servers import ADMIN_KEY, bearer, serving
from starlette.testclient import TestClient

from askroute.server.app import create_app
from askroute.server.config import ServerConfig

STARTS_A_PROCESS = ["/v1/refit", "/v1/quality", "/v1/audit", "/v1/export", "/v1/import"]
DOCUMENT = (
    TestClient(create_app(ServerConfig(archive="", admin_key=ADMIN_KEY)), base_url="http://localhost")
    .get("/openapi.json")
    .json()
)
schema = schemathesis.openapi.from_dict(DOCUMENT)
repeatable = settings(deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def check(faq_archive, tmp_path_factory):
    path = shutil.copytree(faq_archive, tmp_path_factory.mktemp("schema") / "faq.askroute")
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    with serving(path, "--no-auto-refit") as server:
        yield lambda case: case.call_and_validate(
            server.url, headers=bearer(ADMIN_KEY), checks=checks, timeout=120
        )


@schema.exclude(path=STARTS_A_PROCESS).parametrize()
@settings(repeatable, max_examples=10)
def test_no_request_makes_the_server_fail(case, check):
    check(case)


@schema.include(path=["/v1/import", "/v1/export"]).parametrize()
@settings(repeatable, max_examples=4, phases=[Phase.generate])
def test_no_file_request_makes_the_server_fail(case, check):
    check(case)
