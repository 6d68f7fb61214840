import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from small_faq import GIFT, ROWS, as_table, entry_of, first_answer, folder_bytes, table, write_csv

from askroute import Archive, AskrouteError
from askroute.archive import fitting
from askroute.encoder import Encoder
from askroute.errors import ArchiveError, InputError, ModelError
from askroute.formats import read_entries


def test_build_open_ask(place):
    with Archive.build([*ROWS, ROWS[0]], place, effort="fast", precision=0.9) as built:
        assert (built.reading.rows, built.reading.duplicates) == (9, 1)
    with Archive.open(place) as archive:
        reply = archive.ask("I lost my card")
        assert (reply.decision, reply.category) == ("answer", "cards/lost")
        assert reply.answers[0].text == "Freeze it in the app."
        info = archive.info()
    assert [info[key] for key in ("entries", "answers", "categories", "format_version")] == [8, 4, 4, 1]
    assert (info["settings"]["precision"], info["problem"], info["needs_refit"]) == (0.9, None, False)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, askroute; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_what_is_not_an_archive_is_named_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine", encoding="utf-8")
    for path in (tmp_path, notes):
        with pytest.raises(ArchiveError, match="not an askroute archive"):
            Archive.open(path)
        with pytest.raises(ArchiveError, match="not an askroute archive"):
            Archive.build(ROWS, path, effort="fast", force=True)
    with pytest.raises(ArchiveError, match="does not exist"):
        Archive.open(tmp_path / "absent")
    with pytest.raises(ArchiveError, match="cannot be written"):
        Archive.build(ROWS, notes / "inside", effort="fast")
    assert list(tmp_path.iterdir()) == [notes]
    assert notes.read_text(encoding="utf-8") == "mine"


def test_a_failed_first_build_leaves_nothing(tmp_path):
    (tmp_path / "empty").mkdir()
    for path in (tmp_path / "new" / "deeper", tmp_path / "empty"):
        with pytest.raises(AskrouteError):
            Archive.build(ROWS, path, encoder=str(tmp_path / "no such encoder"))
    assert list(tmp_path.rglob("*")) == [tmp_path / "empty"]


def test_a_failed_rebuild_leaves_the_archive_whole(folder, tmp_path, monkeypatch):
    before = folder_bytes(folder)
    with pytest.raises(InputError):
        Archive.build(tmp_path / "absent.csv", folder)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("askroute.archive.building.remember", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Archive.build([GIFT, *ROWS], folder, effort="fast")
    after = folder_bytes(folder)
    assert {name for name in before | after if before.get(name) != after.get(name)} == set()


@pytest.mark.parametrize("change", ["add", "edit", "remove"])
def test_a_rebuild_stops_before_losing_edits(archive, place, change):
    answer_id = entry_of(archive, "I lost my card").answer_id
    {
        "add": lambda: archive.add([GIFT]),
        "edit": lambda: archive.edit(answer_id, answer="Call us."),
        "remove": lambda: archive.remove([answer_id]),
    }[change]()
    edited = archive.entries()
    with pytest.raises(ArchiveError, match=r"would lose edits.*sync.*--force"):
        Archive.build(ROWS, place, effort="fast")
    assert archive.entries() == edited

    with Archive.build(ROWS, place, effort="fast", force=True) as rebuilt:
        assert read_entries(rebuilt.backup).entries == edited
        assert table(rebuilt) == as_table(ROWS)


def test_an_edit_made_during_a_rebuild_stops_it(archive, place, monkeypatch):
    fit = fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda *a, **k: (archive.add([GIFT]), fit(*a, **k))[1])
    with pytest.raises(ArchiveError, match="gift wrap"):
        Archive.build(ROWS, place, effort="fast")
    assert first_answer(archive, GIFT["question"]) == GIFT["answer"]


def test_a_rebuild_from_an_export_keeps_entries_ids_and_labels(archive, place, tmp_path):
    lost = entry_of(archive, "I lost my card")
    archive.edit(lost.answer_id, answer="=1+1, then call us.")
    archive.edit(entry=lost.id, question="I have lost my card")
    archive.add([GIFT | {"region": "eu"}], history=[{"question": "my card is gone, please help"}])
    archive.refit(traffic=[{"question": "card gone", "answer_id": lost.answer_id}, {"question": "giraffes?"}])
    before = archive.entries(), archive.traffic(), archive.tickets()
    assert archive.export(tmp_path / "out.csv") == 9
    Archive.build(tmp_path / "out.csv", place, effort="fast").close()
    assert (archive.entries(), archive.traffic(), archive.tickets()) == before
    assert [len(part) for part in before] == [9, 2, 1]


