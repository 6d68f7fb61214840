"""Writing tables in which users' text stays text, and which appear whole or not at all."""

import csv
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from askroute.errors import InputError
from askroute.formats.cells import guard_formula
from askroute.formats.sources import PathLike

Write = Callable[[Sequence[Any]], object]

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_LENGTH = 32_767


class TableWriter:
    """Writes the format that the path's suffix names. The file appears when the block ends without error.

    A cell is text, a number or None. Lists and dicts are written as JSON.
    """

    def __init__(self, path: PathLike, header: Sequence[str]) -> None:
        self._path = Path(path)
        self._header = header
        if self._path.suffix.lower() not in _WRITERS:
            raise InputError(f"{path} cannot be written. End its name with one of: {', '.join(_WRITERS)}.")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            scratch = stack.enter_context(_replacing(self._path))
            self._write = stack.enter_context(_WRITERS[self._path.suffix.lower()](scratch, self._header))
            self._stack = stack.pop_all()
        return self

    def write(self, cells: Sequence[Any]) -> None:
        self._write(cells)

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check that its folder exists, has room and may be written to."
        ) from None


def _flat(cell: Any) -> Any:
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | tuple | dict) else cell


@contextmanager
def _delimited(path: Path, header: Sequence[str], separator: str) -> Iterator[Write]:
    # Without the byte-order mark, Excel reads the file in the computer's local encoding.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)

        def write(cells: Sequence[Any]) -> None:
            writer.writerow([guard_formula(cell) if isinstance(cell, str) else _flat(cell) for cell in cells])

        write(header)
        yield write


@contextmanager
def _json_lines(path: Path, header: Sequence[str]) -> Iterator[Write]:
    names = [f"{name} ({index + 1})" if name in header[:index] else name for index, name in enumerate(header)]
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        yield lambda cells: file.write(
            json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False, default=str) + "\n"
        )


@contextmanager
def _workbook(path: Path, header: Sequence[str]) -> Iterator[Write]:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(path, {"tmpdir": folder, "nan_inf_to_errors": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 32)
        # With the text format, `=1+1` and `007` stay text even after someone edits the cell.
        as_text = book.add_format({"num_format": "@"})
        rows = iter(range(_EXCEL_ROWS))

        def write(cells: Sequence[Any], style: Any = as_text) -> None:
            if (row := next(rows, None)) is None:
                raise InputError(f"A sheet holds only {_EXCEL_ROWS:,} rows. Write .csv or .jsonl instead.")
            for column, cell in enumerate(map(_flat, cells)):
                if isinstance(cell, int | float):
                    sheet.write(row, column, cell)
                elif cell is not None and cell != "":
                    _write_text(sheet, row, column, str(cell), style)

        write(header, book.add_format({"bold": True}))
        yield write
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text.encode("utf-16-le", "replace")) > 2 * _EXCEL_CELL_LENGTH:
        raise InputError(
            f"Row {row + 1} has a cell of {len(text):,} characters, and an .xlsx cell holds only "
            f"{_EXCEL_CELL_LENGTH:,}. Write .csv or .jsonl instead."
        )
    text = text.encode("utf-8", "replace").decode("utf-8")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for its own XML, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


_WRITERS: dict[str, Callable[[Path, Sequence[str]], AbstractContextManager[Write]]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
}
