import pytest
from small_faq import GIFT, ROWS, as_table, entry_of, first_answer, table

from askroute import Archive
from askroute.archive import fitting
from askroute.errors import InputError, ModelError, NotFoundError


def test_an_added_entry_is_found_at_once_with_its_new_category(archive):
    archive.ask("warm up")
    assert archive.add([GIFT]).added == 1
    reply = archive.ask("Do you gift wrap?")
    assert (reply.decision, reply.category, reply.answers[0].text) == ("answer", "orders", GIFT["answer"])
    again = archive.add([GIFT, GIFT | {"question": "Can it be wrapped?"}, ROWS[0] | {"region": "eu"}])
    assert (again.added, again.updated, again.unchanged) == (1, 1, 1)
    assert archive.counts()["answers"] == 5


def test_an_answer_keeps_its_id_when_reworded(archive):
    answer_id = entry_of(archive, "I lost my card").answer_id
    assert archive.edit(answer_id, answer=" Call us.\r\nNow. ", category="cards/urgent").updated == 2
    reply = archive.ask("My card was stolen")
    assert (reply.answers[0].id, reply.answers[0].text) == (answer_id, "Call us.\nNow.")
    assert reply.category == "cards/urgent"
    assert archive.add(ROWS[2:]).added == 0


def test_one_question_is_reworded_moved_and_merged(archive):
    lost, refund = entry_of(archive, "I lost my card"), entry_of(archive, "I want my money back")
    (reworded,) = archive.edit(entry=lost.id, question="My card has vanished").entries
    assert archive.entries()[0] == reworded
    (moved,) = archive.edit(refund.answer_id, entry=reworded.id, category="billing").entries
    assert first_answer(archive, "My card has vanished") == refund.answer
    assert archive.edit(entry=moved.id, question=refund.question).entries == [refund]
    assert table(archive) == as_table(ROWS[1:])


def test_rewording_through_one_entry_rewords_the_whole_answer(archive):
    archive.ask("warm up")
    archive.edit(entry=entry_of(archive, "I lost my card").id, answer="Call us.")
    assert first_answer(archive, "My card was stolen") == "Call us."


def test_a_removed_answer_is_never_returned(archive):
    archive.ask("warm up")
    answer_id = entry_of(archive, "I lost my card").answer_id
    assert archive.remove([answer_id]).removed == 2
    assert answer_id not in [answer.id for answer in archive.ask("I lost my card", top=10).answers]
    assert answer_id not in archive.answers()


def test_removal_by_entry_metadata_and_text(archive):
    archive.add([GIFT | {"region": "eu"}, {"question": "Sales tax?", "answer": "Yes.", "region": ["us", 1]}])
    assert archive.remove(where={"region": "1"}).removed == 1
    assert archive.remove(entry=entry_of(archive, "I lost my card").id).removed == 1
    assert archive.remove(mentioning="TWO EUROS").removed == 1
    assert table(archive) == as_table(ROWS[1:])


def test_bad_edits_change_nothing(archive):
    lost, revision = entry_of(archive, "I lost my card"), archive.revision
    for error, attempt in [
        (NotFoundError, lambda: archive.remove([lost.answer_id, "typo"])),
        (NotFoundError, lambda: archive.remove(where={"region": "mars"})),
        (NotFoundError, lambda: archive.edit("typo", answer="x")),
        (NotFoundError, lambda: archive.edit(entry="typo", question="x")),
        (InputError, lambda: archive.remove()),
        (InputError, lambda: archive.remove(mentioning="  ")),
        (InputError, lambda: archive.remove(["\0"])),
        (InputError, lambda: archive.remove(["\ud800"])),
        (InputError, lambda: archive.edit(lost.answer_id)),
        (InputError, lambda: archive.edit(lost.answer_id, answer=" ")),
        (InputError, lambda: archive.edit(lost.answer_id, answer="a\0b")),
        (InputError, lambda: archive.edit(lost.answer_id, question="which of the two?")),
        (InputError, lambda: archive.edit(entry=lost.id, question="x" * 20_001)),
        (InputError, lambda: archive.add()),
        (InputError, lambda: archive.add([GIFT], colum={})),
        (InputError, lambda: archive.add([GIFT, GIFT | {"answer_id": lost.answer_id}])),
        (InputError, lambda: archive.refit(precision=2)),
        (InputError, lambda: archive.entries(limit=-1)),
        (InputError, lambda: archive.ask_many("one question")),
    ]:
        with pytest.raises(error):
            attempt()
    assert (archive.revision, table(archive)) == (revision, as_table(ROWS))


def test_listing(archive):
    archive.add([{"question": "100% 'sure'? 환불 CAFÉ", "answer": "Yes.", "category": "cards_old"}])
    assert [entry.question for entry in archive.entries(limit=2, offset=1)] == [
        r["question"] for r in ROWS[1:3]
    ]
    assert [entry.question for entry in archive.entries("CARD", limit=1, offset=3)] == [ROWS[3]["question"]]
    assert archive.count(category="cards") == len(archive.entries(category=["cards"])) == 4
    assert [archive.count(text) for text in ("%", "환불", "five days", "'; DROP TABLE entries")] == [
        1,
        1,
        2,
        0,
    ]
    assert [archive.count(text) for text in ("café", "_", "!", "0% 'S")] == [1, 0, 0, 1]
    assert archive.categories() == {
        "account": 2,
        "billing": 2,
        "cards/delivery": 2,
        "cards/lost": 2,
        "cards_old": 1,
    }


def test_a_refit_falls_due_and_is_done_once(archive, place):
    assert not archive.refit_if_needed()
    archive.add([GIFT])
    with Archive.open(place) as other:
        with archive._store.fit_lock(wait=True):
            assert other.needs_refit() and not other.refit_if_needed()
        assert other.refit_if_needed()
    assert not archive.needs_refit()
    assert archive.counts()["edits_since_fit"] == 0


def items(count):
    return [{"question": f"What is item {number}?", "answer": f"Item {number}."} for number in range(count)]


@pytest.mark.parametrize("method", ["add", "sync"])
@pytest.mark.parametrize(("count", "refit", "pending"), [(100, True, 0), (100, False, 100), (99, True, 99)])
def test_a_large_change_refits_by_itself(folder, method, count, refit, pending):
    with Archive.open(folder) as archive:
        getattr(archive, method)([*ROWS, *items(count)], refit=refit)
        assert archive.counts()["edits_since_fit"] == pending
        assert first_answer(archive, "What is item 7?") == "Item 7."


def test_a_large_add_stands_if_its_refit_fails(folder, monkeypatch, caplog):
    def fail(*arguments, **options):
        raise ModelError("The encoder is gone.")

    monkeypatch.setattr(fitting, "fit", fail)
    with Archive.open(folder) as archive:
        assert archive.add(items(100)).added == 100
        assert first_answer(archive, "What is item 7?") == "Item 7."
    assert "The encoder is gone." in caplog.text
