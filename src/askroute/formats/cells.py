"""One cell's value as text, a category or metadata. A value that cannot be used raises `BadCell`."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from askroute.formats.limits import MAX_CELL_LENGTH, MAX_NESTING
from askroute.formats.table import Fault
from askroute.records import Category

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_PAIR = re.compile(r"([^:|\n]+):(?!//)([^|\n]*)")


class BadCell(Exception):
    def __init__(self, reason: str, fix: str) -> None:
        self.fault = Fault(reason, fix)


def as_text(value: Any) -> str:
    """Composed (NFC), with `\\n` for line ends and no space around it. Empty for a missing value."""
    text = value if type(value) is str else spelled(value)
    if len(text) > MAX_CELL_LENGTH or not text.isprintable():
        text = _storable(text).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text).strip()


def spelled(value: Any) -> str:
    """A single value as a spreadsheet would show it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes | list | tuple | set | Mapping):
        raise BadCell(f"a value is a {type(value).__name__}, where text belongs", "Give it as text")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def as_category(value: Any, separator: str) -> Category:
    """The levels of a path, or of a list."""
    levels = value if isinstance(value, list | tuple) else as_text(value).split(separator)
    return tuple(" ".join(words) for level in levels if (words := as_text(level).split()))


def as_json(value: Any, depth: int = 0) -> Any:
    """A copy that JSON can hold."""
    if depth > MAX_NESTING:
        raise BadCell(f"a value is nested deeper than the limit of {MAX_NESTING} levels", "Flatten it")
    if isinstance(value, Mapping):
        return {_storable(str(key)): as_json(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(inner, depth + 1) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return _storable(spelled(value))


def as_metadata(value: Any) -> dict[str, Any]:
    """The cell of a `metadata` column: an object, its JSON, or `key:value|key:value`."""
    if isinstance(value, Mapping | list):
        return as_json(value if isinstance(value, Mapping) else {"metadata": value})
    text = as_text(value)
    if text.startswith("{"):
        try:
            return as_json(json.loads(text))
        except (ValueError, RecursionError):
            raise BadCell("its metadata starts with { but is not a JSON object", "Correct the JSON") from None
    found: dict[str, Any] = {}
    for part in filter(None, text.split("|")):
        if not (pair := _PAIR.fullmatch(part)):
            return {"metadata": text}
        found[pair[1].strip()] = pair[2].strip()
    return found


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, and before text that looks so guarded."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _storable(text: str) -> str:
    if len(text) > MAX_CELL_LENGTH:
        reason = f"a cell has {len(text):,} characters, over the limit of {MAX_CELL_LENGTH:,}"
        raise BadCell(reason, "Shorten it")
    if found := _UNSTORABLE.search(text):
        raise BadCell(
            f"a cell holds U+{ord(found[0]):04X}, which is not text",
            "Remove it, or name the file's encoding with --encoding",
        )
    return text
