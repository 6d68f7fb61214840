"""Faults seen in similar tools, each tried on a FAQ with one question an answer and on one with many."""

import itertools
import unicodedata
from dataclasses import replace

import pytest
from faqs import ask, entry, first_ids, fitted, helpdesk

from askroute.errors import InputError

CLASHING = ("return_policy", "payment_methods")
ADDED = [
    entry("What is the refund policy?", "refund_policy", "returns/policy", "Refunds are given for 30 days."),
    entry("Can I pay with PayPal?", "paypal", "payments/methods", "Yes, choose it at checkout."),
    entry("I got the code", "got_code", "account/sign-in", "Type it into the box."),
    entry("How do I cancel?", "cancel_mobile", "mobile", "Send STOP from your phone."),
    entry("How do I cancel?", "cancel_tv", "tv", "Return the receiver to a shop."),
]


@pytest.fixture(scope="module", params=[1, None], ids=["one phrasing", "many phrasings"])
def phrasings(request):
    return request.param


@pytest.fixture(scope="module")
def entries(phrasings):
    return helpdesk("en", phrasings, without=CLASHING) + ADDED


@pytest.fixture(scope="module")
def english(entries):
    return fitted(entries)


@pytest.fixture(scope="module")
def korean(phrasings):
    stored = helpdesk("ko", phrasings, without=("refund_method", *CLASHING))
    return fitted([*stored, entry("배송 조회", "track_parcel", "배송/조회")])


@pytest.mark.parametrize("question", ["How tall is a giraffe?", "Who wrote Hamlet?", "asdf qwer", "?"])
def test_an_unrelated_question_is_unknown(english, question):
    assert ask(english, question).decision == "unknown"


@pytest.mark.parametrize(
    "question", ["What is the pet policy?", "Can I pay with Bitcoin?", "I did not get the code"]
)
def test_a_swapped_key_word_or_a_negation_is_not_answered(english, question):
    assert ask(english, question).decision != "answer"


@pytest.mark.parametrize(
    "question", ["반려동물 정책이 어떻게 되나요?", "비트코인으로 결제할 수 있나요?", "인증번호를 못 받았어요"]
)
def test_nor_are_they_in_korean(korean, question):
    added = [
        entry("환불 정책이 어떻게 되나요?", "policy", "반품/규정", "30일 안에 됩니다."),
        entry("페이팔로 결제할 수 있나요?", "paypal", "결제/수단", "네."),
        entry("인증번호를 받았어요", "got_code", "계정/로그인", "입력하세요."),
    ]
    assert ask(korean.edited(added), question).decision != "answer"


def test_a_stored_question_gets_its_own_answer(english, entries):
    stored = [item for item in entries if item.question != "How do I cancel?"]
    replies = english.ask_many([item.question for item in stored])
    assert first_ids(replies) == [item.answer_id for item in stored]
    assert {reply.decision for reply in replies} == {"answer"}


def test_one_korean_word_finds_its_question(korean):
    assert ask(korean, "환불").answers[0].id == "refund_time"


@pytest.mark.parametrize("question", ["배송 조회", "택배가 어디쯤인지 궁금해요"])
def test_decomposed_hangul_gets_the_same_reply(korean, question):
    assert replace(ask(korean, unicodedata.normalize("NFD", question)), question=question) == ask(
        korean, question
    )


def test_typos_and_missing_spaces_still_match(english, korean):
    assert ask(english, "i forgto my pasword").answers[0].id == "reset_password"
    assert ask(korean, "비밀번호를잊어버렸는데요").answers[0].id == "reset_password"


def test_both_sides_of_a_negation_are_told_apart(english, entries):
    model = fitted(
        [*entries, entry("I did not get the code", "no_code", "account/sign-in")], previous=english
    )
    reply = ask(model, "didn't get any code")
    assert reply.answers[0].id == "no_code" or reply.decision == "clarify"


