"""Checks on what callers pass to an archive, which clean text just as reading a file does."""

import unicodedata
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import Any

from askroute.errors import InputError, NotFoundError
from askroute.formats import ids
from askroute.formats.cells import BadCell, as_category, as_text
from askroute.records import MAX_QUESTION_LENGTH, Category, Entry

MAX_SEARCH_LENGTH = 10_000

CategoryName = str | Sequence[str]
"""A path such as `cards/lost`, or its levels."""

Content = tuple[str, str | None, Category]


def content(entry: Entry) -> Content:
    """What no two entries of an archive have in common."""
    return entry.question, entry.answer_id, entry.category


def identified(entry: Entry) -> Entry:
    """The entry under the id that its content gives, which is the id that reading an export gives it."""
    return replace(entry, id=ids.entry_id(*content(entry)))


def free_answer_id(wanted: str, taken: Container[str]) -> str:
    """A reworded answer keeps its generated id, which its old text may later claim again."""
    while wanted in taken:
        wanted = ids.answer_id(wanted)
    return wanted


def clean_text(value: Any, name: str) -> str:
    try:
        text = as_text(value)
    except BadCell as bad:
        raise InputError(f"The {name} cannot be stored: {bad.fault.reason}. {bad.fault.fix}.") from None
    if not text:
        raise InputError(f"The {name} is empty. Give its text.")
    if name == "question" and len(text) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The question has {len(text):,} characters, over the limit of {MAX_QUESTION_LENGTH:,}. "
            "Shorten it."
        )
    return text


def clean_search(text: str | None) -> str:
    if len(text := unicodedata.normalize("NFC", text or "").strip()) > MAX_SEARCH_LENGTH:
        raise InputError(f"The text to search for is over the limit of {MAX_SEARCH_LENGTH:,} characters.")
    return text


def clean_category(value: CategoryName | None, separator: str) -> Category:
    try:
        return as_category(value, separator)
    except BadCell as bad:
        raise InputError(f"The category cannot be used: {bad.fault.reason}. {bad.fault.fix}.") from None


def id_list(value: str | Iterable[str] | None) -> list[str]:
    """One id or several, as a list."""
    return [value] if isinstance(value, str) else [str(item) for item in value or ()]


def check_found(kind: str, wanted: Iterable[str], found: Container[str | None]) -> None:
    if missing := [key for key in wanted if key not in found]:
        raise NotFoundError(
            f"There is no {kind} with the id {', '.join(map(repr, missing[:5]))}, so nothing was changed. "
            "See the ids with askroute list."
        )


def check_count(name: str, value: Any, least: int = 0) -> None:
    if not isinstance(value, int) or not least <= value < 2**62:
        raise InputError(f"{name} is {value!r}. Give a whole number, {least} or more.")
