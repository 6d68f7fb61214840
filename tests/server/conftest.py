import os
import shutil
from contextlib import ExitStack

import pytest
from postgres import postgres, postgres_url  # noqa: F401
from servers import ADMIN_KEY, bearer
from starlette.testclient import TestClient

from askroute.server.app import create_app
from askroute.server.config import ServerConfig


@pytest.fixture
def serve(archive_path):
    """Makes in-process clients, without a key, of servers on one private archive."""
    with ExitStack() as stack:

        def client(**options):
            config = ServerConfig(**{"archive": str(archive_path), "admin_key": ADMIN_KEY} | options)
            return stack.enter_context(TestClient(create_app(config), base_url="http://localhost:8000"))

        yield client


@pytest.fixture
def admin(serve):
    client = serve(auto_refit=False)
    client.headers.update(bearer(ADMIN_KEY))
    return client


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield launched
        launched.close()
