import json
from dataclasses import replace

import pytest

from askroute import Archive
from askroute.engine import fit
from askroute.evaluation import audit
from askroute.records import Entry

MISLABELLED = {"How do I reset my password?": "gift_wrap", "How long do refunds take?": "size_guide"}
UNCATEGORISED = {"Can I add a gift message?": "orders/gifts", "I see a duplicate charge": "payments/problems"}


@pytest.fixture(scope="module")
def found(faq_archive):
    with Archive.open(faq_archive) as archive:
        entries, answers = archive.entries(), archive.answers()
        for row, entry in enumerate(entries):
            if wrong := MISLABELLED.get(entry.question):
                entries[row] = replace(entry, answer_id=wrong, answer=answers[wrong])
            elif entry.question in UNCATEGORISED:
                entries[row] = replace(entry, category=())
        entries += [
            Entry(
                "x1",
                "Will my kettle be replaced?",
                "copy",
                f"<p>{answers['warranty']} Thanks!</p>",
                ("products",),
            ),
            Entry("x2", "how can i pay", "invoice", answers["invoice"], ("payments", "documents")),
        ]
        model = fit(entries, archive.settings, previous=archive.model)
        return json.loads(json.dumps(audit(model, entries).to_dict(), allow_nan=False))


def test_wrong_labels_lead_the_suspects(found):
    suggested = {row["question"]: row["suggested"] for row in found["wrong_labels"][:5]}
    assert [suggested.get(question) for question in MISLABELLED] == ["reset_password", "refund_time"]


def test_an_answer_with_one_question_is_thin_and_never_a_suspect(found):
    assert [(row["label"], row["questions"]) for row in found["thin"]] == [("copy", 1)]
    assert "x1" not in {row["entry"] for row in found["wrong_labels"]}


def test_a_reworded_copy_of_an_answer_is_the_only_duplicate(found):
    assert [(row["first"], row["second"]) for row in found["duplicates"]] == [("warranty", "copy")]


def test_one_question_with_two_answers_is_a_conflict(found):
    assert [row["labels"] for row in found["conflicts"]] == [["payment_methods", "invoice"]]


def test_confused_pairs_count_their_suspects(found):
    pair = found["confused"][0]
    between = [
        row
        for row in found["wrong_labels"]
        if {row["label"], row["suggested"]} == {pair["first"], pair["second"]}
    ]
    assert pair["questions"] == len(between) > 1


def test_missing_categories_are_proposed(found):
    assert {row["question"]: row["category"] for row in found["proposed_categories"]} == UNCATEGORISED
