import pytest
from commands import read_csv, run, run_json
from small_faq import write_csv

TEST = [
    {"question": "Do you gift wrap?", "answer_id": "gift_wrap", "category": "orders/gifts"},
    {
        "question": "I was charged twice",
        "answer_id": "invoice|double_charge",
        "category": "payments/problems",
    },
    {"question": "I forgot my password", "answer_id": "reset_password", "category": "account/sign-in"},
    {"question": "Is there a warranty?", "answer_id": "contact", "category": "products/advice"},
    {"question": "How tall is a giraffe?", "answer_id": "", "category": ""},
]


@pytest.fixture
def test_file(tmp_path):
    return write_csv(tmp_path / "test.csv", TEST)


def test_eval_gives_figures_for_programs_and_people(faq_archive, test_file, tmp_path):
    (tmp_path / "off.txt").write_text("Who painted the Mona Lisa?\n\n", encoding="utf-8")
    result = run_json("eval", faq_archive, test_file, "--unanswerable", tmp_path / "off.txt")
    assert list(result["hit_at"]) == ["1", "3", "10", "15"] and result["hit_at"]["1"] == 0.75
    assert [level["accuracy"] for level in result["category"]] == [1, 0.75]
    assert (result["unanswerable"], result["decisions"]["unanswerable_recall"]) == (2, 1)

    shown = run("eval", faq_archive, test_file, "--report", tmp_path / "eval.html").stdout
    assert "75.0%" in shown and "Is there a warranty?" in shown
    assert "Confusion matrix, level 2" in (tmp_path / "eval.html").read_text(encoding="utf-8")


def test_the_gate_fails_an_edit_that_loses_answers_and_says_which(faq_archive, archive_path, test_file):
    gate = ["eval", archive_path, test_file, "--against", faq_archive, "--min-hit-at-1", 0.75]
    assert run_json(*gate)["changes"] == []
    run("remove", archive_path, "gift_wrap")
    result = run(*gate, status=1)
    assert "hit@1 is 0.5000" in result.stderr and "lacks the right answer to 1 " in result.stderr
    changes = result.stdout.split("Changed from")[1]
    assert "1 worse" in changes and "Do you gift wrap?" in changes and "charged twice" not in changes


def test_eval_without_a_file_cross_validates(archive_path, faq_rows):
    run("add", archive_path, "--question", "Can I bring my dog?", "--answer", "Yes.")
    result = run_json("eval", archive_path, "--folds", 2)
    assert (result["questions"], result["folds"], result["left_out"]) == (len(faq_rows), 2, 1)
    # A question that could see itself would always be right.
    assert 0.5 < result["hit_at"]["1"] < 0.99


def test_audit_names_topics_in_a_file_that_builds(faq_rows, tmp_path):
    subjects = {"gift_wrap", "gift_card", "refund_time", "refund_method", "reset_password", "create_account"}
    rows = [{key: row[key] for key in ("question", "answer", "answer_id")} for row in faq_rows]
    faq = write_csv(tmp_path / "faq.csv", [row for row in rows if row["answer_id"] in subjects])
    archive, proposed = tmp_path / "faq.askroute", tmp_path / "proposed.csv"
    run("build", faq, "-o", archive)
    assert (
        "Proposed categories" in run("audit", archive, "-o", proposed, "--report", tmp_path / "a.html").stdout
    )

    pairs = {(row["answer_id"], row["category"]) for row in read_csv(proposed)}
    topics = dict(pairs)
    assert len(pairs) == len(subjects)
    assert topics["refund_time"] == topics["refund_method"] != topics["reset_password"]
    assert "refund" in topics["refund_time"]
    assert run_json("build", proposed, "-o", archive)["categories"] == len(set(topics.values()))
