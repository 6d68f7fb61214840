"""Workbooks: Excel's and OpenDocument's. Each visible sheet that has a question column is a table."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from askroute.formats import sheet_layout
from askroute.formats.cells import spelled
from askroute.formats.columns import HEADER_SEARCH_ROWS, Columns, numbered_header, rows_above
from askroute.formats.files import damaged, unreadable
from askroute.formats.table import Fault, Table, filled, left_out

Rows = list[tuple[int, list[str]]]


def read(path: Path, columns: Columns) -> Iterator[Table]:
    unread = []
    unknown_header = None
    found = False
    for sheet, visible, rows in _sheets(path):
        name = f"{path}, sheet {sheet}"
        if table := visible and _table(name, rows, columns):
            found = True
            yield table
            continue
        why = "has no question column" if visible else "is hidden"
        fault = Fault(f"the sheet {why}, so its {len(rows):,} rows were not read")
        unread.append(left_out(name, (rows[0][0], fault), "row"))
        if visible and unknown_header is None:
            unknown_header = max((cells for _, cells in rows[:HEADER_SEARCH_ROWS]), key=filled)
    if unknown_header and not found:
        raise columns.no_question(str(path), unknown_header, maybe_data=True)
    yield from unread


def _table(name: str, rows: Rows, columns: Columns) -> Table | None:
    if columns.options.no_header:
        return Table(name, numbered_header(len(rows[0][1])), rows, "row")
    written = list(islice((index for index, row in enumerate(rows) if filled(row[1])), HEADER_SEARCH_ROWS))
    found = columns.find_header([rows[index][1] for index in written])
    if found is None:
        return None
    start = written[found]
    header = rows[start][1]
    return Table(name, header, chain(rows_above(header, rows[:start]), rows[start + 1 :]), "row")


def _sheets(path: Path) -> Iterator[tuple[str, bool, Rows]]:
    """The name of each sheet that holds anything, whether it is visible, and its numbered rows."""
    suffix = path.suffix.lower()
    # The old binary format is too small to need a limit.
    if suffix not in (".ods", ".xls"):
        sheet_layout.check_excel(path)
    merges = sheet_layout.open_document_merges(path) if suffix == ".ods" else None
    try:
        with closing(CalamineWorkbook.from_path(path)) as book:
            for about in book.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=merges is None)
                cells = [list(map(_shown, row)) for row in sheet.to_python(preserve_errors=True)]
                if sheet.start and any(map(filled, cells)):
                    ranges = sheet.merged_cell_ranges if merges is None else merges[about.name]
                    _fill_down(cells, ranges or [], sheet.start)
                    rows = list(enumerate(cells, sheet.start[0] + 1))
                    yield about.name, about.visible == SheetVisibleEnum.Visible, rows
    except CalamineError as error:
        raise damaged(path, error) from None
    except OSError as error:
        raise unreadable(path, error) from None


def _shown(cell: Any) -> str:
    """The text that saving the sheet as CSV would give."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else spelled(cell)


def _fill_down(cells: list[list[str]], ranges: list[sheet_layout.Range], start: tuple[int, int]) -> None:
    """A cell that is merged over several rows belongs to each of them."""
    for (top, left), (bottom, _) in ranges:
        row, column = top - start[0], left - start[1]
        if 0 <= row < len(cells) and 0 <= column < len(cells[row]):
            for below in cells[row + 1 : bottom - start[0] + 1]:
                below[column] = cells[row][column]
