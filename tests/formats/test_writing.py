import csv
import os
import subprocess
import sys
import zipfile

import pytest

from askroute.errors import InputError
from askroute.formats import TableWriter, read_entries, read_questions, write_entries

SUFFIXES = [".csv", ".tsv", ".xlsx", ".jsonl"]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "'=1+1", "{=1+1}", "<r><t>x</t></r>", "https://example.com/"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_entries_survive_an_export(tmp_path, suffix):
    rows = [
        {"question": "Lost card, what now?", "answer": 'Tap "Freeze" first', "category": ["TV/radio"]},
        {"question": "NA", "answer": "<p>One\\n\n\x1b[31mtwo</p>", "answer_id": "007", "team": "1.0"},
        {
            "question": "Why?",
            "category": "a/b",
            "metadata": {"question": "x", "n": 1, "tags": ["a"], " ": ""},
        },
        *(
            {"question": text, "answer": text, "answer_id": text, "metadata": {text: text}}
            for text in FORMULAS
        ),
    ]
    entries = read_entries(rows).entries
    write_entries(entries, tmp_path / f"out{suffix}")
    assert read_entries(tmp_path / f"out{suffix}").entries == entries


def test_an_export_has_the_usual_columns(tmp_path, faq_rows):
    write_entries(read_entries(faq_rows).entries, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == faq_rows


def test_an_export_needs_no_locale(tmp_path):
    script = (
        "import sys; from askroute.formats import read_entries, write_entries\n"
        f"entries = read_entries([{{'question': 'Plan?', 'answer': {'Café plan: ₩9,900'!a}}}]).entries\n"
        "for path in sys.argv[1:]: write_entries(entries, path); assert read_entries(path).entries == entries"
    )
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script, *(tmp_path / f"o{s}" for s in SUFFIXES)], env=plain, check=True
    )
    assert "Café plan: ₩9,900" in (tmp_path / "o.csv").read_text(encoding="utf-8")


def test_a_formula_is_not_run_but_a_number_is_a_number(tmp_path):
    for name in ("out.csv", "out.xlsx"):
        with TableWriter(tmp_path / name, ["question", "=score"]) as table:
            table.write(["=1+1", -0.5])
        assert list(read_questions(tmp_path / name)) == [("=1+1", ["=1+1", "-0.5"])]
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig") == "question,'=score\n'=1+1,-0.5\n"
    with zipfile.ZipFile(tmp_path / "out.xlsx") as packed:
        sheet = packed.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and b"<v>-0.5</v>" in sheet


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_write_leaves_the_old_file_alone(saved, suffix):
    path = saved("old", f"out{suffix}")
    with pytest.raises(KeyboardInterrupt), TableWriter(path, ["question"]) as table:
        table.write(["A?"])
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.xlsx", "holds only 32,767"), ("out.pdf", "End its name"), ("no/out.csv", "folder exists")],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message), TableWriter(tmp_path / name, ["question"]) as table:
        table.write(["x" * 40_000])
    assert not list(tmp_path.iterdir())
