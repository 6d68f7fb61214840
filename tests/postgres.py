"""A real PostgreSQL in a temporary folder, on loopback. Import its fixtures by name."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cret-pass"
_schemas = itertools.count()


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


class Postgres:
    def __init__(self, programs, folder):
        self._programs = programs
        self._data = folder / "data"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://team:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        options = [
            "--no-sync",
            "--locale=C.UTF-8",
            "--encoding=UTF8",
            "--auth=scram-sha-256",
            "--username=team",
        ]
        self._run("initdb", *options, f"--pwfile={folder / 'password'}")

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._data, *arguments]
        done = subprocess.run(command, user=self._user, cwd=self._data.parent, capture_output=True)
        assert not (check and done.returncode), done.stderr.decode(errors="replace")

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "-l", self._data.parent / "log", "-o", options)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate", check=False)

    def new_url(self):
        """The address of a schema that nothing has used."""
        return f"{self.url}?schema=archive_{next(_schemas)}"


@contextmanager
def running():
    # Not under pytest's folder, which the server's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="askroute-postgres-") as folder:
        server = Postgres(_programs(), Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres():
    if not _programs():
        reason = "PostgreSQL is not installed (apt-get install postgresql)"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with running() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_url()