def test_labels_of_vanished_answers_are_not_taken_as_unanswerable(folder, monkeypatch):
    with Archive.open(folder) as archive:
        lost = entry_of(archive, "I lost my card").answer_id
        archive.refit(traffic=[{"question": "card gone", "answer_id": lost}, {"question": "giraffes?"}])
        archive.remove([lost])
        fit, given = fitting.fit, {}
        monkeypatch.setattr(fitting, "fit", lambda *a, **k: (given.update(k), fit(*a, **k))[1])
        archive.refit()
    assert [label.question for label in given["traffic"]] == ["giraffes?"]
    assert given["previous"] is not None


def test_a_refit_can_forget_history_and_traffic(archive):
    archive.add(history=[{"question": "Is there parking?"}])
    archive.refit(traffic=[{"question": "giraffes?"}])
    archive.refit(forget="traffic", traffic=[{"question": "zebras?"}])
    assert ([label.question for label in archive.traffic()], len(archive.tickets())) == (["zebras?"], 1)
    archive.refit(forget=["history"])
    assert (archive.tickets(), archive.review.groups()) == ([], [])


def test_column_names_are_remembered(tmp_path):
    def korean(rows):
        return [{"제목": row["question"], "내용": row["answer"]} for row in rows]

    path, column = tmp_path / "faq", {"question": "제목", "answer": "내용"}
    with Archive.build(korean(ROWS), path, effort="fast", column=column) as archive:
        assert archive.add(write_csv(tmp_path / "more.csv", korean([GIFT]))).added == 1
        assert archive.add([{"question": "Are you open?", "answer": "Always."}]).added == 1


def test_a_newer_format_is_refused_untouched(folder):
    with closing(sqlite3.connect(folder / "askroute.sqlite")) as database, database:
        database.execute("UPDATE meta SET value = '2' WHERE name = 'format_version'")
    before = folder_bytes(folder)
    with pytest.raises(ArchiveError, match="format 2"):
        Archive.open(folder)
    with pytest.raises(ArchiveError, match="format 2"):
        Archive.build(ROWS, folder, effort="fast", force=True)
    assert folder_bytes(folder) == before


def test_a_damaged_database_gives_a_message(folder):
    (folder / "askroute.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(ArchiveError, match="damaged"):
        Archive.open(folder)


def test_a_plain_copy_answers_offline_and_writes_nothing(archive_path, tmp_path, monkeypatch):
    folder = archive_path
    with Archive.open(folder) as original:
        original.add([GIFT])
        expected = original.ask("can you gift wrap it")
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    copy = shutil.copytree(folder, tmp_path / "copy #1?", copy_function=shutil.copyfile)
    shutil.rmtree(folder)
    (copy / "changed").unlink()
    before = folder_bytes(copy)
    monkeypatch.setattr(socket, "socket", None)
    with Archive.open(copy) as archive:
        assert archive.ask("can you gift wrap it") == expected
    assert folder_bytes(copy) == before


def test_a_copy_refits_and_purges_with_the_encoder_that_it_carries(tmp_path, monkeypatch):
    def no_network(name):
        raise ModelError(f"{name} cannot be fetched.")

    with Archive.build(ROWS, tmp_path / "faq") as archive:
        monkeypatch.setattr(Encoder, "from_checkpoint", no_network)
        archive.refit()
        archive.remove([entry_of(archive, "I lost my card").answer_id], purge=True)
        assert first_answer(archive, "reimburse me") == "Refunds take five days."
    assert not any(b"was stolen" in data for data in folder_bytes(tmp_path / "faq").values())


def test_copy_refuses_an_existing_archive(archive, place, template):
    archive.add([GIFT])
    for source in (template, archive):
        with pytest.raises(ArchiveError, match="already an archive"):
            source.copy(place)
    assert archive.count() == 9
