"""Rows that name their own columns: JSON, JSON Lines, dicts and DataFrames."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from askroute.errors import InputError
from askroute.formats import kendra
from askroute.formats.columns import ROLE_NAMES, Columns, key
from askroute.formats.files import file_lines, file_text
from askroute.formats.limits import MAX_COLUMNS, MAX_NESTING
from askroute.formats.table import Fault, NumberedRow, Table
from askroute.records import Entry

_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"


def read_json(path: Path, columns: Columns) -> Iterator[Table]:
    text = file_text(path, columns.options.encoding)
    if not text.strip():
        return
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text.lstrip().startswith("{"):
            yield from read_json_lines(path, columns)
            return
        raise InputError(
            f"{path}, line {error.lineno}: this is not JSON ({error.msg}). Correct it."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}. Give a flat list of objects.") from None
    except ValueError:
        raise InputError(f"{path} holds a number with thousands of digits. Put quotes around it.") from None
    yield from from_document(document, str(path), columns)


def from_document(document: Any, name: str, columns: Columns) -> Iterator[Table]:
    """A list of objects, an object around one such list, or a single row."""
    if isinstance(document, dict) and isinstance(document.get(kendra.DOCUMENTS), list):
        document = [kendra.flatten(item) for item in document[kendra.DOCUMENTS]]
    elif isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        document = lists[0] if len(lists) == 1 and not columns.score(list(document)) else [document]
    if not isinstance(document, list):
        raise InputError(f'{name} holds a single value. Give a list such as [{{"question": "...", ...}}].')
    return from_items(document, name)


def read_json_lines(path: Path, columns: Columns) -> Iterator[Table]:
    start = next(filter(str.strip, file_lines(path, columns.options.encoding)), "")
    if start.strip() == "[" or start.lstrip().startswith("[{"):
        return read_json(path, columns)

    def items() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(file_lines(path, columns.options.encoding), 1):
            if line.strip():
                yield number, _parsed(line)

    return _table(items, str(path), "line")


def from_items(items: Sequence[Any], name: str) -> Iterator[Table]:
    rows = [_as_dict(item) if isinstance(item, Entry) else item for item in items]
    return _table(lambda: enumerate(rows, 1), name, "item")


def from_frame(frame: Any) -> Iterator[Table]:
    """A pandas DataFrame, or a polars one."""
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    plain = ([cell.tolist() if hasattr(cell, "tolist") else cell for cell in row] for row in rows)
    yield Table("the DataFrame", [str(name) for name in frame.columns], enumerate(plain, 1), unit="row")


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except RecursionError:
        return Fault(_TOO_DEEP, "Flatten it")
    except ValueError as error:
        detail = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
        return Fault(f"this is not JSON ({detail})", "Write one whole object a line")


def _as_dict(entry: Entry) -> dict[str, Any]:
    return {
        name: getattr(entry, name) for name in ("question", "answer", "answer_id", "category", "metadata")
    }


def _table(items: Callable[[], Iterable[tuple[int, Any]]], name: str, unit: str) -> Iterator[Table]:
    """The items are gone through twice, first for the header, so that a file is never held in memory."""
    keys: dict[Any, Any] = {}
    count = 0
    for _, item in items():
        count += 1
        if isinstance(item, Mapping) and len(keys) <= MAX_COLUMNS:
            keys.update(item)

    # Where one item says "Question" and another "question", they mean one column.
    spellings: dict[str, Any] = {}
    respelled = {k: spellings.setdefault(key(str(k)), k) for k in keys if key(str(k)) in ROLE_NAMES}
    respelled = {given: first for given, first in respelled.items() if given != first}
    header = [given for given in keys if given not in respelled]

    def rows() -> Iterator[NumberedRow]:
        for number, item in items():
            if isinstance(item, Mapping):
                if respelled:
                    item = {respelled.get(given, given): v for given, v in item.items() if v is not None}
                yield number, list(map(item.get, header))
            elif isinstance(item, Fault):
                yield number, item
            else:
                example = 'Give each row as {"question": "...", "answer": "..."}'
                yield number, Fault(f"it is a {type(item).__name__}, not an object", example)

    if count:
        yield Table(name, list(map(str, header)) or ["question"], rows(), unit, fixed=not keys)
