"""One question a line: plain, with TREC's labels, or with fastText's."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from askroute.formats import delimited
from askroute.formats.columns import Columns
from askroute.formats.files import file_lines
from askroute.formats.table import Fault, NumberedRow, Table

_LABEL = "__label__"
_TREC_LINE = re.compile(r"\s*([^\s:]+):(\S+)\s+(.*)", re.DOTALL)
_TREC_START = re.compile(r"[A-Z]+:[a-z]+ ")


def read(path: Path, columns: Columns) -> Iterator[Table]:
    """A text file, whose first line shows what it holds."""
    lines = file_lines(path, columns.options.encoding)
    head = delimited.first_lines(lines)
    written = [line for line in head if line.strip()]
    first = written[0] if written else ""
    lines = chain(head, lines)
    if _LABEL in first:
        yield _labelled(path, _fasttext_rows(lines))
    elif written and (path.suffix.lower() == ".label" or all(map(_TREC_START.match, written))):
        yield _labelled(path, _trec_rows(lines))
    elif (columns.options.no_header and "\t" in first) or delimited.starts_table(first, columns):
        yield from delimited.parse(lines, str(path), columns)
    else:
        yield plain(lines, str(path))


def plain(lines: Iterable[str], name: str) -> Table:
    return Table(name, ["question"], enumerate(([line.rstrip("\n")] for line in lines), 1), fixed=True)


def _labelled(path: Path, rows: Iterable[NumberedRow]) -> Table:
    return Table(str(path), ["question", "category"], rows, fixed=True)


def _trec_rows(lines: Iterable[str]) -> Iterator[NumberedRow]:
    for number, line in enumerate(lines, 1):
        if found := _TREC_LINE.match(line):
            yield number, [found[3].strip(), (found[1], found[2])]
        elif line.strip():
            yield (
                number,
                Fault("it is not a label and a question", "Write it as COARSE:fine, then the question"),
            )
        else:
            yield number, ["", ""]


def _fasttext_rows(lines: Iterable[str]) -> Iterator[NumberedRow]:
    """A line with several labels is a row for each."""
    for number, line in enumerate(lines, 1):
        words = line.split()
        question = " ".join(word for word in words if not word.startswith(_LABEL))
        labels = [word.removeprefix(_LABEL) for word in words if word.startswith(_LABEL)]
        for label in labels or [""]:
            yield number, [question, label]
