"""From whatever the user names to tables. A new format is a new module and a line in `_READERS`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from askroute.errors import InputError
from askroute.formats import azure, kendra, objects
from askroute.formats.columns import Columns
from askroute.formats.files import unreadable
from askroute.formats.table import Table
from askroute.records import Entry

PathLike = str | os.PathLike[str]
Source = PathLike | Iterable[PathLike] | Iterable[Mapping[str, Any] | Entry]
"""A file or folder, several of them, dicts, entries, or a DataFrame."""

# Each function takes (path, columns) and yields tables. Its module is imported when it is needed.
_READERS = {
    (".csv", ".tsv", ".tab"): "delimited:read",
    (".xlsx", ".xlsm", ".xls", ".ods"): "sheets:read",
    (".json",): "objects:read_json",
    (".jsonl", ".ndjson"): "objects:read_json_lines",
    (".txt", ".label", ".train", ".valid", ".test", ""): "lines:read",
    (".yml", ".yaml"): "rasa:read",
    (".md", ".markdown"): "markdown:read",
    (".zip",): "zipped:read",
}
SUFFIXES = tuple(suffix for suffixes in _READERS for suffix in suffixes if suffix)


def tables(source: Source, columns: Columns) -> Iterator[Table]:
    for table in _raw_tables(source, columns):
        yield kendra.adapt(azure.adapt(table))


def _raw_tables(source: Any, columns: Columns) -> Iterator[Table]:
    if hasattr(source, "columns"):
        yield from objects.from_frame(source)
        return
    if isinstance(source, str | os.PathLike | Mapping | Entry):
        source = [source]
    if not isinstance(source, Iterable) or isinstance(source, bytes) or hasattr(source, "read"):
        raise InputError(f"A {type(source).__name__} cannot be read. Give paths, dicts or a DataFrame.")
    items = list(source)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        yield from objects.from_items(items, "the data")
        return
    for given, path in ((item, path) for item in items for path in _files(Path(item))):
        empty = True
        for table in _read(path, columns):
            empty = False
            table.path = os.fspath(given)
            yield table
        if empty:
            raise InputError(f"{path} is empty. Add questions, with their answers or categories.")


def _files(path: Path) -> list[Path]:
    try:
        path.stat()
        if not path.is_dir():
            return [path]
        # A name that starts with ~$ is the lock that Excel puts beside an open workbook.
        visible = (inner for inner in path.iterdir() if not inner.name.startswith((".", "~$")))
        files = sorted(inner for inner in visible if inner.suffix.lower() in SUFFIXES)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise unreadable(path, error) from None
    if not files:
        raise InputError(f"{path} is a folder with no file to read. Name a file such as faq.csv.")
    return files


def _read(path: Path, columns: Columns) -> Iterator[Table]:
    for suffixes, reader in _READERS.items():
        if path.suffix.lower() in suffixes:
            module, function = reader.split(":")
            return getattr(import_module(f"{__package__}.{module}"), function)(path, columns)
    raise InputError(f"{path}: {path.suffix} files cannot be read. Save it as one of: {', '.join(SUFFIXES)}.")
