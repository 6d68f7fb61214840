"""Results for programs, and messages. Nothing here loads rich unless a bar is to be drawn."""

import json
import re
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from askroute.progress import Advance, shown_by
from askroute.text.display import CONTROLS, printable

_URL_PASSWORD = re.compile(r"(postgres(?:ql)?:/+[^:/\s]*:)\S*(?=@)|(password=)[^&\s]+", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """Any text with the passwords of its database URLs starred out, even a URL that was taken for a path."""
    return _URL_PASSWORD.sub(r"\1\2***", text)


def say(message: str) -> None:
    """Tell the person something that is not the command's result."""
    click.echo(printable(without_passwords(message)), err=True)


def _write_json(text: str) -> None:
    # JSON lets some controls through raw, and is UTF-8 whatever the locale.
    escaped = CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    click.echo(escaped.encode(), nl=False)


def print_json(value: Any) -> None:
    """One value, indented only for a person's terminal."""
    _write_json(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None) + "\n")


def print_json_lines(values: Iterable[Any]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    _write_json("".join(encode(value) + "\n" for value in values))


def progress_bars() -> AbstractContextManager[None]:
    """Draw the tasks started in this block, if standard error is a terminal."""
    return shown_by(_bar) if sys.stderr.isatty() else nullcontext()


def _bar(label: str, total: int | None) -> AbstractContextManager[Advance]:
    from askroute.cli.terminal import bar

    return bar(label, total)
