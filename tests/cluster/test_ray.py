"""Real Ray clusters, on loopback."""

import json
import os
import signal
from contextlib import closing

import numpy as np
import pytest
from commands import run, run_process

from askroute import Archive, cluster
from askroute.cli import bulk
from askroute.cluster import encoding
from askroute.cluster.connection import NO_ACCELERATORS, keeping_to_loopback
from askroute.encoder import Encoder, default_encoder
from askroute.errors import NotFoundError, UnavailableError

pytestmark = pytest.mark.xdist_group("ray")

QUICK_TO_NOTICE_DEATH = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}

# Python imports this into each of Ray's processes. It notes, and stops, any reach past loopback.
WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "socket.getaddrinfo":
        host = arguments[0]
    else:
        return
    if host not in ("localhost", "127.0.0.1", "::1"):
        print(sys.argv[0], event, host, file=open(os.environ["WATCHED"], "a"), flush=True)
        raise OSError("past loopback")

print("watching", file=open(os.environ["WATCHED"], "a"), flush=True)
sys.addaudithook(watch)
"""


def replies(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_alike(found, expected):
    def outline(reply):
        return reply["question"], reply["decision"], reply["category"], [a["id"] for a in reply["answers"]]

    assert list(map(outline, found)) == list(map(outline, expected))
    assert [r["confidence"] for r in found] == pytest.approx([r["confidence"] for r in expected], abs=1e-4)


@pytest.fixture
def questions(faq_rows, tmp_path):
    lines = ["Can I bring my dog?", "", *(f"{row['question']} ({n})" for n, row in enumerate(faq_rows[::4]))]
    (tmp_path / "questions.txt").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "questions.txt"


def test_a_private_cluster_answers_and_reaches_for_nothing_past_loopback(faq_archive, questions, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH, encoding="utf-8")
    watched = tmp_path / "watched"
    asking = ["ask", faq_archive, "--file", questions, "--json"]
    result = run_process(*asking, "--ray", "local", PYTHONPATH=str(tmp_path), WATCHED=str(watched))
    assert result.returncode == 0, result.stderr
    assert_alike(replies(result), replies(run(*asking)))
    notes = watched.read_text(encoding="utf-8").splitlines()
    assert len(notes) > 2 and set(notes) == {"watching"}


@pytest.fixture(scope="class")
def two_nodes():
    with keeping_to_loopback():
        from ray.cluster_utils import Cluster

        nodes = Cluster()
        try:
            nodes.add_node(include_dashboard=False, _system_config=QUICK_TO_NOTICE_DEATH, **NO_ACCELERATORS)
            nodes.add_node(**NO_ACCELERATORS)
            with cluster.connected(nodes.address):
                yield nodes
        finally:
            nodes.shutdown()


@pytest.fixture(scope="class")
def parcel(two_nodes, faq_archive):
    with Archive.open(faq_archive) as archive:
        return cluster.Parcel.of(archive.model)


class TestTwoNodes:
    def test_an_edited_archive_answers_as_it_does_here(self, two_nodes, archive_path, questions, monkeypatch):
        monkeypatch.setattr(bulk, "CHUNK", 7)
        run(
            "add",
            archive_path,
            "--question",
            "Can I bring my dog?",
            "--answer",
            "Yes.",
            "--answer-id",
            "dogs",
        )
        run("remove", archive_path, "order_status")
        asking = ["ask", archive_path, "--file", questions, "--json"]
        found = replies(run(*asking, "--ray", two_nodes.address))
        assert_alike(found, replies(run(*asking)))
        assert found[0]["answers"][0]["id"] == "dogs"

    def test_a_build_encodes_there_and_gets_the_same_vectors(
        self, two_nodes, faq_rows, tmp_path, monkeypatch
    ):
        monkeypatch.setattr("askroute.encoder.encoder.BULK_FROM", 10)
        monkeypatch.setattr(encoding, "_CHUNK", 7)
        encoder = Encoder.from_checkpoint(default_encoder("en"))
        texts = [row["question"] for row in faq_rows[:24]]
        with cluster.encoding_on(two_nodes.address):
            there = encoder.encode_layers(texts)
        assert all(map(np.array_equal, there, encoder.encode_layers(texts)))

        sent = []
        monkeypatch.setattr(encoding, "spread", lambda *given: sent.append(1) or cluster.spread(*given))
        with Archive.build(faq_rows[:24], tmp_path / "there", ray=two_nodes.address) as archive:
            assert sent and archive.ask("stop the order I made").answers[0].id == "cancel_order"

    def test_input_is_read_only_as_workers_come_free(self, parcel):
        numbers = iter(range(1000))
        with closing(cluster.spread(parcel, lambda model, number: number, numbers)) as results:
            assert [next(results), next(results)] == [0, 1]
        assert next(numbers) < 10

    def test_a_workers_error_is_one_message(self, parcel):
        with pytest.raises(NotFoundError, match=r"^[^\n]*nonsense[^\n]*$"):
            list(
                cluster.spread(
                    parcel, lambda model, chunk: model.ask_many(chunk, category="nonsense"), [["hi"]]
                )
            )
        with pytest.raises(UnavailableError, match="ZeroDivisionError"):
            list(cluster.spread(parcel, lambda model, number: 1 / number, [0]))

    def test_killing_a_worker_and_then_a_node_loses_no_row_and_repeats_none(
        self, two_nodes, parcel, faq_rows, tmp_path
    ):
        killed = tmp_path / "killed"

        def work(model, row):
            if row == faq_rows[3] and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return row["question"], model.ask_many([row["question"]])[0].answers[0].id

        found = []
        for result in cluster.spread(parcel, work, faq_rows[:30]):
            found.append(result)
            if len(found) == 10:
                two_nodes.remove_node(*two_nodes.worker_nodes, allow_graceful=False)
        assert killed.exists() and not two_nodes.worker_nodes
        assert found == [(row["question"], row["answer_id"]) for row in faq_rows[:30]]
