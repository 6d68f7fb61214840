"""Entries and their answers, and the log of which ones have changed since the build."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from askroute.records import Category, Entry
from askroute.store.sql import Row, Sql, to_json

_SELECT = """SELECT e.id, e.question, e.answer_id, a.answer, e.category, e.metadata, e.place
    FROM entries e LEFT JOIN answers a ON a.id = e.answer_id"""

category_json = lru_cache(maxsize=4096)(to_json)


@lru_cache(maxsize=4096)
def read_category(stored: str) -> Category:
    return tuple(json.loads(stored))


def answer_texts(entries: Iterable[Entry]) -> dict[str, str | None]:
    return {entry.answer_id: entry.answer for entry in entries if entry.answer_id is not None}


def _entries(rows: Iterable[Row]) -> Iterator[Entry]:
    shared: dict[str | None, str | None] = {}  # one copy of an answer for all its questions
    for key, question, answer_id, answer, category, metadata, _ in rows:
        answer = shared.setdefault(answer_id, answer)
        details = {} if metadata == "{}" else json.loads(metadata)
        yield Entry(key, question, answer_id, answer, read_category(category), details)


def _row(place: int, entry: Entry) -> Row:
    metadata = to_json(dict(entry.metadata)) if entry.metadata else "{}"
    return place, entry.id, entry.question, entry.answer_id, category_json(entry.category), metadata


class Filter(NamedTuple):
    text: str = ""
    category: Category = ()
    answer_id: str | None = None

    def condition(self, sql: Sql) -> tuple[str, list[str]]:
        conditions, values = ["1 = 1"], []
        if self.text:
            lower = sql.lower_for(self.text)
            like = f"LIKE {lower}(?) ESCAPE '!'"
            answers = f"SELECT id FROM answers WHERE {lower}(coalesce(answer, id)) {like}"
            conditions.append(f"({lower}(e.question) {like} OR e.answer_id IN ({answers}))")
            values += ["%" + re.sub("[!%_]", r"!\g<0>", self.text) + "%"] * 2
        if self.category:
            # Without its closing bracket, a path's JSON begins that of every path below it.
            conditions.append("substr(e.category, 1, length(?)) = ?")
            values += [category_json(self.category)[:-1]] * 2
        if self.answer_id is not None:
            conditions.append("e.answer_id = ?")
            values.append(self.answer_id)
        return " AND ".join(conditions), values


_ALL = Filter()


class Entries:
    """The log holds ids and no text: one row an entry, with the revision that last touched it."""

    def __init__(self, sql: Sql, advance: Callable[[], int]) -> None:
        self._sql = sql
        self._advance = advance

    def scan(self, wanted: Filter = _ALL, limit: int | None = None, offset: int = 0) -> Iterator[Entry]:
        """Entries in the order that they arrived."""
        condition, values = wanted.condition(self._sql)
        query = f"{_SELECT} WHERE {condition} ORDER BY e.place LIMIT ? OFFSET ?"
        page = 2**62 if limit is None else limit, offset
        return _entries(self._sql.scan(query, *values, *page))

    def count(self, wanted: Filter = _ALL) -> int:
        condition, values = wanted.condition(self._sql)
        return self._sql.value(f"SELECT count(*) FROM entries e WHERE {condition}", *values)

    def with_ids(self, ids: Iterable[str]) -> list[Entry]:
        return self._among("e.id", ids)

    def of_answers(self, answer_ids: Iterable[str]) -> list[Entry]:
        return self._among("e.answer_id", answer_ids)

    def _among(self, column: str, keys: Iterable[str]) -> list[Entry]:
        rows = self._sql.run_among(f"{_SELECT} WHERE {column} IN (...)", keys)
        return list(_entries(sorted(rows, key=lambda row: row[-1])))

    def answers(self, ids: Iterable[str] | None = None) -> dict[str, str | None]:
        """The text of every answer, or of those of `ids` that exist."""
        query = "SELECT id, answer FROM answers"
        rows = self._sql.run(query) if ids is None else self._sql.run_among(f"{query} WHERE id IN (...)", ids)
        return {row[0]: row[1] for row in rows}

    def count_answers(self) -> int:
        return self._sql.value("SELECT count(*) FROM answers")

    def categories(self) -> dict[Category, int]:
        rows = self._sql.run(
            "SELECT category, count(*) FROM entries WHERE category <> '[]' GROUP BY category"
        )
        return dict(sorted((read_category(category), count) for category, count in rows))

    def replace_all(self, entries: Sequence[Entry]) -> None:
        """Start afresh, with an empty log."""
        for table in ("entries", "answers", "changes"):
            self._sql.run(f"DELETE FROM {table}")
        self._sql.load("answers", answer_texts(entries).items())
        self._sql.load("entries", (_row(place, entry) for place, entry in enumerate(entries)))
        self._advance()

    def apply(
        self, put: Sequence[Entry], dropped: Collection[Entry] = (), became: Mapping[str, str] | None = None
    ) -> None:
        """Add or replace entries by id, drop others, and log both. An answer's new text holds for all of it.

        `became` maps the id of a dropped entry to that of its edited form, which takes its place.
        """
        if not put and not dropped:
            return
        sql, became = self._sql, became or {}
        touched = [*dropped, *put]
        rows = sql.run_among("SELECT id, place FROM entries WHERE id IN (...)", (e.id for e in touched))
        places = {became.get(key, key): place for key, place in rows}
        end = sql.value("SELECT coalesce(max(place), 0) + 1 FROM entries")
        sql.run_among("DELETE FROM entries WHERE id IN (...)", (row[0] for row in rows))
        sql.load("entries", (_row(places.get(entry.id, end + n), entry) for n, entry in enumerate(put)))

        texts = answer_texts(put)
        stored = self.answers(texts)
        reworded = [key for key, text in stored.items() if texts[key] != text]
        sql.run_among("DELETE FROM answers WHERE id IN (...)", reworded)
        sql.load("answers", texts.items() - stored.items())
        sql.run_among(
            """DELETE FROM answers WHERE id IN (...)
            AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.answer_id = answers.id)""",
            answer_texts(dropped),
        )
        self._log([*touched, *self.of_answers(reworded)], became, purged=False)

    def mark_purged(self, entries: Iterable[Entry]) -> None:
        self._log(entries, {}, purged=True)

    def _log(self, entries: Iterable[Entry], became: Mapping[str, str], *, purged: bool) -> None:
        revision = self._advance()
        rows = {e.id: (e.id, e.answer_id, revision, became.get(e.id), int(purged)) for e in entries}
        self._sql.run_among("DELETE FROM changes WHERE id IN (...)", rows)
        self._sql.load("changes", rows.values())

    def successors(self) -> dict[str, str]:
        """For each id that an edit has replaced since the build, the last id of that entry."""
        became = {
            row[0]: row[1] for row in self._sql.run("SELECT id, became FROM changes WHERE became <> id")
        }
        last = {}
        for first in became:
            key, seen = first, set()
            while key in became and key not in seen:
                seen.add(key)
                key = became[key]
            last[first] = key
        return last

    def changed_since(self, revision: int) -> tuple[list[Entry], list[str]]:
        """The entries put, and the ids dropped, after that revision."""
        ids = [row[0] for row in self._sql.run("SELECT id FROM changes WHERE revision > ?", revision)]
        put = self.with_ids(ids)
        return put, sorted(set(ids).difference(entry.id for entry in put))

    def count_changes(self, since: int) -> int:
        return self._sql.value("SELECT count(*) FROM changes WHERE revision > ?", since)

    def removed(self, *, purged: bool = False) -> list[Entry]:
        """The ids, with no text, of the entries dropped since the build; or only of those purged."""
        rows = self._sql.run(
            """SELECT id, answer_id FROM changes c
            WHERE purged >= ? AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.id = c.id)""",
            int(purged),
        )
        return [Entry(key, "", answer_id) for key, answer_id in rows]
