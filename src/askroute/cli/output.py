"""Results for programs, and messages. Nothing here loads rich unless a bar is to be drawn."""

import json
import re
import shlex
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from askroute.progress import Advance, shown_by
from askroute.text.display import CONTROLS, counted, printable

if TYPE_CHECKING:
    from askroute.formats import Reading, SkippedRow

_URL_PASSWORD = re.compile(r"(postgres(?:ql)?:/+[^:/\s]*:)\S*(?=@)|(password=)[^&\s]+", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """Any text with the passwords of its database URLs starred out, even a URL that was taken for a path."""
    return _URL_PASSWORD.sub(r"\1\2***", text)


def say(message: str) -> None:
    """Tell the person something that is not the command's result."""
    click.echo(printable(without_passwords(message)), err=True)


def say_reading(reading: "Reading | None") -> None:
    """Account for the rows that did not become entries."""
    if reading is None:
        return
    if reading.duplicates or reading.skipped:
        say(
            f"Read {counted(reading.rows, 'row')}: {reading.duplicates:,} merged as duplicates, "
            f"{len(reading.skipped):,} skipped."
        )
    say_skipped(reading.skipped)


def say_skipped(rows: Iterable["SkippedRow"]) -> None:
    for row in rows:
        say(f"Skipped {row}")


def command_line(*arguments: str) -> str:
    """An askroute command, quoted to be pasted into a shell."""
    return shlex.join(["askroute", *arguments])


def json_line(value: Any, indent: int | None = None) -> str:
    # JSON lets some controls through raw.
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def write_utf8(text: str) -> None:
    """JSON is UTF-8 whatever the locale."""
    click.echo(text.encode(), nl=False)


def print_json(value: Any) -> None:
    """One value, indented only for a person's terminal."""
    write_utf8(json_line(value, 2 if sys.stdout.isatty() else None))


def progress_bars() -> AbstractContextManager[None]:
    """Draw the tasks started in this block, if standard error is a terminal."""
    return shown_by(_bar) if sys.stderr and sys.stderr.isatty() else nullcontext()


def _bar(label: str, total: int | None) -> AbstractContextManager[Advance]:
    from askroute.cli.terminal import bar

    return bar(label, total)
