"""Results for people. Text goes to rich as `Text`, so nothing in it is read as markup or reaches it raw."""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from askroute.progress import Advance
from askroute.text.display import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from askroute.evaluation.blocks import Block

_PIPE_WIDTH = 160
_WORD = re.compile(r"\S{,20}")
"""An id or a number, which is of no use broken over lines."""
_bars = threading.Lock()


def text(value: str, style: str = "") -> Text:
    return Text(printable(value), style)


def show(*items: RenderableType) -> None:
    """Print each item on its own lines. A plain string is not wrapped, so that a command can be copied."""
    wide = not sys.stdout.isatty() and "COLUMNS" not in os.environ
    console = Console(width=_PIPE_WIDTH if wide else None, highlight=False)
    with console.capture() as captured:
        for item in items:
            console.print(text(item) if isinstance(item, str) else item, soft_wrap=isinstance(item, str))
    click.echo("\n".join(line.rstrip(" ") for line in captured.get().split("\n")), nl=False)


def facts(pairs: Iterable[tuple[str, str]]) -> Grid:
    """Names and their values, side by side."""
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in pairs:
        grid.add_row(text(name, "bold"), text(value))
    return grid


def show_tables(blocks: Sequence["Block"]) -> None:
    """Print the tables among the blocks."""
    from askroute.evaluation.blocks import Table, cell_text

    for number, table in enumerate(block for block in blocks if isinstance(block, Table)):
        if number:
            show("")
        show(text(table.title, "bold"))
        if table.rows:
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", collapse_padding=True)
            for column, (name, numeric) in enumerate(zip(table.columns, table.numeric, strict=True)):
                whole = all(_WORD.fullmatch(cell_text(row[column])) for row in table.rows)
                grid.add_column(
                    text(name), justify="right" if numeric else "left", overflow="fold", no_wrap=whole
                )
            for row in table.rows:
                grid.add_row(*(Text(cell_text(cell)) for cell in row))
            show(grid)
        if table.note:
            show(text(table.note, "dim"))


@cache
def _progress() -> "Progress":
    from rich import progress

    return progress.Progress(
        progress.SpinnerColumn("line"),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    )


@contextmanager
def bar(label: str, total: int | None) -> Iterator[Advance]:
    """A bar that lasts as long as the block. Tasks within tasks stack under each other."""
    progress = _progress()
    with _bars:
        task = progress.add_task(printable(label), total=total)
        progress.start()
    try:
        yield lambda steps: progress.advance(task, steps)
    finally:
        with _bars:
            progress.remove_task(task)
            if not progress.tasks:
                progress.stop()