def test_a_question_repeated_200_times_changes_nothing(english, entries):
    copies = [replace(entries[0], id=f"{entries[0].id} {number}") for number in range(200)]
    questions = ["has my parcel left yet", "is there a discount for many units", "How tall is a giraffe?"]
    assert fitted(entries + copies, previous=english).ask_many(questions) == english.ask_many(questions)


def test_one_question_with_two_answers_is_clarified_until_a_category_settles_it(english):
    reply = ask(english, "How do I cancel?")
    assert (reply.decision, reply.offer) == ("clarify", 2)
    assert [answer.id for answer in reply.answers[:2]] == ["cancel_mobile", "cancel_tv"]
    reply = ask(english, "How do I cancel?", category="tv")
    assert (reply.decision, reply.answers[0].id) == ("answer", "cancel_tv")


def test_a_greeting_on_its_own_line_is_one_question(english):
    assert ask(english, "Hello,\nmy card was declined").answers[0].id == "payment_declined"


@pytest.mark.parametrize("pleasantry", ["I hope you are well. ", "thanks ", "Good morning, dear team! "])
def test_a_question_after_400_pleasantries_is_found(english, pleasantry):
    assert ask(english, pleasantry * 400 + "Where is my invoice?").answers[0].id == "invoice"


def test_a_blank_question_keeps_its_place_in_a_batch(english):
    refund, blank, invoice = english.ask_many(["refund", " ", "invoice"])
    assert refund.answers[0].id.startswith("refund")
    assert (blank.decision, blank.answers) == ("unknown", [])
    assert invoice.answers[0].id == "invoice"


def test_two_entries_give_two_answers():
    assert len(ask(fitted(ADDED[:2]), "how do refunds work", top=10).answers) == 2


@pytest.mark.parametrize("effort", ["fast", "balanced"])
@pytest.mark.parametrize(
    "stored",
    [ADDED[:1], [entry("???", "marks")], [entry("a", None, "only"), entry("Where is it?", None, "only")]],
)
def test_the_smallest_archives_work(stored, effort):
    own, other = fitted(stored, effort=effort).ask_many([stored[0].question, "How tall is a giraffe?"])
    assert own.decision == "answer"
    assert other.decision == "unknown"


def test_questions_with_no_labels_are_refused():
    with pytest.raises(InputError, match="nothing to learn"):
        fitted([entry("Where is it?")])


def test_an_answer_with_2000_phrasings_leaves_its_neighbours_their_questions():
    openings = ["", "hi,", "hello,", "please tell me", "I want to know", "can you check", "any idea", "so"]
    forms = ["where is my {}", "when will my {} arrive", "has my {} shipped", "how do I track my {}"]
    forms += ["what is the status of my {}", "is my {} on its way", "what happened to my {}"]
    forms += ["can I see where my {} is", "why has my {} not come", "how far has my {} got"]
    things, endings = (
        ["order", "parcel", "package", "delivery", "purchase"],
        ["", "now", "today", "yet", "please"],
    )
    large = [
        entry(f"{opening} {form.format(thing)} {ending}".strip(), "where", "orders/status")
        for opening, form, thing, ending in itertools.product(openings, forms, things, endings)
    ]
    tracking = ("order_status", "track_parcel", "late_delivery", "delivery_time")
    model = fitted(helpdesk("en", 1, without=tracking) + large)
    paraphrases = {
        "I want to call off my order": "cancel_order",
        "please cancel the purchase I made": "cancel_order",
        "can I edit my order": "change_order",
        "send my parcel to another address": "change_address",
        "my package came broken": "damaged_item",
        "my order has the wrong product in it": "wrong_item",
        "how do I send back my purchase": "start_return",
        "what does delivery cost": "delivery_cost",
        "can my order be wrapped as a present": "gift_wrap",
        "where is the receipt for my order": "invoice",
    }
    replies = model.ask_many(list(paraphrases))
    assert sum(a == b for a, b in zip(first_ids(replies), paraphrases.values(), strict=True)) > 5
    assert not [r.question for r in replies if r.decision == "answer" and r.answers[0].id == "where"]
    own = model.ask_many(["where's my parcel got to", "has the package been shipped already"])
    assert first_ids(own) == ["where", "where"]
