import pytest

from askroute.errors import InputError
from askroute.evaluation.folds import cross_validate, split_folds
from askroute.records import Entry
from askroute.settings import Settings


def entries_of(*pairs):
    return [Entry(f"e{n}", question, answer) for n, (question, answer) in enumerate(pairs)]


ENTRIES = entries_of(
    *((f"question {n} of {answer}", answer) for answer, size in (("a", 10), ("b", 2)) for n in range(size)),
    ("Where is it?", "c"),
    ("where  is it", "c"),
    ("Has it shipped?", "c"),
    ("Alone", "d"),
    ("alone!", "d"),
    ("How do I cancel?", "b"),
    ("How do I cancel?", "c"),
)


@pytest.mark.parametrize("seed", range(10))
def test_each_wording_is_asked_once_with_its_answer_but_no_copy_left_behind(seed):
    asked = []
    for training, labelled in split_folds(ENTRIES, 5, seed):
        stored = {"".join(filter(str.isalnum, entry.question.lower())) for entry in training}
        for item in labelled:
            assert "".join(filter(str.isalnum, item.question.lower())) not in stored
            assert {entry.answer_id for entry in training} == set("abcd")
        assert sum(item.answer_ids == ("a",) for item in labelled) == 2
        asked += labelled
    assert len(asked) == len(set(asked)) == 15
    assert [item.answer_ids for item in asked if "cancel" in item.question] == [("b", "c")]


def test_categories_are_the_labels_of_a_plain_classifier():
    entries = [Entry(f"e{n}", f"question {n}", category=(name,)) for n, name in enumerate("xxy")]
    assert [[item.category for item in labelled] for _, labelled in split_folds(entries)] == [
        [("x",)],
        [("x",)],
    ]


def test_one_question_an_answer_explains_how_to_make_a_test_file():
    with pytest.raises(InputError, match="Write a test file"):
        list(split_folds(entries_of(("One", "a"), ("one?", "a"), ("Two", "b"))))


@pytest.mark.parametrize(("most", "sampled"), [(4, True), (6, True), (14, True), (15, False), (99, False)])
def test_only_a_sample_of_a_large_archive_is_asked(monkeypatch, most, sampled):
    monkeypatch.setattr("askroute.evaluation.folds.MOST_ASKED", most)
    result = cross_validate(ENTRIES, Settings(effort="fast"), folds=3).to_dict()
    assert (result["questions"], result["folds"], result["sampled"]) == (min(most, 15), 3, sampled)
