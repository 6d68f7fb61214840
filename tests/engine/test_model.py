"""What holds of every reply, on each way through the engine: cascade, no transformer, and narrowed search."""

import math
import socket
from dataclasses import replace

import pytest
from faqs import ask, entry, first_ids, fitted, services, share_right

from askroute.engine import Model
from askroute.errors import InputError, NotFoundError
from askroute.matchers.kernel import matcher

STORED, NEW = services()
QUESTIONS = [item.question for item in NEW[:30]]
QUESTIONS += ["How tall is a giraffe?", "my gym membership is too dear", "stop it", "renew my passport"]


@pytest.fixture(scope="module")
def balanced():
    return fitted(STORED)


@pytest.fixture(scope="module", params=["balanced", "fast", "large", "large and fast"])
def model(request, balanced):
    with pytest.MonkeyPatch.context() as patch:
        if "large" in request.param:
            patch.setattr(matcher, "FULL_SOLVE_ROWS", 500)
            patch.setattr(matcher, "EXACT_SEARCH_ROWS", 500)
        effort = "fast" if "fast" in request.param else "balanced"
        yield balanced if request.param == "balanced" else fitted(STORED, effort=effort, previous=balanced)


def assert_alike(replies, others):
    for one, other in zip(replies, others, strict=True):
        assert (one.decision, one.category, one.stage) == (other.decision, other.category, other.stage)
        assert one.answers[0].id == other.answers[0].id
        assert math.isclose(one.confidence, other.confidence, abs_tol=1e-4)


def test_new_phrasings_get_their_answer_and_category(model):
    replies = model.ask_many([item.question for item in NEW])
    assert first_ids(replies) == [item.answer_id for item in NEW]
    assert [reply.category for reply in replies] == ["/".join(item.category) for item in NEW]
    assert sum(reply.decision == "answer" for reply in replies) > 0.9 * len(NEW)


def test_familiar_questions_stop_at_the_first_stage_and_others_go_on(balanced):
    replies = balanced.ask_many([item.question for item in NEW])
    assert sum(reply.stage == "first" for reply in replies) > 0.8 * len(NEW)
    for reply in balanced.ask_many(["How tall is a giraffe?", "How do I renew my passport?"]):
        assert reply.stage == "full"
        assert reply.decision != "answer"


def test_effort_fast_has_no_encoder():
    assert fitted(STORED[:200], effort="fast").describe()["encoder"] is None


def test_a_reply_depends_on_neither_the_batch_nor_top(model):
    together = model.ask_many(QUESTIONS)
    assert_alike(together, [ask(model, question, top=1) for question in QUESTIONS])
    assert_alike(together, model.ask_many(QUESTIONS[::-1], top=15)[::-1])


def test_answers_are_distinct_and_their_scores_descend(model):
    for reply in model.ask_many(QUESTIONS, top=15):
        scores = [answer.score for answer in reply.answers]
        assert len({answer.id for answer in reply.answers}) == 15
        assert scores == sorted(scores, reverse=True)
        assert 0 <= scores[-1] <= scores[0] == reply.confidence <= 1


@pytest.mark.parametrize("limit", [{"category": "newspaper"}, {"where": {"shop": "newspaper"}}])
def test_a_filter_gives_all_of_its_answers_and_no_others(model, limit):
    for reply in model.ask_many(QUESTIONS, top=10, **limit):
        assert sorted(answer.id.partition(" ")[2] for answer in reply.answers) == ["newspaper"] * 4


def test_a_saved_model_gives_the_same_replies_without_a_network(model, tmp_path, monkeypatch):
    edited = model.edited([entry("Do you sell bicycles?", "bicycles")], [STORED[0].id])
    edited.save(tmp_path)
    monkeypatch.setattr(socket, "socket", None)
    questions = [*QUESTIONS, "are bicycles for sale"]
    assert_alike(Model.load(tmp_path).ask_many(questions), edited.ask_many(questions))


def test_a_removed_answer_is_never_returned(model):
    edited = model.edited([], [item.id for item in STORED if item.answer_id == "cancel newspaper"])
    questions = [item.question for item in STORED + NEW if item.answer_id == "cancel newspaper"]
    for reply in edited.ask_many(questions, top=30):
        assert len(reply.answers) == 23
        assert "cancel newspaper" not in {answer.id for answer in reply.answers}
        assert reply.category != "newspaper/cancel"


def test_an_addition_is_found_at_once_with_its_new_category(model):
    edited = model.edited([entry("How do I pause my newspaper while on holiday?", "pause", "holidays")])
    reply = ask(edited, "Can I pause my newspaper on holiday")
    assert (reply.answers[0].id, reply.category) == ("pause", "holidays")
    assert share_right(edited, NEW[:60]) == 1


def test_a_moved_answer_shows_its_new_category(model):
    moved = [replace(item, category=("other",)) for item in STORED if item.answer_id == NEW[0].answer_id]
    reply = ask(model.edited(moved), NEW[0].question)
    assert reply.category == reply.answers[0].category == "other"


def test_a_classifier_has_categories_and_no_answers(balanced):
    model = fitted([replace(item, answer_id=None) for item in STORED], previous=balanced)
    replies = model.ask_many([item.question for item in NEW])
    assert [reply.category for reply in replies] == ["/".join(item.category) for item in NEW]
    assert not any(reply.answers for reply in replies)


def test_bad_arguments_name_the_cause(balanced):
    with pytest.raises(InputError, match="list of questions"):
        balanced.ask_many("one question")
    with pytest.raises(InputError, match="Question 2 is NoneType"):
        balanced.ask_many(["fine", None])
    with pytest.raises(InputError, match="The limit is"):
        ask(balanced, "x" * 20_001)
    with pytest.raises(InputError, match="top is 0"):
        ask(balanced, "fine", top=0)
    with pytest.raises(NotFoundError, match="They begin: gym pass"):
        ask(balanced, "fine", category="gym")
