"""`askroute list`."""

from collections.abc import Sequence
from typing import Any

import click

import askroute
from askroute.cli import options
from askroute.cli.output import print_json
from askroute.records import Entry
from askroute.text.display import excerpt

_PAGE = 50


@click.command("list")
@options.archive_argument
@click.argument("text", required=False)
@click.option("--category", metavar="PATH", help="Only this category and those under it.")
@click.option("--answer-id", metavar="ID", help="Only this answer's questions.")
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help=f"At most N.  [default: {_PAGE}; all as JSON]"
)
@click.option("--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip the first N.")
@options.json_option
def list_entries(location: str, limit: int | None, offset: int, as_json: bool, **wanted: Any) -> None:
    """List entries with their ids; with TEXT, those that hold it.

    \b
    Examples:
      askroute list faq.askroute refund
      askroute list faq.askroute --category cards --json
    """
    with askroute.Archive.open(location) as archive:
        separator = archive.settings.category_separator
        entries = archive.entries(**wanted, limit=limit or (None if as_json else _PAGE), offset=offset)
        if as_json:
            print_json([_described(entry, separator) for entry in entries])
            return
        total, end = archive.count(**wanted), offset + len(entries)
        note = f"Showing {offset + 1:,} to {end:,}. For more, add --offset {end}." if end < total else ""
        show_entries(f"Entries ({total:,})", entries, separator, note)


def _described(entry: Entry, separator: str) -> dict[str, Any]:
    return {
        "id": entry.id,
        "question": entry.question,
        "answer_id": entry.answer_id,
        "answer": entry.answer,
        "category": separator.join(entry.category) or None,
        "metadata": dict(entry.metadata),
    }


def show_entries(title: str, entries: Sequence[Entry], separator: str, note: str = "") -> None:
    """Each answer once, above its questions. Ids are never wrapped, so that they can be copied."""
    from rich.table import Table as Grid

    from askroute.cli.terminal import show, text
    from askroute.text.markup import plain_text

    groups: dict[str | None, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.answer_id, []).append(entry)
    show(text(title, "bold"))
    for answer_id, group in groups.items():
        heading = text(answer_id or "(no answer)", "bold")
        show("", heading + text(f"  {excerpt(plain_text(group[0].answer or ''), 300)}", "not bold"))
        grid = Grid.grid(padding=(0, 0, 0, 2), pad_edge=True)
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for entry in group:
            question = text(excerpt(entry.question, 300))
            grid.add_row(
                text(entry.id, "dim"), question + text(f"  {separator.join(entry.category)}", "cyan")
            )
        show(grid)
    if note:
        show("", text(note, "dim"))
