"""Real `askroute serve` processes on loopback, for tests."""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
from small_faq import eventually

ADMIN_KEY = "admin-key"
API_KEY = "api-key"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


class Server:
    def __init__(self, process, log_path):
        self.process = process
        self._log_path = log_path
        self.url = eventually(self._announced)[1]
        # Each request has a connection of its own, so that with several workers any may take it.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.admin = httpx.Client(
            base_url=self.url, headers=bearer(ADMIN_KEY), timeout=120, limits=limits, trust_env=False
        )

    def _announced(self):
        assert self.process.poll() is None, self.log
        return re.search(r"Console: (http://[\d.:]+)/.*\n", self.log)

    @property
    def log(self):
        return self._log_path.read_text(encoding="utf-8")

    def ask(self, question):
        return self.admin.post("/v1/ask", json={"question": question}).raise_for_status().json()

    def add(self, question, answer_id):
        entry = {"question": question, "answer_id": answer_id, "answer": f"The answer called {answer_id}."}
        return self.admin.post("/v1/entries", json={"entries": [entry]})

    def finds(self, question):
        return self.ask(question)["answers"][0]["id"]

    @contextmanager
    def under_load(self):
        """Ask without pause during the block, and fail if any request does."""
        running = True

        def keep_asking():
            while running:
                assert self.finds("I forgot my password, what now?") == "reset_password"
                time.sleep(0.02)

        with ThreadPoolExecutor(1) as pool:
            asking = pool.submit(keep_asking)
            try:
                yield
            finally:
                running = False
            asking.result()


@contextmanager
def serving(archive, *options, admin_key=ADMIN_KEY, **variables):
    command = [sys.executable, "-m", "askroute", "serve", str(archive), "--port", "0", *options]
    environment = os.environ | {"ASKROUTE_ADMIN_KEY": admin_key, "ASKROUTE_API_KEY": ""} | variables
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder, "log")
        with log_path.open("wb") as log, subprocess.Popen(command, env=environment, stderr=log) as process:
            try:
                server = Server(process, log_path)
                with server.admin:
                    server.admin.get("/healthz").raise_for_status()
                    yield server
            finally:
                process.terminate()
