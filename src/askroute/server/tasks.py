"""The heavy work of a server, run in a child process by `jobs`: an order in and an outcome out, as JSON."""

import json
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from askroute import errors
from askroute.archive import Archive
from askroute.formats import ColumnError, SkippedRow, read_entries, read_tickets, write_entries
from askroute.formats.columns import Columns
from askroute.formats.sources import tables
from askroute.records import Entry
from askroute.server.disclosure import describe_crash
from askroute.server.views import change_view, entry_views
from askroute.text.display import excerpt
from askroute.text.markup import plain_text

LISTED = 200
"""The most findings, mistakes or skipped rows in one list."""

_SAMPLE_ROWS = 5
_WEAKEST = 10


def refit(archive: Archive) -> bool:
    archive.refit()
    return True


def purge(archive: Archive, **what: Any) -> dict[str, Any]:
    return change_view(archive, archive.remove(**what, purge=True))


def export(archive: Archive, path: str, propose_categories: bool) -> None:
    if not propose_categories:
        archive.export(path)
        return
    from askroute.evaluation import audit

    entries = archive.entries()
    proposed = audit(archive.model, entries).with_proposals(entries)
    write_entries(proposed, path, archive.settings.category_separator)


def import_file(archive: Archive, path: str, history: bool, **reading: Any) -> dict[str, Any]:
    """Whether and when entries cause a refit is the server's choice."""
    change = archive.add(history=path, **reading) if history else archive.add(path, refit=False, **reading)
    counts = {name: getattr(change, name) for name in ("added", "updated", "unchanged", "tickets")}
    return counts | _skipped(change.reading.skipped if change.reading else change.skipped_tickets)


def preview_file(archive: Archive, path: str, history: bool, **reading: Any) -> dict[str, Any]:
    """What an import would read. A file that it would refuse gives a `problem`, and perhaps a `header`."""
    options = archive.read_options(**reading)
    preview: dict[str, Any] = {"header": [], "columns": {}, "problem": None}
    try:
        for table in tables(path, Columns(options)):
            preview["header"] = [] if table.fixed else list(table.header)
            break
        if history:
            tickets = read_tickets(path, options)
            entries = [Entry(t.id, t.question, answer=t.reply, category=t.category) for t in tickets]
            preview |= _skipped(tickets.skipped)
        else:
            read = read_entries(path, options, known_answers=archive.answers())
            entries = read.entries
            preview |= {"columns": read.columns, "duplicates": read.duplicates, **_skipped(read.skipped)}
    except ColumnError as error:
        return preview | {"header": error.columns, "problem": str(error)}
    except errors.InputError as error:
        return preview | {"problem": str(error)}
    return preview | {"found": len(entries), "sample": entry_views(archive, entries[:_SAMPLE_ROWS])}


def _skipped(rows: Sequence[SkippedRow]) -> dict[str, Any]:
    return {"skipped": len(rows), "skipped_rows": [asdict(row) for row in rows[:LISTED]]}


def quality(archive: Archive, path: str | None = None) -> dict[str, Any]:
    """On the test file at `path`, or else by cross-validation."""
    from askroute.evaluation import cross_validate, evaluate

    if path:
        evaluation = evaluate(archive.model, archive.labelled(path))
    else:
        entries, tickets = archive.entries(), archive.tickets()
        evaluation = cross_validate(entries, archive.settings, previous=archive.model, tickets=tickets)
    report = evaluation.to_dict()
    mistakes = report["mistakes"][:LISTED]
    labelled = [outcome for outcome in evaluation.outcomes if outcome.labelled.category]
    asked = Counter(outcome.labelled.category for outcome in labelled)
    right = Counter(outcome.labelled.category for outcome in labelled if outcome.right)
    weakest = [
        {
            "category": archive.settings.category_separator.join(category),
            "questions": asked[category],
            "accuracy": right[category] / asked[category],
        }
        for category in sorted(asked, key=lambda category: right[category] / asked[category])[:_WEAKEST]
    ]
    named = [label for mistake in mistakes for label in (mistake["found"], *mistake["expected"])]
    return report | {"mistakes": mistakes, "weakest": weakest, "answer_texts": _texts(archive, named)}


def audit(archive: Archive) -> dict[str, Any]:
    from askroute import evaluation

    findings = evaluation.audit(archive.model, archive.entries()).to_dict()
    listed = {kind: found[:LISTED] for kind, found in findings.items()}
    named = [
        label
        for found in listed.values()
        for finding in found
        for label in (
            *map(finding.get, ("label", "suggested", "first", "second")),
            *finding.get("labels", ()),
        )
    ]
    totals = {kind: len(found) for kind, found in findings.items()}
    return {**listed, "totals": totals, "answer_texts": _texts(archive, named)}


def _texts(archive: Archive, labels: Iterable[str | None]) -> dict[str, str]:
    """The start of each label that is an answer: a generated id tells a reader nothing."""
    answers = archive.answers()
    return {label: excerpt(plain_text(answers[label] or label), 160) for label in labels if label in answers}


_TASKS: dict[str, Callable[..., Any]] = {
    task.__name__: task
    for task in (refit, Archive.refit_if_needed, purge, export, import_file, preview_file, quality, audit)
}


def _outcome(task: str, location: str, arguments: dict[str, Any]) -> str:
    try:
        with Archive.open(location) as archive:
            outcome = {"result": _TASKS[task](archive, **arguments)}
    except errors.AskrouteError as error:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        outcome = {"error": kind.__name__, "message": str(error)}
    except Exception as error:
        outcome = {"error": "AskrouteError", "message": describe_crash(error)}
    text = json.dumps(outcome)
    if path := arguments.get("path"):  # The caller knows the file by its name, not by where it was kept.
        text = text.replace(json.dumps(f"{Path(path).parent}{os.sep}")[1:-1], "")
    return text


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches us too, but the server decides when we end.
    if hasattr(os, "nice"):
        os.nice(5)
    with redirect_stdout(sys.stderr):
        report = _outcome(*json.load(sys.stdin))
    sys.stdout.write(report)
