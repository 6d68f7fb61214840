"""The papers' parts as users reach them: through an archive."""

import pytest
from checkpoints import tiny_checkpoint
from toy_corpus import toy_rows, toy_words, write_glove

from askroute import Archive
from askroute.matchers.weighted import WeightedMatcher

STORED = toy_rows(16)
ASKED = [row | {"question": f"so {row['question']}"} for row in toy_rows(3, seed=1)]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    electra = tiny_checkpoint(folder / "electra", "electra", texts=toy_words())
    (folder / "synonyms.txt").write_text("help, assistance\n", encoding="utf-8")
    return {
        "checkpoint": electra,
        "encoder": electra,
        "vectors": write_glove(folder / "glove.txt", toy_words()),
        "synonyms": folder / "synonyms.txt",
        "augment_to": 20,
        "epochs": 10,
        "batch_size": 16,
    }


@pytest.mark.parametrize(
    "choice",
    [
        {"preset": "electra-glove-lstm"},
        {"preset": "classify-then-match"},
        {"classifier": "svm", "matcher": "doc2vec+glove+sentence", "augment": ["eda", "eda-all", "wda"]},
    ],
    ids=lambda choice: next(iter(choice.values())),
)
def test_a_system_is_built_reopened_and_edited(choice, options, tmp_path):
    questions = [row["question"] for row in ASKED]
    with Archive.build(STORED, tmp_path / "faq", **options, **choice) as archive:
        replies = archive.ask_many(questions, top=4)
    right = [
        (reply.answers[0].id, reply.category) == (row["answer_id"], row["category"])
        for reply, row in zip(replies, ASKED, strict=True)
    ]
    assert sum(right) >= 0.8 * len(ASKED)
    assert {len(reply.answers) for reply in replies} == {4}  # more than any first-level category has

    with Archive.open(tmp_path / "faq") as archive:
        assert archive.ask_many(questions, top=4) == replies
        archive.add([{"question": "driver phone price", "answer_id": "new", "category": "gifts/wrap"}])
        assert "new" in [answer.id for answer in archive.ask("the driver phone price", top=7).answers]


def test_meta_adds_words_only_to_a_question_whose_asker_gives_a_category(tmp_path, monkeypatch):
    rows = [
        {"question": "how should I revise", "answer_id": subject, "category": f"study/{subject}"}
        for subject in ("history", "maths")
    ]
    settings = {"classifier": "svm", "matcher": "tfidf", "routing": "none", "augment": "meta"}
    with Archive.build(rows, tmp_path / "faq", **settings) as archive:
        assert archive.ask("revise for maths").answers[0].id == "maths"
        read, match = [], WeightedMatcher.match
        monkeypatch.setattr(
            WeightedMatcher, "match", lambda *given: read.extend(given[1].texts) or match(*given)
        )
        for category in None, "study/maths":
            archive.ask("revise", category=category)
    assert read == ["revise", "maths revise"]
