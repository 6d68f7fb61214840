"""What each file held when it was last read: the base of a three-way sync."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from askroute.records import Entry
from askroute.store.entries import answer_texts
from askroute.store.sql import Sql, chunks, to_json


class Snapshot(NamedTuple):
    source: str
    origin: str
    """The first name that this file was read under. A later version may be saved under another."""
    entries: Sequence[Entry]


def _packed(entries: Sequence[Entry]) -> str:
    rows = [(e.id, e.question, e.answer_id, e.category, dict(e.metadata)) for e in entries]
    return to_json([answer_texts(entries), rows])


def _unpacked(stored: str) -> list[Entry]:
    answers, rows = json.loads(stored)
    return [
        Entry(key, question, answer_id, answers.get(answer_id), tuple(category), metadata)
        for key, question, answer_id, category, metadata in rows
    ]


class Snapshots:
    """Only ever read whole, so they are kept as a few long rows, which are quicker to write."""

    def __init__(self, sql: Sql, advance: Callable[[], int]) -> None:
        self._sql = sql
        self._advance = advance

    def all(self) -> list[Snapshot]:
        """Most recently read first."""
        found: dict[tuple[str, str], list[Entry]] = {}
        query = "SELECT source, origin, entries FROM snapshots ORDER BY revision DESC, source, part"
        for source, origin, stored in self._sql.scan(query):
            found.setdefault((source, origin), []).extend(_unpacked(stored))
        return [Snapshot(*names, entries) for names, entries in found.items()]

    def save(self, snapshot: Snapshot) -> None:
        """Of the names that one file has had, the first and this one are kept."""
        source, origin, entries = snapshot
        self._sql.run("DELETE FROM snapshots WHERE source = ?", source)
        if source != origin:
            self._sql.run("DELETE FROM snapshots WHERE origin = ? AND source <> origin", origin)
        revision = self._advance()
        parts = enumerate(chunks(entries, 5000))
        self._sql.load("snapshots", ((source, n, origin, revision, _packed(part)) for n, part in parts))

    def forget(self, unwanted: Callable[[Entry], bool]) -> None:
        for source, part, stored in self._sql.run("SELECT source, part, entries FROM snapshots"):
            kept = _packed([entry for entry in _unpacked(stored) if not unwanted(entry)])
            self._sql.run(
                "UPDATE snapshots SET entries = ? WHERE source = ? AND part = ?", kept, source, part
            )

    def clear(self) -> None:
        self._sql.run("DELETE FROM snapshots")
