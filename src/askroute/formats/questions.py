"""Questions to ask: with what is right for each, or as a stream of any length."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from askroute.formats import ids, lines
from askroute.formats.cells import BadCell, spelled
from askroute.formats.columns import Columns
from askroute.formats.files import text_lines
from askroute.formats.options import ReadOptions
from askroute.formats.rows import Kept, Row, RowReader, too_long
from askroute.formats.sources import PathLike, Source, tables
from askroute.formats.table import LEFT_OUT_HEADER, Fault, Table
from askroute.records import MAX_QUESTION_LENGTH, LabelledQuestion


def read_labelled(
    source: Source, options: ReadOptions | None = None, known_answers: Mapping[str, str | None] | None = None
) -> Kept[LabelledQuestion]:
    """Test or traffic questions, repeats included.

    Several right answers are joined with `|`. One given as text stands for each of `known_answers` that has
    that text.
    """
    known = known_answers or {}
    by_text = defaultdict(list)
    for name, text in known.items():
        by_text[text].append(name)
    reader = RowReader(options or ReadOptions())
    questions = [
        LabelledQuestion(row.question, _right_answers(row, known, by_text), row.category)
        for row in reader.questions(source)
    ]
    reader.finish()
    return Kept(questions, reader.skipped)


def _right_answers(
    row: Row, known: Mapping[str, str | None], by_text: Mapping[str | None, Sequence[str]]
) -> tuple[str, ...]:
    if row.answer_id in known:
        return (row.answer_id,)
    named = _parts(row.answer_id)
    if any(name in known for name in named) or not row.answer:
        return named
    texts = (row.answer,) if row.answer in by_text else _parts(row.answer)
    found = [name for text in texts for name in by_text.get(text, [text] if text in known else [])]
    return tuple(dict.fromkeys(found)) or named or (ids.answer_id(row.answer),)


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split("|")))))


class QuestionStream:
    """Iterates once over (question, cells), with a cell for each name in `header`. Blank rows are kept."""

    def __init__(self, found: Sequence[Table], reader: RowReader) -> None:
        self._reader = reader
        self._tables = [(table, reader.columns.assign(table)["question"][0]) for table in found]
        reader.columns.check_all_found()
        self.header = list(found[0].header)
        # A sheet that was left out has no columns of its own to add.
        for table in (table for table in found[1:] if table.header is not LEFT_OUT_HEADER):
            self.header += [name for name in table.header if name not in self.header]
        self.skipped = reader.skipped

    def __iter__(self) -> Iterator[tuple[str, list[Any]]]:
        for table, position in self._tables:
            rearranged = list(table.header) != self.header
            for line, cells in table.rows:
                question = cells if isinstance(cells, Fault) else _question(cells[position])
                if isinstance(question, Fault):
                    self._reader.leave_out(table, line, question)
                    self._reader.finish()
                elif not isinstance(cells, Fault):
                    if rearranged:
                        cells = list(map(dict(zip(table.header, cells, strict=True)).get, self.header))
                    yield question, cells


def read_questions(path: PathLike, options: ReadOptions | None = None) -> QuestionStream:
    """A table's questions, or one a line from a text file or from standard input (`-`).

    Text formats are read as they are asked for, so a bad row is met when its turn comes.
    """
    reader = RowReader(options or ReadOptions())
    if path == "-":
        return QuestionStream([lines.plain(_standard_input(reader.columns), "standard input")], reader)
    return QuestionStream(list(tables(path, reader.columns)), reader)


def _question(cell: Any) -> str | Fault:
    try:
        question = spelled(cell)
    except BadCell as bad:
        return bad.fault
    return too_long(question) if len(question) > MAX_QUESTION_LENGTH else question


def _standard_input(columns: Columns) -> Iterator[str]:
    text = io.TextIOWrapper(sys.stdin.buffer, columns.options.encoding or "utf-8")
    try:
        yield from text_lines(text, "standard input")
    finally:
        text.detach()
