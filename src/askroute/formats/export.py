"""Entries to a table that reads back as the same entries."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from askroute.formats import kendra
from askroute.formats.cells import as_text
from askroute.formats.columns import ROLE_NAMES, key, level_of
from askroute.formats.sources import PathLike
from askroute.formats.writer import TableWriter
from askroute.records import Category, Entry

_METADATA_COLUMNS = 100
_RESERVED = {*ROLE_NAMES, "iscontextonly", ""}


def write_entries(entries: Iterable[Entry], path: PathLike, category_separator: str = "/") -> None:
    """Write CSV, TSV, xlsx or JSON Lines, by the path's suffix. The file needs no option to be read back."""
    entries = list(entries)
    levels = _level_columns({entry.category for entry in entries}, category_separator)
    names = _plain_metadata(entries)
    packed = any(name not in names for entry in entries for name in entry.metadata)

    header = ["question", "answer", "answer_id", *(levels or ["category"]), *names, *["metadata"] * packed]
    with TableWriter(path, header) as table:
        for entry in entries:
            cells: list[Any] = [entry.question, entry.answer, entry.answer_id]
            if levels:
                cells += [*entry.category, *[None] * (len(levels) - len(entry.category))]
            else:
                cells.append("/".join(entry.category) or None)
            cells += map(entry.metadata.get, names)
            if packed:
                cells.append({name: v for name, v in entry.metadata.items() if name not in names} or None)
            table.write(cells)


def _level_columns(categories: set[Category], separator: str) -> list[str]:
    """A column a level, unless one path reads the same with the usual separator and with the archive's."""
    if all(_reads_back(category, mark) for category in categories for mark in ("/", separator)):
        return []
    # A single column would be split at the separator.
    depth = max(2, *map(len, categories))
    return [f"category_{number}" for number in range(1, depth + 1)]


def _reads_back(category: Category, separator: str) -> bool:
    return not category or tuple("/".join(category).split(separator)) == category


def _plain_metadata(entries: Sequence[Entry]) -> list[str]:
    """The keys that can be columns of their own. The others share one column, as JSON."""
    counts = Counter(name for entry in entries for name in entry.metadata)
    unfit = {
        name
        for entry in entries
        for name, value in entry.metadata.items()
        if not (isinstance(value, str) and value and value == as_text(value))
    }
    fit = [name for name in counts if name not in unfit and _is_free(name)]
    commonest = set(sorted(fit, key=counts.__getitem__, reverse=True)[:_METADATA_COLUMNS])
    return [name for name in fit if name in commonest]


def _is_free(name: str) -> bool:
    """Whether a column of this name would be read back as metadata under the same name."""
    tidy = name.isprintable() and len(name) < 100 and name == " ".join(as_text(name).split())
    return (
        tidy
        and key(name) not in _RESERVED
        and level_of(key(name)) is None
        and not kendra.is_access_list(name)
    )
