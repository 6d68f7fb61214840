import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askroute.errors import InputError
from askroute.formats import SUFFIXES, ReadOptions, read_entries, write_entries

seeded = settings(derandomize=True, max_examples=50, deadline=None, database=None)

PIECES = [
    *",;|\t\n\r\"'=+-@/:\\ {}<>&\x1b\x85\u2028",
    "_x0041_",
    "\\n",
    "NA",
    "007",
    "é",
    "환불",
    "😀",
    "question",
    "a",
]
awkward = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1), max_size=6).map(
    "".join
)
values = st.recursive(
    awkward | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(awkward, inner, max_size=2),
    max_leaves=3,
)
keys = awkward | st.sampled_from(["id", "team", "Team", "topic", "metadata", "category_2", "_acl_x", "QnaId"])
rows = st.fixed_dictionaries(
    {
        "question": awkward.map("{}?".format),
        "answer": awkward,
        "answer_id": awkward,
        "category": st.lists(awkward, max_size=3),
        "metadata": st.dictionaries(keys, values, max_size=3),
    }
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(st.lists(rows, min_size=1, max_size=4), st.sampled_from("/:"))
def test_an_export_reads_back_the_same(folder, rows, separator):
    entries = read_entries(rows, ReadOptions(skip_bad_rows=True)).entries
    for suffix in (".csv", ".tsv", ".xlsx", ".jsonl"):
        write_entries(entries, folder / f"out{suffix}", separator)
        for options in (ReadOptions(), ReadOptions(category_separator=separator)):
            assert read_entries(folder / f"out{suffix}", options).entries == entries


@seeded
@given(
    st.lists(st.tuples(awkward.map("x{}?".format), awkward.map("x{}".format)), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_gives_the_rows_that_were_written(folder, pairs, separator, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("question", "answer"), *pairs])
    (folder / "faq.csv").write_bytes(text.getvalue().encode(encoding))
    expected = read_entries([{"question": question, "answer": answer} for question, answer in pairs])
    assert read_entries(folder / "faq.csv").entries == expected.entries


@seeded
@given(st.lists(st.sampled_from(["A?,1", "B?,2", "C?,3,4", "D?", ",5", 'E?,"6', "", ","]), max_size=12))
def test_every_row_is_accounted_for(folder, lines):
    # Two unclosed quotes with no other between them cannot be told from one cell of several lines.
    lines = ["A?,1", *(line + '\nF?,"7"' if '"' in line else line for line in lines)]
    text = "\n".join(["q,a", *lines])
    (folder / "faq.csv").write_text(text, encoding="utf-8")
    reading = read_entries(folder / "faq.csv", ReadOptions(skip_bad_rows=True))
    numbered = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(",")][1:]
    bad = [number for number, line in numbered if line[0] not in "ABF"]
    assert [row.line for row in reading.skipped] == bad
    assert reading.rows == len(numbered) == len(reading.entries) + reading.duplicates + len(bad)


SYNTAX = [
    *PIECES,
    "answer",
    "nlu:",
    "- ",
    "intent: ",
    "examples: ",
    "responses:",
    "# ",
    "[",
    "]",
    "__label__",
    "\0",
]


@settings(seeded, max_examples=40)
@given(
    st.lists(st.sampled_from(SYNTAX), max_size=25).map(lambda s: "".join(s).encode()) | st.binary(),
    st.booleans(),
)
def test_any_bytes_give_entries_or_a_message(folder, content, no_header):
    for path in (folder / f"any{suffix}" for suffix in SUFFIXES):
        path.write_bytes(content)
        try:
            assert read_entries(path, ReadOptions(no_header=no_header)).entries
        except InputError as error:
            assert path.name in str(error)
