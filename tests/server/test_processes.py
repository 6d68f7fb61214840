import json
import os
import re
import signal
import socket
import subprocess
import sys

import pytest
from servers import bearer, serving
from small_faq import eventually


def test_a_made_key_is_printed_and_questions_stay_out_of_the_log(archive_path):
    with serving(archive_path, "--access-log", admin_key="") as server:
        server.admin.headers.update(bearer(re.search(r"#key=(\S+)", server.log)[1]))
        server.ask("a SECRET question")
        server.admin.post("/v1/ask", content="SECRET")
        server.admin.get("/v1/entries", params={"text": "SECRET"}).raise_for_status()
        server.admin.get("/SECRET")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        assert "POST /v1/ask 200" in server.log
        assert "SECRET" not in server.log
        assert "Traceback" not in server.log


def test_workers_share_edits_a_refit_and_their_counts(archive_path):
    with serving(archive_path, "--workers", "2", "--no-auto-refit") as server:
        # A worker that is held up by nothing could take every connection, so each is paused in turn.
        listing = ["pgrep", "-P", str(server.process.pid), "-f", "spawn_main"]
        workers = list(map(int, subprocess.check_output(listing).split()))
        assert len(workers) == 2
        for number, paused in enumerate([*workers, workers[0]]):
            os.kill(paused, signal.SIGSTOP)
            try:
                assert not number or server.finds(f"Is gate {number - 1} open?") == f"gate{number - 1}"
                server.add(f"Is gate {number} open?", f"gate{number}").raise_for_status()
            finally:
                os.kill(paused, signal.SIGCONT)
        assert 'requests_total{route="/v1/entries",status="200"} 3.0' in server.admin.get("/metrics").text

        with server.under_load():
            assert server.admin.post("/v1/refit").json() == {"refitted": True}
            assert server.admin.get("/v1/counts").json()["edits_since_fit"] == 0
            assert [server.finds(f"Is gate {n} open?") for n in range(3)] == ["gate0", "gate1", "gate2"]


def test_a_request_in_progress_outlives_the_signal_to_stop(archive_path):
    body = json.dumps({"question": "How tall is a giraffe?"}).encode()
    with serving(archive_path) as server:
        address = ("127.0.0.1", server.admin.base_url.port)

        def refuses():
            with socket.socket() as probe:
                return probe.connect_ex(address) != 0

        with socket.create_connection(address) as connection, connection.makefile("rb") as reply:
            head = f"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in reply.readline()
            server.process.terminate()
            eventually(refuses)
            connection.sendall(body)
            assert b"200 OK" in reply.read()
        assert server.process.wait() == 0
    with serving(archive_path) as server:
        assert [group["count"] for group in server.admin.get("/v1/review").json()["groups"]] == [1]


@pytest.mark.parametrize("fault", ["no archive", "port in use"])
def test_a_server_that_cannot_start_says_why_in_one_line(faq_archive, tmp_path, fault):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        archive, expected = (tmp_path, "archive") if fault == "no archive" else (faq_archive, "--port")
        command = ["serve", str(archive), "--port", str(taken.getsockname()[1])]
        result = subprocess.run([sys.executable, "-m", "askroute", *command], capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert expected in result.stderr
