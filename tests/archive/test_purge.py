import psycopg
import pytest
from small_faq import GIFT, ROWS, as_table, entry_of, first_answer, folder_bytes, table, write_csv

from askroute import Archive
from askroute.errors import ArchiveError, NotFoundError
from askroute.store.transaction import TABLES

SECRET = {
    "question": "Is Zyxwvut still in the clinic?",
    "answer": "Qjkqjk left on Monday.",
    "category": "billing",
}


def holders(folder):
    words = [word.encode(encoding) for word in ("zyxwvut", "qjkqjk") for encoding in ("utf-8", "utf-32-le")]
    found = folder_bytes(folder).items()
    return {path.parts[0] for path, data in found if any(word in data.lower() for word in words)}


def spread_the_secret(place, tmp_path):
    """Build an archive with the secret in every place that can hold it."""
    file = write_csv(tmp_path / "faq.csv", [*ROWS, SECRET])
    with Archive.build(file, place, effort="fast") as first:
        first.add([GIFT])
    history = [
        {"question": f"Hello! {SECRET['question']}"},
        {"question": "News?", "answer": SECRET["answer"]},
    ]
    archive = Archive.build(
        file, place, effort="fast", force=True, history=[*history, {"question": "Hi all"}]
    )
    secret = entry_of(archive, SECRET["question"])
    archive.refit(traffic=[{"question": "zyxwvut news", "answer_id": secret.answer_id}])
    archive.review.record(SECRET["question"].upper(), "wrong")
    archive.review.record("Are you open?", "unknown")
    archive.review.flush()
    return archive, secret, file


def test_a_purge_leaves_no_trace_in_the_folder(tmp_path):
    folder = tmp_path / "faq.askroute"
    archive, secret, file = spread_the_secret(folder, tmp_path)
    with archive, Archive.open(folder) as other:
        held = other.model
        archive.edit(secret.answer_id, answer="Qjkqjk has gone home.")
        assert holders(folder) == {"askroute.sqlite", "models", "replaced"}

        change = archive.remove([secret.answer_id], purge=True)
        assert (change.removed, change.tickets, holders(folder)) == (1, 2, set())
        assert "Qjkqjk" not in first_answer(other, "clinic")
        assert (table(archive), len(archive.tickets())) == (as_table(ROWS), 1)
        assert "Are you open?" in [q.question for group in archive.review.groups() for q in group.questions]
        assert "gift wrap" in archive.backup.read_text(encoding="utf-8")

        assert len(archive.sync(file).conflicts) == 1
        assert holders(folder) == set()
        del held


def test_a_purge_leaves_no_trace_in_postgres_or_the_cache(postgres_url, tmp_path, replica_cache, monkeypatch):
    def rows_with_secret():
        url, _, schema = postgres_url.partition("?schema=")
        with psycopg.connect(url) as connection:
            rows = [
                connection.execute(f"SELECT * FROM {schema}.{t}").fetchall()
                for t in (*TABLES, "askroute_files")
            ]
        return [word for word in ("zyxwvut", "qjkqjk") if word in repr(rows).lower()]

    monkeypatch.chdir(tmp_path)
    archive, secret, _ = spread_the_secret(postgres_url, tmp_path)
    with archive:
        assert rows_with_secret() and holders(replica_cache)
        archive.remove([secret.answer_id], purge=True)
        assert not rows_with_secret() and not holders(replica_cache)


def test_what_was_removed_or_reworded_earlier_can_be_purged(tmp_path):
    folder, other = tmp_path / "faq", ROWS[0] | {"question": "Zyxwvut lost a card"}
    with Archive.build([*ROWS, other], folder, effort="fast") as archive:
        (added,) = archive.add([SECRET]).entries
        archive.refit()
        archive.remove([added.answer_id])
        (reworded,) = archive.edit(entry=entry_of(archive, other["question"]).id, question="Lost one").entries
        archive.remove([added.answer_id], entry=[reworded.id], purge=True)
        assert (holders(folder), table(archive)) == (set(), as_table(ROWS))
        with pytest.raises(NotFoundError):
            archive.remove(["typo"], purge=True)


def test_an_erasure_request_reaches_tickets_and_the_queue(folder):
    with Archive.open(folder) as archive:
        archive.add(history=[{"question": "This is Zyxwvut, my card is gone"}, {"question": "Card is gone"}])
        archive.review.record("zyxwvut here again", "unknown")
        assert archive.remove(mentioning="Zyxwvut", purge=True).tickets == 1
        assert (holders(folder), archive.count(), len(archive.tickets())) == (set(), 8, 1)


def test_a_purge_that_is_cut_short_is_finished_by_the_next_refit(folder, monkeypatch):
    def fail(*arguments, **options):
        raise ArchiveError("No room.")

    with Archive.open(folder) as archive:
        (added,) = archive.add([SECRET]).entries
        archive.refit()
        with monkeypatch.context() as patch, pytest.raises(ArchiveError, match="may still hold"):
            patch.setattr("askroute.archive.fitting.fit", fail)
            archive.remove([added.answer_id], purge=True)
        assert first_answer(archive, SECRET["question"]) != SECRET["answer"]
        assert archive.refit_if_needed()
        assert holders(folder) == set()


def test_an_archive_purged_of_everything_can_be_filled_again(archive):
    archive.ask("hello")
    archive.remove(archive.answers(), purge=True)
    with pytest.raises(ArchiveError, match="nothing to answer from"):
        archive.ask("I lost my card")
    archive.add(ROWS[2:])
    assert first_answer(archive, "Where is my card?") == "Cards arrive within a week."
