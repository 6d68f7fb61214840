"""What is special in the tables of Azure custom question answering and QnA Maker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from askroute.formats.cells import spelled
from askroute.formats.columns import key
from askroute.formats.table import Fault, NumberedRow, Table

_HEADER = (
    "Question",
    "Answer",
    "Source",
    "Metadata",
    "SuggestedQuestions",
    "IsContextOnly",
    "Prompts",
    "QnaId",
)
# The `\n` of C:\new is no newline.
_PATH_OR_NEWLINE = re.compile(r"(\b[A-Z]:(?:\\(?!n[A-Z0-9\\*-])[\w-]+)+)|\\n")
_SAVED_BY_SPREADSHEET = re.compile(r'"(?=.*(?:,|""))((?:[^"]|"")*+)"')


def has_bare_quotes(header: Sequence[str]) -> bool:
    """Whether a TSV's first line is that of an export, which quotes nothing."""
    return len(header) > 3 and _is_export(header) and not header[0].startswith('"')


def split_line(line: str) -> list[str]:
    cells = line.rstrip("\n").split("\t")
    quoted = map(_SAVED_BY_SPREADSHEET.fullmatch, cells)
    return [found[1].replace('""', '"') if found else cell for cell, found in zip(cells, quoted, strict=True)]


def adapt(table: Table) -> Table:
    """Restore an export's newlines and leave out its context-only answers. Other tables pass unchanged."""
    return replace(table, rows=_rows(table)) if _is_export(table.header) else table


def _is_export(header: Sequence[str]) -> bool:
    leading_part = len(header) > 1 and tuple(header) == _HEADER[: len(header)]
    return leading_part or not {"qnaid", "iscontextonly"}.isdisjoint(map(key, header))


def _rows(table: Table) -> Iterator[NumberedRow]:
    keys = [key(name) for name in table.header]
    for number, cells in table.rows:
        if isinstance(cells, Fault):
            yield number, cells
        elif (
            "iscontextonly" in keys and spelled(cells[keys.index("iscontextonly")]).strip().lower() == "true"
        ):
            yield number, Fault("its answer is context-only, and makes no sense for a stand-alone question")
        else:
            yield number, [_restored(name, cell) for name, cell in zip(keys, cells, strict=True)]


def _restored(column: str, cell: object) -> object:
    if column == "answer" and isinstance(cell, str):
        return _PATH_OR_NEWLINE.sub(lambda found: found[1] or "\n", cell)
    empty_list = column in ("suggestedquestions", "prompts") and cell == "[]"
    return "" if empty_list or column == "iscontextonly" else cell
