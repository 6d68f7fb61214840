import json
import re

import pytest
from commands import read_csv, run, run_json
from rich.cells import cell_len
from small_faq import write_csv

from askroute import Archive
from askroute.cli import bulk

QUESTIONS = ["I was charged twice", "", "How tall is a giraffe?", "I forgot my password"]


def test_json_is_the_librarys_reply(faq_archive):
    with Archive.open(faq_archive) as archive:
        expected = archive.ask("my parcel is late", top=5, category="delivery").to_dict()
    assert run_json("ask", faq_archive, "my parcel is late", "--top", 5, "--category", "delivery") == expected


def test_a_person_sees_the_decision_and_only_what_it_offers(faq_archive, faq_rows):
    stored = faq_rows[0]
    shown = run("ask", faq_archive, stored["question"]).stdout
    assert shown.startswith("answer") and stored["answer"] in shown and stored["category"] in shown
    shown = run("ask", faq_archive, "How tall is a giraffe?").stdout
    assert shown.startswith("unknown") and not any(row["answer"] in shown for row in faq_rows)


def test_stored_text_reaches_the_terminal_only_as_text(archive_path):
    row = {
        "question": "Does [red]it[/] blink\x1b[5m?",
        "answer": "<p>Press <b>Stop</b> &amp; wait [/bold] :smile:\x1b]0;title\x07\x9b2J</p>",
        "answer_id": "[blink]",
        "category": "odd\x1b[2J",
    }
    with Archive.open(archive_path) as archive:
        archive.add([row])
    outputs = [
        run("ask", archive_path, row["question"]).stdout,
        run("ask", archive_path, "--file", "-", stdin=row["question"]).stdout,
        run("list", archive_path, "blink").stdout,
    ]
    for shown in outputs:
        assert (
            "Press Stop & wait [/bold] :smile:" in shown and "[red]it[/]" in shown and "odd\\x1b[2J" in shown
        )
    as_json = run("ask", archive_path, row["question"], "--json").stdout
    assert json.loads(as_json)["answers"][0]["text"] == row["answer"]
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", "".join([*outputs, as_json]))


def test_korean_is_wrapped_by_its_width(archive_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    run("edit", archive_path, "gift_wrap", "--answer", "선물 포장은 결제할 때 고르실 수 있습니다. " * 5)
    shown = run("ask", archive_path, "Do you gift wrap?").stdout
    assert shown.count("포장은") == 5 and max(map(cell_len, shown.splitlines())) <= 50


@pytest.mark.parametrize("source", [["--file", "-"], []], ids=["file", "prompt"])
def test_each_line_gets_a_reply_in_order(faq_archive, monkeypatch, source):
    monkeypatch.setattr(bulk, "CHUNK", 3)
    lines = run("ask", faq_archive, *source, "--json", stdin="\n".join(QUESTIONS) + "\n").stdout.splitlines()
    replies = [json.loads(line) for line in lines]
    assert [reply["question"] for reply in replies] == QUESTIONS
    assert [reply["decision"] for reply in replies] == ["answer", "unknown", "unknown", "answer"]


def test_the_output_table_keeps_the_inputs_columns(faq_archive, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK", 3)
    rows = [{"ticket": f"00{n}", "body": text, "category": "mine"} for n, text in enumerate(QUESTIONS)]
    inbox, routed = write_csv(tmp_path / "inbox.csv", rows), tmp_path / "routed.csv"
    result = run("ask", faq_archive, "--file", inbox, "--column", "question=body", "--top", 2, "-o", routed)
    written = read_csv(routed)
    assert [{name: row[name] for name in rows[0]} for row in written] == rows
    assert [row["answer_id"] for row in written if row["decision"] == "answer"] == [
        "double_charge",
        "reset_password",
    ]
    assert written[0]["predicted_category"] == "payments/problems" and written[0]["answer_id_2"]
    assert written[1]["answer_id"] == "" and "2 answer, 0 clarify, 2 unknown" in result.stderr


def test_a_failure_halfway_leaves_the_old_output(faq_archive, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK", 1)
    routed = tmp_path / "routed.csv"
    routed.write_bytes(b"old")
    result = run("ask", faq_archive, "--file", "-", "-o", routed, stdin="fine\n" + "x" * 20_001, status=1)
    assert "line 2" in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_where_filters_by_metadata(archive_path):
    with Archive.open(archive_path) as archive:
        archive.add([{"question": "Trade refunds", "answer_id": "trade", "metadata": {"plan": "a=b"}}])
    reply = run_json("ask", archive_path, "When will I get my refund?", "--where", "plan=a=b")
    assert [answer["id"] for answer in reply["answers"]] == ["trade"]
