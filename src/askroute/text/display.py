"""Users' text as it may be shown to a person."""

import re

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
"""What could drive a terminal, reorder a line, or fail to encode. Tabs and line feeds are harmless."""


def printable(text: str) -> str:
    """The text with its control characters spelled out, as in `\\x1b`."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def excerpt(text: str, length: int) -> str:
    """The text on one line, cut to `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """As in `1 answer` and `1,200 answers`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
