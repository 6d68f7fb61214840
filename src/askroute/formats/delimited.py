"""CSV and TSV, with whatever separator the header row shows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from askroute.formats import azure
from askroute.formats.cells import unguard_formula
from askroute.formats.columns import HEADER_SEARCH_ROWS, Columns, numbered_header, rows_above
from askroute.formats.files import file_lines
from askroute.formats.limits import MAX_CELL_LENGTH
from askroute.formats.table import Fault, NumberedRow, Table, filled, left_out

_SEPARATORS = (",", "\t", ";", "|")
_ONE_COLUMN = "\0"
"""The separator of a file that has none. Its commas belong to the text."""

_MENDED_LINES = 500
_WIDTH_SAMPLE_ROWS = 20
_UNCLOSED = Fault(
    f"a quote opens here and does not close where a cell ends, within {MAX_CELL_LENGTH:,} characters",
    'Close the quote, and double any quote inside the cell ("")',
)


def read(path: Path, columns: Columns) -> Iterator[Table]:
    return parse(file_lines(path, columns.options.encoding), str(path), columns)


def parse(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Table]:
    """The table in these lines, if any of them holds text."""
    head = first_lines(lines)
    if not any(line.strip() for line in head):
        return
    if columns.options.no_header:
        yield _without_header(name, head, lines, columns)
        return
    separator, start = _find_header(name, head, columns)
    above = [(number, _split(line, separator)) for number, line in enumerate(head[:start], 1)]
    lines = chain(head[start:], lines)
    if separator == "\t" and azure.has_bare_quotes(head[start].rstrip().split("\t")):
        records: Iterator[NumberedRow] = enumerate(map(azure.split_line, lines), start + 1)
    else:
        records = _records(lines, separator, start + 1)
    number, header = next(records)
    if isinstance(header, Fault):
        yield left_out(name, (number, header))
        return
    yield Table(name, header, chain(rows_above(header, above), _fitted(records, header)))


def first_lines(lines: Iterator[str]) -> list[str]:
    """Enough lines to hold a header, however many blank ones come before it."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    return [*head, *islice(lines, HEADER_SEARCH_ROWS)]


def starts_table(line: str, columns: Columns) -> bool:
    """Whether the line is a header that names a question column and another."""
    return any(columns.score(_split(line, separator)) > 1 for separator in _SEPARATORS)


def _find_header(name: str, head: Sequence[str], columns: Columns) -> tuple[str, int]:
    best = None
    for separator in _SEPARATORS:
        rows = [_split(line, separator) for line in head]
        if (index := columns.find_header(rows)) is not None:
            rank = (columns.score(rows[index]), -index, len(rows[index]))
            if best is None or rank > best[0]:
                best = (rank, separator if len(rows[index]) > 1 else _ONE_COLUMN, index)
    if best is None:
        separator, width = _usual_shape(head)
        rows = [_split(line, separator) for line in head if line.strip()]
        first = next((row for row in rows if len(row) == width), rows[0])
        raise columns.no_question(name, first, maybe_data=True)
    return best[1:]


def _usual_shape(head: Sequence[str]) -> tuple[str, int]:
    """The separator that splits most lines alike, and into how many cells, where no header says."""
    shapes = []
    # A tie goes to the rarer mark: prose is full of commas.
    for separator in ("\t", ";", ",", "|"):
        rows = [cells for _, cells in _records(iter(head), separator, 1) if not isinstance(cells, Fault)]
        widths = [len(cells) for cells in rows if filled(cells)]
        split = [width for width in widths if width > 1]
        if 2 * len(split) > len(widths):
            width, count = Counter(split).most_common(1)[0]
            shapes.append(((len(split) / len(widths), count), separator, width))
    return max(shapes, key=lambda shape: shape[0])[1:] if shapes else (_ONE_COLUMN, 1)


