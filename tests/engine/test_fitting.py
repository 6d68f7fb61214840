"""What fitting learns beyond the entries' own labels: translations, traffic, tickets and a tuned encoder."""

from dataclasses import replace

import pytest
from faqs import ask, entry, first_ids, fitted, helpdesk, services, share_right

from askroute.encoder import Encoder
from askroute.errors import InputError
from askroute.records import LabelledQuestion, Ticket


def others(stored, language="en"):
    return [item for item in helpdesk(language) if item not in stored]


def answered(model, entries):
    """For each question that is answered, whether rightly."""
    replies = model.ask_many([item.question for item in entries])
    return [
        reply.answers[0].id == item.answer_id
        for reply, item in zip(replies, entries, strict=True)
        if reply.decision == "answer"
    ]


@pytest.fixture(scope="module")
def small():
    return fitted(helpdesk("en", 1))


def test_an_answer_in_the_askers_language_comes_first_and_its_translation_is_no_rival():
    english = [
        entry("How do I reset my password?", "en0", answer="Use the reset link."),
        entry("When will I get my refund?", "en1", answer="In five days."),
        entry("How much is shipping?", "en2", answer="Shipping is free."),
    ]
    korean = [
        entry("비밀번호를 재설정하려면 어떻게 하나요?", "ko0", answer="재설정 링크를 사용하세요."),
        entry("환불은 언제 받을 수 있나요?", "ko1", answer="5일 안에 받습니다."),
        entry("배송비는 얼마인가요?", "ko2", answer="배송은 무료입니다."),
    ]
    replies = fitted(english + korean).ask_many(
        ["how can I reset my password", "비밀번호 재설정은 어떻게 하나요"]
    )
    assert first_ids(replies) == ["en0", "ko0"]
    assert [reply.decision for reply in replies] == ["answer", "answer"]


def test_a_faq_with_one_question_an_answer_answers_close_phrasings_and_says_what_that_rests_on(small):
    outcomes = answered(small, others(helpdesk("en", 1)))
    assert len(outcomes) > 50
    assert sum(outcomes) >= 0.95 * len(outcomes)
    assert "public data" in small.describe()["decisions"]["basis"]


def test_a_higher_precision_answers_fewer_questions():
    stored = helpdesk("en", 5)
    lax = fitted(stored, precision=0.8)
    strict = fitted(stored, precision=0.99, previous=lax)
    assert len(answered(strict, others(stored))) < len(answered(lax, others(stored)))
    assert strict.describe()["decisions"]["coverage"] < lax.describe()["decisions"]["coverage"]


def test_traffic_without_unanswerable_questions_raises_coverage(small):
    stored = helpdesk("en", 1)
    taught, asked = others(stored)[::2], others(stored)[1::2]
    traffic = [LabelledQuestion(item.question, (item.answer_id,)) for item in taught]
    model = fitted(stored, traffic=traffic, previous=small)
    outcomes = answered(model, asked)
    assert len(outcomes) > len(answered(small, asked))
    assert sum(outcomes) >= 0.9 * len(outcomes)
    assert model.describe()["decisions"]["from_traffic"]


def test_tickets_become_phrasings_and_are_never_shown(small):
    stored = helpdesk("en", 1)
    past, asked = others(stored)[::2], others(stored)[1::2]
    tickets = [Ticket(item.id, item.question, item.answer) for item in past]
    model = fitted(stored, tickets=[*tickets, Ticket("odd", "How tall is a giraffe?")], previous=small)
    assert share_right(model, asked) > share_right(small, asked) + 0.03
    assert "odd" in model.unlinked_tickets
    replies = model.ask_many([item.question for item in past])
    assert {answer.matched_question for r in replies for answer in r.answers} <= {e.question for e in stored}


def test_tickets_teach_a_classifier_their_categories():
    stored = [entry("My card was declined", None, "payments"), entry("Where is my parcel?", None, "delivery")]
    tickets = [
        Ticket(str(n), f"The klarna {word} failed", None, ("delivery",)) for n, word in enumerate("abc")
    ]
    assert ask(fitted(stored), "klarna failed").category == "payments"
    assert ask(fitted(stored, tickets=tickets), "klarna failed").category == "delivery"


def test_a_rebuild_encodes_only_new_questions(small, monkeypatch):
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts, **options: seen.extend(texts) or encode(self, texts, **options)
    )
    fitted([*helpdesk("en", 1), entry("Do you sell bicycles?", "bicycles")], previous=small)
    assert set(seen) == {"Do you sell bicycles?"}


def test_effort_best_keeps_a_tuned_encoder_only_if_it_gains():
    model = fitted(helpdesk("en"), effort="best", epochs=1)
    report = model.describe()["fine_tuning"]
    assert report["questions"] >= 30
    assert report["kept"] == (report["after"] > report["before"])
    assert ask(model, "I can't remember my password").answers[0].id == "reset_password"


@pytest.mark.parametrize("plain", [False, True])
def test_an_archive_of_three_labels_does_not_answer_everything(plain):
    kept = ("cancel newspaper", "renew insurance", "move gym pass")
    stored, new = ([item for item in entries if item.answer_id in kept] for entries in services())
    model = fitted([replace(item, answer_id=None) for item in stored] if plain else stored)
    strangers = model.ask_many(["How tall is a giraffe?", "Can I pay by card?", "Where is the station?"])
    assert {reply.decision for reply in strangers} == {"unknown"}
    assert {reply.decision for reply in model.ask_many([item.question for item in new])} == {"answer"}


def test_augmenting_without_categories_is_refused():
    with pytest.raises(InputError, match="no question has a category"):
        fitted([entry("Where is it?", "where")], augment=("wda",))
