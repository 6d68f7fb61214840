import shlex

import pytest
from commands import read_csv, run, run_json
from small_faq import write_csv

from askroute.cli.demo import NEW_QUESTIONS

ROWS = [
    {"제목": "Where is my card?", "내용": "In the post.", "분류": "cards>delivery"},
    {"제목": "Where is my card?", "내용": "In the post.", "분류": "cards>delivery"},
    {"제목": "I lost my card", "내용": "Freeze it.", "분류": "cards>lost/stolen"},
    {"제목": "What are the fees?", "내용": "None.", "분류": "account"},
]
COLUMNS = ["--column", "question=제목", "--column", "answer=내용", "--column", "category=분류"]


def first_answer(archive, question):
    return run_json("ask", archive, question)["answers"][0]


@pytest.mark.parametrize("language", NEW_QUESTIONS)
def test_the_demo_shows_all_three_decisions_and_a_command_that_works(language, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = run("demo", "--language", language).stdout.splitlines()
    assert {"answer", "clarify", "unknown"} <= {line.split(" ")[0] for line in lines}
    suggested = shlex.split(lines[lines.index("Try next:") + 1])
    assert run_json(*suggested[1:])["answers"][0]["id"] in ("late_delivery", "missing_parcel")
    stored = {entry["question"] for entry in run_json("list", suggested[2])}
    assert all(map(stored.isdisjoint, NEW_QUESTIONS[language].values()))


def test_the_demo_can_be_run_again_and_keeps_a_copy_of_edits(archive_path, monkeypatch):
    monkeypatch.chdir(archive_path.parent)
    archive_path.rename("demo-en.askroute")
    run("edit", "demo-en.askroute", "gift_wrap", "--answer", "My own words.")
    backup = run("demo").stderr.split("now in ")[1].rstrip(".\n")
    assert "My own words." in (archive_path.parent / backup).read_text(encoding="utf-8")


def test_a_spreadsheets_life(tmp_path):
    faq, archive = write_csv(tmp_path / "faq.csv", ROWS), tmp_path / "faq.askroute"
    options = [*COLUMNS, "--category-separator", ">", "--precision", 0.9, "--seed", 7]
    built = run_json("build", faq, "-o", archive, *options)
    assert [built[key] for key in ("rows", "duplicates", "entries", "answers")] == [4, 1, 3, 3]
    assert (built["settings"]["precision"], built["settings"]["seed"]) == (0.9, 7) and built["format_version"]

    run("add", archive, "--question", "Do you gift wrap?", "--answer", "Yes.", "--category", "orders>gifts")
    fees = first_answer(archive, "What are the fees?")["id"]
    run("edit", archive, fees, "--answer", "One pound.")
    changed = [ROWS[0] | {"내용": "On its way."}, ROWS[2], ROWS[3] | {"내용": "Two pounds."}]
    write_csv(faq, changed)
    assert "askroute sync" in run("build", faq, "-o", archive, *options, status=1).stderr

    assert "Two pounds." in run("sync", archive, faq, "--dry-run").stdout
    assert first_answer(archive, "Where is my card?")["text"] == "In the post."
    assert [conflict["answer_id"] for conflict in run_json("sync", archive, faq)["conflicts"]] == [fees]
    run("export", archive, "-o", tmp_path / "out.csv")
    exported = {row["answer"] for row in read_csv(tmp_path / "out.csv")}
    assert exported == {"On its way.", "Freeze it.", "One pound.", "Yes."}


def test_skipped_rows_are_named_by_line(tmp_path):
    faq, archive = tmp_path / "faq.csv", tmp_path / "faq.askroute"
    faq.write_text("question,answer\nOne?,Yes\nTwo?,No,extra\nThree?,Maybe\n", encoding="utf-8")
    assert "line 3" in run("build", faq, "-o", archive, status=1).stderr
    result = run("build", faq, "-o", archive, "--skip-bad-rows")
    assert "line 3" in result.stderr and "2 entries" in result.stdout


def test_one_question_is_listed_moved_and_removed(archive_path):
    (entry,) = run_json("list", archive_path, "restocking fee")
    assert (
        entry["category"] == "returns/policy"
        and entry["id"] in run("list", archive_path, "restocking").stdout
    )
    (moved,) = run_json("edit", archive_path, "restock", "--entry", entry["id"])["entries"]
    assert first_answer(archive_path, entry["question"])["id"] == "restock"
    assert run("remove", archive_path, "--entry", moved["id"]).stdout == "1 entry removed.\n"
    assert run_json("list", archive_path, "restocking fee") == []


def test_a_long_list_says_how_to_see_the_rest(faq_archive, faq_rows):
    assert "--offset 50" in run("list", faq_archive).stdout
    assert len(run_json("list", faq_archive)) == len(faq_rows)


def test_a_copy_answers_alike_and_is_edited_apart(faq_archive, tmp_path):
    copy = tmp_path / "copy.askroute"
    run("copy", faq_archive, copy)
    assert run_json("ask", copy, "wrap it please") == run_json("ask", faq_archive, "wrap it please")
    run("remove", copy, "gift_wrap")
    assert first_answer(copy, "Do you gift wrap?")["id"] != "gift_wrap"
    assert first_answer(faq_archive, "Do you gift wrap?")["id"] == "gift_wrap"


def test_coverage_is_an_estimate_until_traffic_is_supplied(archive_path, faq_rows, tmp_path):
    assert "an estimated" in run("info", archive_path).stdout
    traffic = [{"question": f"Hi! {row['question']}", "answer_id": row["answer_id"]} for row in faq_rows[::2]]
    traffic += [{"question": f"Who won the cup in {year}?", "answer_id": ""} for year in range(1950, 1990)]
    shown = run(
        "refit", archive_path, "--precision", 0.9, "--traffic", write_csv(tmp_path / "t.csv", traffic)
    ).stdout
    assert (
        "an estimated" not in shown and "90% precision" in shown and f"{len(traffic)} traffic labels" in shown
    )
