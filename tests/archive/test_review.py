import time

import pytest
from small_faq import ROWS, entry_of, eventually, first_answer, folder_bytes

from askroute import Archive
from askroute.errors import InputError, NotFoundError

PARKING = ["Is there parking at your office?", "Can I park at your office?", "Does your office have parking?"]


def queued(archive):
    return {q.question: q for group in archive.review.groups() for q in group.questions}


def test_questions_and_unlinked_tickets_are_grouped_by_meaning(tmp_path):
    history = [{"question": question, "answer": "Yes, behind the building."} for question in PARKING[1:]]
    with Archive.build(ROWS, tmp_path / "faq", history=history) as archive:
        for question in [
            "How tall is a giraffe?",
            "refund status please",
            "refund status please",
            PARKING[0],
        ]:
            archive.review.record(question, "unknown")
        parking, refund, giraffe = archive.review.groups()
        assert (parking.count, refund.count, giraffe.count) == (3, 2, 1)
        assert (parking.reasons, parking.draft) == ({"unknown": 1, "ticket": 2}, "Yes, behind the building.")
        assert refund.suggestions[0].text == "Refunds take five days."
        assert "behind the building" not in str(archive.ask(PARKING[1], top=10))

        archive.review.write_answer(
            parking.ids, "We have a car park.", category="office", question="Parking?"
        )
        for reply in archive.ask_many([*PARKING, "Parking?"]):
            assert (reply.decision, reply.category) == ("answer", "office")
        archive.refit()
        assert [group.count for group in archive.review.groups()] == [2, 1]


def test_recording_changes_no_reply_and_attaching_does(archive, place):
    question, refund = "Reverse that charge", entry_of(archive, "I want my money back")
    before = archive.ask(question), archive.revision
    archive.review.record(question, "wrong")
    with Archive.open(place) as other:
        eventually(lambda: other.counts()["review"] == 1)
    assert (archive.ask(question), archive.revision) == before

    ids = [queued(archive)[question].id]
    with pytest.raises(NotFoundError):
        archive.review.attach(ids, "typo")
    archive.review.attach(ids, refund.answer_id)
    assert (archive.ask(question).decision, first_answer(archive, question)) == ("answer", refund.answer)
    assert [(label.question, label.answer_ids) for label in archive.traffic()] == [
        (question, (refund.answer_id,))
    ]
    with pytest.raises(NotFoundError):
        archive.review.attach(ids, refund.answer_id)


def test_an_unanswerable_question_stays_off_the_queue_and_a_dismissed_one_returns(archive):
    for question in ("giraffes?", "zebras?"):
        archive.review.record(question, "unknown")
    found = queued(archive)
    assert archive.review.mark_unanswerable([found["giraffes?"].id]) == 1
    assert archive.review.dismiss([found["zebras?"].id]) == 1
    assert queued(archive) == {}
    for question in ("Giraffes?", "zebras?", "  "):
        archive.review.record(question, "unknown")
    assert list(queued(archive)) == ["zebras?"]
    assert [(label.question, label.answer_ids) for label in archive.traffic()] == [("giraffes?", ())]


def test_personal_details_never_reach_the_disk(folder):
    with Archive.open(folder) as archive:
        archive.review.record("I am kim@example.com, on 010-1234-5678 \0\ud800", "unknown")
    stored = b"".join(folder_bytes(folder).values())
    assert b"I am " in stored
    assert b"kim@example" not in stored and b"1234-5678" not in stored


def test_the_queue_keeps_to_its_limits(archive, monkeypatch):
    archive.review.configure(max_size=2, max_age_days=1)
    for question in ["often", "often", "often", "once", "twice", "twice"]:
        archive.review.record(question, "clarify")
    assert {question: q.count for question, q in queued(archive).items()} == {"often": 3, "twice": 2}

    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert queued(archive) == {}
    archive.review.configure(enabled=False)
    archive.review.record("more", "clarify")
    archive.review.flush()
    assert archive.counts()["review"] == 0
    assert archive.review.limits() == {"enabled": False, "max_size": 2, "max_age_days": 1}
    with pytest.raises(InputError):
        archive.review.configure(max_size=0)