def _without_header(name: str, head: list[str], lines: Iterator[str], columns: Columns) -> Table:
    separator, width = _usual_shape(head)
    records = _records(chain(head, lines), separator, 1)
    link = re.compile(rf'{re.escape(separator)} *"?https?://')
    if width in (2, 3) and not columns.options.column and any(map(link.search, head)):
        header = ["question", "answer", "source"]
        return Table(name, header, _fitted(map(_with_source, records), header), fixed=True)
    return Table(name, numbered_header(width), _fitted(records, numbered_header(width)))


def _with_source(record: NumberedRow) -> NumberedRow:
    """Kendra's basic CSV gives some rows a third cell, the address of their source."""
    number, cells = record
    if isinstance(cells, Fault) or len(cells) not in (2, 3):
        return record
    if len(cells) == 3 and cells[2].strip() and "://" not in cells[2]:
        return number, _ragged(3, 2)
    return number, [*cells, ""][:3]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _records(lines: Iterator[str], separator: str, number: int) -> Iterator[NumberedRow]:
    """Each record with the number of its first line. After a broken one, reading resumes on the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH + 1))
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 or "'" in taken[0]:
                    cells = [unguard_formula(cell) for cell in cells]
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            deque(islice(feed(), _MENDED_LINES), maxlen=0)
            mended, length = _mend("".join(taken), separator)
            yield number, mended
            number += length
            put_back.extendleft(reversed(taken[length:]))
            taken.clear()


def _mend(text: str, separator: str) -> tuple[list[str] | Fault, int]:
    """Read one record whose inner quotes were not doubled, as in `"<a href="x">"`, and count its lines.

    Such quotes count only in pairs on one line, so an unclosed quote cannot swallow the rows after it.
    """
    mark = re.escape(separator)
    end = rf"(?={mark}|\n|\Z)"
    cell = re.compile(
        rf' *+(?:"(?P<proper>(?:[^"]++|"")*+)" *+{end}'
        rf'|"(?P<loose>(?:[^"]++|(?<=[ =(>\["])"(?!{mark})[^"\n]*+")*+)" *+{end}'
        rf'|(?P<bare>(?:"[^"\n{mark}]*+"|(?!"))[^\n{mark}]*+))'
    )
    cells, position = [], 0
    while found := cell.match(text, position):
        cells.append(found[0].strip() if found["bare"] else _unquoted(found))
        position = found.end() + 1
        if text[found.end() : position] != separator:
            return cells, text.count("\n", 0, found.end()) + 1
    return _UNCLOSED, 1


def _unquoted(found: re.Match[str]) -> str:
    return found["loose"] or (found["proper"] or "").replace('""', '"')


def _fitted(records: Iterable[NumberedRow], header: Sequence[str]) -> Iterator[NumberedRow]:
    """Rows of the header's width, and a fault for each of another."""
    width = len(header)
    named = max((number for number, name in enumerate(header, 1) if name.strip()), default=0)
    records = iter(records)
    sample = list(islice(records, _WIDTH_SAMPLE_ROWS))
    # Empty cells past the header are padding if every row has them. In one row they may be a stray comma.
    widths = [len(cells) for _, cells in sample if not isinstance(cells, Fault) and filled(cells)]
    widest = max(width, min(widths, default=0))
    for record in chain(sample, records):
        number, cells = record
        if isinstance(cells, Fault) or len(cells) == width:
            yield record
        elif not filled(cells) or (named <= len(cells) <= widest and not filled(cells[width:])):
            yield number, (cells + [""] * width)[:width]
        else:
            yield number, _ragged(len(cells), width)


def _ragged(found: int, width: int) -> Fault:
    reason = f"the row has {found} cell{'s' * (found != 1)} under {width} column{'s' * (width != 1)}"
    if found > width:
        return Fault(reason, "Put quotes around any cell that holds the separator")
    return Fault(
        reason, "Add the missing separators, or put quotes around a cell that runs over several lines"
    )
