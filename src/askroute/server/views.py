"""Stored values as the HTTP API shows them to an admin."""

from collections.abc import Iterable
from typing import Any

from askroute.archive import Archive, Change
from askroute.records import Entry
from askroute.text.markup import plain_text


def entry_views(archive: Archive, entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """For each entry, the body of `schemas.Entry`."""
    separator = archive.settings.category_separator
    return [
        {
            "id": entry.id,
            "question": entry.question,
            "answer_id": entry.answer_id,
            "answer": entry.answer,
            "answer_text": entry.answer and plain_text(entry.answer, links=True),
            "category": separator.join(entry.category) or None,
            "metadata": dict(entry.metadata),
        }
        for entry in entries
    ]


def change_view(archive: Archive, change: Change) -> dict[str, Any]:
    """The body of `schemas.Change`."""
    return change.to_dict() | {"entries": entry_views(archive, change.entries)}
