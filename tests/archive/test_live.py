"""Several users of one archive, and models that are replaced or damaged under them."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_faq import GIFT, ROWS, entry_of, eventually, first_answer

from askroute import Archive
from askroute.archive import fitting, live
from askroute.errors import ArchiveError


def generations(folder):
    return len(list((folder / "models").iterdir()))


def test_an_edit_shows_in_another_users_very_next_reply(folder):
    with Archive.open(folder) as asker, Archive.open(folder) as editor:
        answer_id = entry_of(editor, "I lost my card").answer_id
        for number in range(5):
            editor.edit(answer_id, answer=f"Version {number}")
            assert first_answer(asker, "I lost my card") == f"Version {number}"


@pytest.mark.parametrize("warm", [False, True])
def test_another_user_follows_edits_refits_and_rebuilds(archive, place, warm):
    with Archive.open(place) as other:
        other.warm() if warm else other.ask("hello")
        archive.add([GIFT])
        eventually(lambda: first_answer(other, GIFT["question"]) == GIFT["answer"])
        archive.refit(precision=0.8)
        eventually(lambda: other.model.settings.precision == 0.8)
        Archive.build(ROWS[:4], place, effort="fast", force=True).close()
        eventually(lambda: len(other.ask("anything", top=10).answers) == 2)


def test_edits_made_during_a_refit_survive_it(archive, place, monkeypatch):
    fit, lost = fitting.fit, entry_of(archive, "I lost my card")

    def fit_while_editing(*arguments, **options):
        archive.add([GIFT])
        archive.remove([lost.answer_id])
        return fit(*arguments, **options)

    monkeypatch.setattr(fitting, "fit", fit_while_editing)
    archive.refit()
    with Archive.open(place) as reopened:
        assert first_answer(reopened, GIFT["question"]) == GIFT["answer"]
        assert first_answer(reopened, lost.question) != lost.answer
        assert reopened.counts()["edits_since_fit"] == 3


def test_threads_ask_edit_and_refit_through_one_archive(archive):
    def work(number):
        if number % 20 == 10:
            archive.refit()
        elif number % 4 == 0:
            archive.add([{"question": f"What is item {number}?", "answer": f"Item {number}."}])
            assert first_answer(archive, f"What is item {number}?") == f"Item {number}."
        return archive.ask_many(["I lost my card", "card lost"])[0].answers[0].text

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(40))) == {"Freeze it in the app."}
    assert archive.count() == 18


def test_an_old_generation_stays_until_nobody_holds_it(tmp_path):
    folder = tmp_path / "faq"
    Archive.build(ROWS, folder).close()
    with Archive.open(folder) as reader:
        model = reader.model
    with Archive.open(folder) as editor:
        editor.refit()
    assert generations(folder) == 2
    assert model.vectors(["the encoder is opened only now"]).shape[0] == 1

    del model
    gc.collect()
    with Archive.open(folder) as reader:
        reader.ask("hello")
    assert generations(folder) == 1


@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
def test_damage_to_any_model_file_is_reported_and_refit_mends_it(folder, damage):
    files = [path for path in (folder / "models").rglob("*.*") if path.is_file() and path.stat().st_size]
    assert len(files) > 3
    for path in files:
        sound = path.read_bytes()
        path.unlink()
        if damage != "delete":
            path.write_bytes(sound[:-1] + (b"" if damage == "truncate" else bytes([sound[-1] ^ 1])))
        with Archive.open(folder) as archive, pytest.raises(ArchiveError, match=r"damaged.*askroute refit"):
            archive.ask("card lost")
        if path != files[-1]:
            path.write_bytes(sound)

    with Archive.open(folder) as archive:
        assert "damaged" in archive.info()["problem"]
        archive.add([GIFT])
        archive.refit()
        assert first_answer(archive, GIFT["question"]) == GIFT["answer"]
        assert archive.info()["problem"] is None
    assert generations(folder) == 1


def test_an_archive_moved_into_place_is_noticed(folder, tmp_path):
    Archive.build([GIFT, *ROWS[2:]], tmp_path / "next", effort="fast").close()
    with Archive.open(folder) as serving:
        serving.warm()
        folder.rename(tmp_path / "old")
        (tmp_path / "next").rename(folder)
        eventually(lambda: first_answer(serving, GIFT["question"]) == GIFT["answer"])


def test_a_bulk_edit_does_not_hold_up_a_warm_archive(folder, monkeypatch):
    encoded, edited = threading.Event(), live.Model.edited

    def slow_in_bulk(model, put, dropped):
        assert len(put) <= 2 or encoded.wait(60)
        return edited(model, put, dropped)

    def items(numbers):
        return [{"question": f"What is item {number}?", "answer": f"Item {number}."} for number in numbers]

    monkeypatch.setattr(live, "BULK_ENTRIES", 2)
    monkeypatch.setattr(live.Model, "edited", slow_in_bulk)
    with Archive.open(folder) as serving, Archive.open(folder) as editor:
        serving.warm()
        editor.add(items(range(3)))
        editor.remove([entry_of(editor, "I lost my card").answer_id])
        assert first_answer(serving, "I lost my card") != "Freeze it in the app."
        editor.add([GIFT])
        assert first_answer(serving, GIFT["question"]) == GIFT["answer"]
        encoded.set()
        eventually(lambda: first_answer(serving, "What is item 2?") == "Item 2.")

        serving.add(items(range(3, 6)))
        assert first_answer(serving, "What is item 5?") == "Item 5."


def test_a_closed_archive_says_so(folder):
    with Archive.open(folder) as archive:
        archive.ask("hello")
    with pytest.raises(ArchiveError, match="closed"):
        archive.ask("hello")
