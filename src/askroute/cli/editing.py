"""`askroute add`, `edit`, `remove` and `sync`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import askroute
from askroute.cli import options
from askroute.cli.listing import show_entries
from askroute.cli.output import command_line, print_json, say, say_reading, say_skipped
from askroute.text.display import counted, excerpt

if TYPE_CHECKING:
    from askroute.archive import Change, SyncResult

_SHOWN = 20
_refit_option = click.option(
    "--refit/--no-refit", default=True, help="After a large change, run a refit that is due, or not."
)


def _advise_refit(archive: "askroute.Archive") -> None:
    if archive.needs_refit():
        say(f"The edits are live. For the best accuracy, run: {command_line('refit', archive.location)}")


def _report(archive: "askroute.Archive", change: "Change", as_json: bool, *, erasing: bool = False) -> None:
    say_reading(change.reading)
    say_skipped(change.skipped_tickets)
    if as_json:
        print_json(change.to_dict())
        return
    counts = {
        "added": change.added,
        "updated": change.updated,
        "removed": change.removed,
        "already stored": change.unchanged,
    }
    parts = [f"{counted(count, 'entry', 'entries')} {verb}" for verb, count in counts.items() if count]
    if change.tickets:
        parts.append(f"{counted(change.tickets, 'past ticket')} {'erased' if erasing else 'added'}")
    outcome = ", ".join(parts) + "." if parts else "No entry changed."
    if 0 < len(change.entries) <= _SHOWN:
        show_entries(outcome, change.entries, archive.settings.category_separator)
    else:
        click.echo(outcome)
    _advise_refit(archive)


@click.command("add")
@options.archive_argument
@click.argument("files", metavar="[FILE]...", nargs=-1, type=options.PATH)
@click.option("--question", metavar="TEXT", help="Add this one question instead of a file.")
@click.option("--answer", metavar="TEXT", help="Its answer.")
@click.option("--answer-id", metavar="ID", help="Its answer's id, new or stored.")
@click.option("--category", metavar="PATH", help="Its category.")
@options.history_option
@_refit_option
@options.json_option
@options.reading_options
@options.import_options
def add(
    location: str,
    files: tuple[Path, ...],
    history: tuple[Path, ...],
    as_json: bool,
    reading: dict[str, Any],
    **given: Any,
) -> None:
    """Add entries, or past tickets. They count from the next reply on.

    \b
    Examples:
      askroute add faq.askroute new.csv
      askroute add faq.askroute --question "Do you gift wrap?" --answer "Yes." --category orders
      askroute add faq.askroute --question "card still not here" --answer-id card_arrival
      askroute add faq.askroute --history tickets.csv
    """
    fields = {name: given.pop(name) for name in ("question", "answer", "answer_id", "category")}
    row = {name: value for name, value in fields.items() if value is not None}
    if row and (files or "question" not in row or len(row) == 1):
        raise click.UsageError("Give a FILE, or else --question with --answer, --answer-id or --category.")
    if not (row or files or history):
        raise click.UsageError("Give a FILE, --question or --history.")
    with askroute.Archive.open(location) as archive:
        source = [row] if row else list(files) or None
        _report(archive, archive.add(source, history=history, **given, **reading), as_json)


@click.command("edit")
@options.archive_argument
@click.argument("answer_id", required=False)
@click.option("--entry", metavar="ID", help="Edit this one question. With ANSWER_ID, move it to that answer.")
@click.option("--answer", metavar="TEXT", help="The answer's new text.")
@click.option("--question", metavar="TEXT", help="With --entry: the question's new wording.")
@click.option("--category", metavar="PATH", help='The new category; "" for none.')
@options.json_option
def edit(location: str, as_json: bool, **given: Any) -> None:
    """Change an answer, or one of its questions.

    `askroute list` shows the ids.

    \b
    Examples:
      askroute edit faq.askroute card_arrival --answer "Cards arrive within a week."
      askroute edit faq.askroute card_arrival --category cards/delivery
      askroute edit faq.askroute --entry ENTRY_ID --question "Where is my card?"
      askroute edit faq.askroute card_lost --entry ENTRY_ID
    """
    if given["answer_id"] is None and given["entry"] is None:
        raise click.UsageError("Say what to edit: give an ANSWER_ID or --entry.")
    with askroute.Archive.open(location) as archive:
        _report(archive, archive.edit(**given), as_json)


@click.command("remove")
@options.archive_argument
@click.argument("answer_ids", metavar="[ANSWER_ID]...", nargs=-1)
@click.option("--entry", metavar="ID", multiple=True, help="Remove this one question. Repeatable.")
@options.where_option("Remove the entries with this metadata. Repeatable; all must hold.")
@click.option(
    "--mentioning", metavar="TEXT", help="Remove the entries that hold TEXT; with --purge, tickets too."
)
@click.option(
    "--purge", is_flag=True, help="Erase for good, from the database and every model file. It refits."
)
@options.json_option
def remove(location: str, purge: bool, as_json: bool, **chosen: Any) -> None:
    """Remove answers with all their questions, or single questions.

    \b
    Examples:
      askroute remove faq.askroute card_arrival card_lost
      askroute remove faq.askroute --where product=legacy
      askroute remove faq.askroute --mentioning "Order 48213" --purge
    """
    if not any(chosen.values()):
        raise click.UsageError("Say what to remove: give an ANSWER_ID, --entry, --where or --mentioning.")
    with askroute.Archive.open(location) as archive:
        _report(archive, archive.remove(**chosen, purge=purge), as_json, erasing=True)


@click.command("sync")
@options.archive_argument
@click.argument("file", type=options.PATH)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@_refit_option
@options.json_option
@options.reading_options
@options.import_options
def sync(location: str, file: Path, as_json: bool, reading: dict[str, Any], **given: Any) -> None:
    """Apply a file's changes, and keep the edits made in the archive.

    What was changed in both is listed as a conflict, and left as the archive has it.

    \b
    Examples:
      askroute sync faq.askroute faq.csv --dry-run
      askroute sync faq.askroute faq.csv
    """
    with askroute.Archive.open(location) as archive:
        result = archive.sync(file, **given, **reading)
        say_reading(result.reading)
        if as_json:
            print_json(result.to_dict())
        else:
            _show_sync(result, given["dry_run"])
            _advise_refit(archive)


def _show_sync(result: "SyncResult", dry_run: bool) -> None:
    from askroute.cli.terminal import show_tables
    from askroute.evaluation.blocks import Table, first_rows

    changed = {"added": result.added, "updated": result.updated, "removed": result.removed}
    title = ", ".join(f"{len(entries):,} {verb}" for verb, entries in changed.items())
    rows = [
        [verb, entry.answer_id, excerpt(entry.question, 100)] for verb in changed for entry in changed[verb]
    ]
    title += " (a dry run: nothing was changed)" if dry_run else ""
    tables = [Table(title, ["Change", "Answer", "Question"], rows[:_SHOWN], first_rows(_SHOWN, len(rows)))]
    if result.conflicts:
        rows = [
            [
                excerpt(cell or "", 100)
                for cell in (c.answer_id, c.question, c.reason, c.in_file, c.in_archive)
            ]
            for c in result.conflicts
        ]
        columns = ["Answer", "Question", "Conflict", "In the file", "In the archive"]
        note = "The archive's side was kept. Settle each one in the file, or with `askroute edit`."
        tables.append(Table(f"Conflicts ({len(rows):,})", columns, rows, note))
    show_tables(tables)
