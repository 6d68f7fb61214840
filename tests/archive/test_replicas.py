"""What only an archive in PostgreSQL does."""

import os
import shutil
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from postgres import PASSWORD
from small_faq import GIFT, entry_of, eventually, first_answer

from askroute import Archive, AskrouteError
from askroute.errors import ArchiveError, UnavailableError
from askroute.store import store_at


@pytest.fixture
def url(template, postgres_url):
    template.copy(postgres_url)
    return postgres_url


def execute(url, statement):
    server, _, schema = url.partition("?schema=")
    with psycopg.connect(server) as connection:
        connection.execute(statement.format(schema=schema))


def test_a_copy_there_and_back_is_the_same_archive(folder, postgres_url, tmp_path, replica_cache):
    def state(archive):
        replies = archive.ask_many(["card lost", "wrap it please"])
        return replies, archive.entries(), archive.traffic(), archive.tickets(), archive.review.groups()

    with Archive.open(folder) as original:
        original.add(history=[{"question": "Is there parking?", "answer": "Yes."}])
        original.refit(traffic=[{"question": "giraffes?"}])
        original.add([GIFT | {"question": "Do you gift wrap? 포장 \\ 🎁\t%s", "n": 1.5}])
        original.review.record("zebras?", "unknown")
        expected = state(original)
        original.copy(postgres_url)
    shutil.rmtree(replica_cache)
    with Archive.open(postgres_url) as remote:
        assert state(remote) == expected
        remote.copy(tmp_path / "back")
    with Archive.open(tmp_path / "back") as back:
        assert state(back) == expected


def test_a_damaged_cache_mends_itself_and_refit_mends_the_database(url, replica_cache):
    def spoil_cache():
        for path in replica_cache.rglob("*.json"):
            path.write_bytes(b"")

    spoil_cache()
    with Archive.open(url) as archive:
        assert first_answer(archive, "I lost my card") == "Freeze it in the app."
    execute(url, "UPDATE {schema}.askroute_files SET data = 'x'")
    spoil_cache()
    with Archive.open(url) as archive:
        with pytest.raises(ArchiveError, match="damaged"):
            archive.ask("hello")
        archive.refit()
    shutil.rmtree(replica_cache)
    with Archive.open(url) as archive:
        assert archive.info()["problem"] is None


def test_replicas_answer_through_a_restart_and_keep_every_acknowledged_edit(url, postgres, caplog):
    acknowledged = []

    def add_until_refused(archive):
        with pytest.raises(UnavailableError):
            while True:
                question = f"What is item {len(acknowledged)}?"
                archive.add([{"question": question, "answer": "An item."}])
                acknowledged.append(question)

    with Archive.open(url) as one, Archive.open(url) as other, ThreadPoolExecutor(1) as pool:
        other.warm()
        adding = pool.submit(add_until_refused, one)
        eventually(lambda: first_answer(other, "What is item 3?") == "An item." and len(acknowledged) > 3)
        postgres.crash()
        try:
            adding.result()
            eventually(lambda: not other.available)
            assert first_answer(other, "I lost my card") == "Freeze it in the app."
            other.review.record("asked during the outage", "unknown")
            other.review.flush()
        finally:
            postgres.start()

        # The edit that was refused may have been committed. Sending it again must not double it.
        acknowledged.append(f"What is item {len(acknowledged)}?")
        one.add([{"question": acknowledged[-1], "answer": "An item."}, GIFT])
        eventually(lambda: other.available and first_answer(other, GIFT["question"]) == GIFT["answer"])
        assert [entry.question for entry in other.entries("item")] == acknowledged
        assert [group.question for group in other.review.groups()] == ["asked during the outage"]
    assert "unavailable" in caplog.text
    assert PASSWORD not in caplog.text


def test_a_killed_replica_loses_nothing_and_holds_no_lock(url, tmp_path):
    code = """if True:
        import itertools, sys
        from askroute import Archive
        archive = Archive.open(sys.argv[1])
        with archive._store.fit_lock(wait=True):
            for number in itertools.count():
                archive.add([{"question": f"item {number}", "answer": "An item."}])
                print(f"item {number}", flush=True)"""
    environment = os.environ | {"ASKROUTE_CACHE": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", code, url], stdout=subprocess.PIPE, env=environment
    ) as replica:
        lines = [replica.stdout.readline() for _ in range(5)]
        replica.kill()
        acknowledged = b"".join([*lines, replica.stdout.read()]).decode().splitlines()
    with Archive.open(url) as archive:
        archive.refit()
        stored = [entry.question for entry in archive.entries("item")]
        assert entry_of(archive, "item 4").answer == "An item."
    assert stored in (acknowledged, [*acknowledged, f"item {len(acknowledged)}"])


def test_a_password_is_never_shown(url, postgres):
    server = f"127.0.0.1:{postgres.port}"
    with Archive.open(Path(url)) as archive:
        assert PASSWORD not in f"{archive!r} {archive.info()} {vars(archive._store)}"
    refused = [
        f"postgresql://team:hunter2@{server}/postgres",
        f"postgresql://team@{server}/postgres?password=hunter2",
        postgres.new_url(),
    ]
    malformed = [
        f"postgresql://team:hunter2@{server}/postgres?nonsense=1",
        f"postgresql://team:hunter2@{server}/postgres?schema=a;b",
        f"postgresql://team:hunter2%zz@{server}/postgres",
        f"postgresql://team:x@hunter2@{server}/postgres",
        f"postgresql://team:hunter2/x@{server}/postgres",
        f"postgresql://team:hunter2@[{server}/postgres",
        f"postgresql+psycopg://team:hunter2@{server}/postgres",
    ]
    # `store_at` only parses, so a malformed URL is never connected to.
    for attempt, urls in ((Archive.open, refused), (store_at, malformed)):
        for bad in urls:
            with pytest.raises(AskrouteError) as caught:
                attempt(bad)
            shown = "".join(traceback.format_exception(caught.value))
            assert "hunter2" not in shown and PASSWORD not in shown


def test_a_schema_with_other_tables_is_left_alone(postgres_url, template):
    execute(postgres_url, "CREATE SCHEMA {schema}; CREATE TABLE {schema}.orders (id int)")
    with pytest.raises(ArchiveError, match="other tables"):
        template.copy(postgres_url)
