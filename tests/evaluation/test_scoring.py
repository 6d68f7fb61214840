import json

import pytest
from scripted import Scripted, reply

from askroute.errors import InputError
from askroute.evaluation import evaluate
from askroute.records import LabelledQuestion as Question

REPLIES = {
    "right": reply("a b c", confidence=0.99, category="x/p"),
    "either": reply("b a c", category="x/p"),
    "second": reply("b a c", "clarify", 0.5, "x/q"),
    "third": reply("b c a", "clarify", 0.4, "y/r"),
    "missing": reply("b c", confidence=0.8, category="y/r"),
    "off topic": reply("a b", "unknown", 0.1, "x/p"),
    "trap": reply("a b", confidence=0.95, category="x/p"),
}
QUESTIONS = [
    Question("right", ("a",), ("x", "p")),
    Question("either", ("a", "b"), ("x", "p")),
    Question("second", ("a",), ("x", "p")),
    Question("third", ("a",), ("x",)),
    Question("missing", ("a",)),
    Question("off topic"),
    Question("trap"),
]


@pytest.fixture(scope="module")
def result():
    return json.loads(json.dumps(evaluate(Scripted(REPLIES), QUESTIONS).to_dict(), allow_nan=False))


def test_ranking_is_scored_on_answerable_questions_whatever_the_decision(result):
    assert (result["questions"], result["unanswerable"]) == (7, 2)
    assert result["hit_at"] == {"1": 0.4, "3": 0.8, "10": 0.8, "15": 0.8}
    assert result["mrr"] == pytest.approx((1 + 1 + 1 / 2 + 1 / 3) / 5)


def test_each_category_level_holds_the_questions_labelled_that_deep(result):
    assert [(level["questions"], level["accuracy"]) for level in result["category"]] == [
        (4, 3 / 4),
        (3, 2 / 3),
    ]
    assert result["category"][0]["mse"] == 1 / 4


def test_decisions(result):
    expected = {
        "answer": 4,
        "clarify": 2,
        "unknown": 1,
        "precision": 2 / 4,
        "coverage": 4 / 7,
        "answered_rightly": 2 / 5,
        "unanswerable_answered": 1 / 2,
        "unanswerable_recall": 1 / 2,
        "clarify_hit": 1 / 2,
        "clarify_offer": 2,
    }
    assert {key: result["decisions"][key] for key in expected} == expected
    assert result["precision_coverage"][0] == {"confidence": 0.99, "coverage": 1 / 7, "precision": 1}
    assert result["precision_coverage"][-1] == {"confidence": 0.1, "coverage": 1, "precision": 2 / 7}


def test_mistakes_that_were_served_come_first(result):
    listed = [(row["question"], row["expected"], row["found"]) for row in result["mistakes"]]
    assert listed == [
        ("trap", [], "a"),
        ("missing", ["a"], "b"),
        ("second", ["a"], "b"),
        ("third", ["a"], "b"),
    ]


def test_a_true_category_is_passed_only_when_asked_for():
    model = Scripted(REPLIES)
    evaluate(model, QUESTIONS)
    assert set(model.given.values()) == {None}
    evaluate(model, QUESTIONS, give_category=1)
    assert (model.given["right"], model.given["missing"]) == ("x", None)


def test_a_plain_classifier_is_judged_by_category_as_deep_as_the_label():
    model = Scripted({"q": reply(category="x/p")})
    labels = [("x", "p"), ("x",), ("x", "q"), ("y",)]
    result = evaluate(model, [Question("q", category=label) for label in labels])
    assert (result.accuracy, result.decisions["precision"], result.hit_at, result.mrr) == (
        0.5,
        0.5,
        None,
        None,
    )


def test_a_separator_inside_a_level_makes_no_extra_level():
    model = Scripted({"q": reply(category="전기/정전/휴전")})
    result = evaluate(model, [Question("q", category=("전기", "정전/휴전"))])
    assert [level["accuracy"] for level in result.category] == [1, 1]


@pytest.mark.parametrize(
    ("stored", "question", "lacking"),
    [
        (reply("a"), Question("q", category=("x",)), "categories"),
        (reply(category="x"), Question("q", ("a",)), "answers"),
    ],
)
def test_labels_of_a_kind_that_the_archive_lacks_are_refused(stored, question, lacking):
    with pytest.raises(InputError, match=f"has no {lacking}"):
        evaluate(Scripted({"q": stored}), [question])


def test_only_unanswerable_questions_give_no_ranking_figures():
    result = evaluate(Scripted(REPLIES), [Question("off topic")])
    assert (result.accuracy, result.hit_at, result.category) == (None, None, [])
    assert result.decisions["unanswerable_recall"] == 1


def test_changes_list_what_an_asker_would_notice_worst_first():
    edited = REPLIES | {
        "second": reply("a b"),
        "right": reply("a b c", "clarify"),
        "either": reply("a b"),
        "off topic": reply("b a", "unknown"),
        "trap": reply("a b", "unknown"),
    }
    changes = evaluate(Scripted(edited), QUESTIONS).changes_from(evaluate(Scripted(REPLIES), QUESTIONS))
    verdicts = [(change["question"], change["verdict"]) for change in changes]
    assert verdicts == [("right", "worse"), ("either", "changed"), ("second", "better"), ("trap", "better")]
    assert (changes[2]["before"]["found"], changes[2]["after"]["found"]) == ("b", "a")
