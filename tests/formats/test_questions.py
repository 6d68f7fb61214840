import io
import itertools
import sys

import pytest

from askroute.errors import InputError
from askroute.formats import ReadOptions, ids, read_labelled, read_questions
from askroute.records import LabelledQuestion


def test_right_answers_by_id_or_text(saved):
    known = {"a": "Yes", "b": "Yes", "c": "No", "x|y": "S|M"}
    rows = ["a | c,", "x|y,", ",Yes", ",No|Yes", ",S|M", ",c", ",Unheard of", "old,No", ",", ","]
    path = saved("question,answer_id,answer\n" + "".join(f"Q?,{row}\n" for row in rows))
    assert [question.answer_ids for question in read_labelled(path, None, known)] == [
        *[("a", "c"), ("x|y",), ("a", "b"), ("c", "a", "b"), ("x|y",), ("c",)],
        *[(ids.answer_id("Unheard of"),), ("c",), (), ()],
    ]


def test_unanswerable_questions_one_a_line(saved):
    assert read_labelled(saved("How tall is a giraffe?\n\n", "oos.txt")) == [
        LabelledQuestion("How tall is a giraffe?")
    ]


@pytest.mark.parametrize(("name", "header"), [("new.txt", ""), ("new.csv", "question\n")])
def test_blank_lines_are_kept(saved, name, header):
    stream = read_questions(saved(header + "refund, please\n\ninvoice\n", name))
    assert stream.header == ["question"]
    assert [question for question, _ in stream] == ["refund, please", "", "invoice"]


def test_a_tables_other_cells_come_along(saved):
    stream = read_questions(
        saved('no;Subject\n007;"Hello,\nmy card"\n'), ReadOptions(column={"question": "subject"})
    )
    assert (stream.header, list(stream)) == (
        ["no", "Subject"],
        [("Hello,\nmy card", ["007", "Hello,\nmy card"])],
    )


def test_standard_input_is_read_as_it_is_needed(monkeypatch):
    source = io.BytesIO("환불\r\n\r\n".encode("utf-8-sig") + b"more\n" * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source, "ascii"))
    assert [question for question, _ in itertools.islice(read_questions("-"), 3)] == ["환불", "", "more"]
    assert source.tell() < 100_000


def test_a_bad_row_in_a_stream(saved):
    path = saved("id,q\n1,A?\n2,B, C?\n3,D?\n")
    with pytest.raises(InputError, match="line 3"):
        list(read_questions(path))
    stream = read_questions(path, ReadOptions(skip_bad_rows=True))
    assert [question for question, _ in stream] == ["A?", "D?"]
    assert [row.line for row in stream.skipped] == [3]
