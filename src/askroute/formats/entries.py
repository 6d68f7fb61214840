"""Rows to entries: answers get ids, repeats merge, and every row is accounted for."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from askroute.errors import InputError
from askroute.formats import ids
from askroute.formats.columns import key, missing_column
from askroute.formats.options import ReadOptions
from askroute.formats.rows import Row, RowReader
from askroute.formats.sources import Source
from askroute.formats.table import Fault, SkippedRow, filled
from askroute.formats.ticket_dump import refuse_ticket_dump
from askroute.records import Entry

_MERGED_VALUES = 100
"""Repeats of a row that disagree more often than this differ in something like a time stamp."""

Answers = dict[tuple[str, str], tuple[str | None, str | None]]
"""From an answer's id and text as a row gives them, to the same as they are stored."""


@dataclass(frozen=True)
class Reading:
    """`rows` is the sum of the entries, the duplicates and the skipped rows. Blank rows are not counted."""

    entries: list[Entry]
    rows: int
    duplicates: int
    skipped: list[SkippedRow]
    columns: dict[str, str | list[str]]
    files: dict[str, list[str]]
    """The ids of the entries in each file or folder, by its path as given."""


def read_entries(
    source: Source, options: ReadOptions | None = None, known_answers: Mapping[str, str | None] | None = None
) -> Reading:
    """Read a source whole, or fail without a result.

    `known_answers` gives the text of an archive's answers by id. A row joins one of them by its id or by its
    text, and may not give it another text.
    """
    reader = RowReader(options or ReadOptions())
    rows, texts = _agreeing_rows(reader, source, known_answers or {})
    reader.finish()
    _check_usable(reader, rows)
    if not reader.options.allow_personal_details:
        refuse_ticket_dump(rows)
    entries, files = _merged(rows, _answers(rows, texts, known_answers or {}))
    return Reading(
        entries=entries,
        rows=len(rows) + len(reader.skipped),
        duplicates=len(rows) - len(entries),
        skipped=reader.skipped,
        columns=reader.columns.used,
        files=files,
    )


def _agreeing_rows(
    reader: RowReader, source: Source, known: Mapping[str, str | None]
) -> tuple[list[Row], dict[str, str]]:
    """The rows that give no answer id a second text, and the text of each id."""
    rows = []
    first: dict[str, Row] = {}
    for row in reader.questions(source):
        if row.answer_id and row.answer:
            earlier = first.get(row.answer_id)
            if earlier is None and (known.get(row.answer_id) or row.answer) != row.answer:
                reason = f"answer_id {row.answer_id!r} has another text in the archive"
                fix = "Give this answer another id, or change the stored one with `askroute edit` or `sync`"
                reader.leave_out(row.table, row.line, Fault(reason, fix))
                continue
            if earlier is None:
                first[row.answer_id] = row
            elif earlier.answer != row.answer:
                reader.leave_out(row.table, row.line, _second_text(row, earlier))
                continue
        rows.append(row)
    texts = {name: text for table in reader.tables for name, text in table.answers.items()}
    return rows, texts | {name: row.answer for name, row in first.items()}


def _second_text(row: Row, earlier: Row) -> Fault:
    file = "" if earlier.table is row.table else f" of {earlier.table.name}"
    return Fault(
        f"answer_id {row.answer_id!r} has another text on {earlier.table.unit} {earlier.line}{file}",
        "Make the texts the same, or give each its own id",
    )


def _check_usable(reader: RowReader, rows: Sequence[Row]) -> None:
    if not reader.tables:
        return
    table = reader.tables[0]
    if not rows:
        why = f"Every row was left out; the first is {reader.skipped[0]}." if reader.skipped else "Add some."
        raise InputError(f"{table.name} has no questions. {why}")
    labelled = not {"answer", "answer_id", "category"}.isdisjoint(reader.columns.used)
    if table.unit != "item" and filled(table.header) > 1 and not labelled and not table.fixed:
        raise missing_column(table.name, table.header, "answer or category", "answer")


def _answers(rows: Sequence[Row], texts: Mapping[str, str], known: Mapping[str, str | None]) -> Answers:
    """The result does not depend on the order of the rows."""
    answers: Answers = {}
    by_text = None
    for name, text in dict.fromkeys((row.answer_id, row.answer) for row in rows):
        found = name
        if text and not name:
            if by_text is None:
                by_text = {v: k for given in (known, texts) for k, v in sorted(given.items(), reverse=True)}
            found = by_text.get(text) or ids.answer_id(text)
        # A generated id outlives an edit to its text, so the stored text wins over the row's.
        answers[name, text] = (found or None, known.get(found) or texts.get(found) or text or None)
    return answers


def _merged(rows: Sequence[Row], answers: Answers) -> tuple[list[Entry], dict[str, list[str]]]:
    entries: dict[str, Entry] = {}
    files: dict[str | None, list[str]] = defaultdict(list)
    repeats: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for row in rows:
        answer_id, answer = answers[row.answer_id, row.answer]
        name = ids.entry_id(row.question, answer_id, row.category)
        files[row.table.path].append(name)
        if (held := entries.get(name)) is None:
            entries[name] = Entry(name, row.question, answer_id, answer, row.category, row.metadata)
        elif row.metadata != held.metadata:
            repeats[name].append(row.metadata)
    for name, others in repeats.items():
        entries[name] = replace(entries[name], metadata=_combined([entries[name].metadata, *others]))
    return list(entries.values()), {path: list(dict.fromkeys(names)) for path, names in files.items() if path}


def _combined(versions: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Where repeats of a row disagree, a list of their values. A row number stays that of the first."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for metadata in versions:
        for name, value in metadata.items():
            values[name][json.dumps(value)] = value
    found = {name: list(distinct.values())[:_MERGED_VALUES] for name, distinct in values.items()}
    return {name: each[0] if len(each) == 1 or key(name) == "id" else each for name, each in found.items()}
