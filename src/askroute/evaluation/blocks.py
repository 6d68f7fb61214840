"""What results are laid out as, for a terminal and for a page alike. Their text is never markup."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from askroute.text.display import excerpt, percent, printable
from askroute.text.markup import plain_text

Answers = Mapping[str, str | None]
Cell = str | int | float | None
_NUMBER = re.compile(r"[-+\d.,%]+")


@dataclass(frozen=True)
class Table:
    """A float shows as a percentage, an int with separators, `None` as a dash. Format others yourself."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is to be set flush right."""
        return [
            all(_NUMBER.fullmatch(cell_text(row[column])) for row in self.rows)
            for column in range(len(self.columns))
        ]

    @property
    def wide(self) -> bool:
        """Whether it needs the whole width of a page."""
        return any(
            len(" ".join(map(cell_text, row))) + 3 * len(row) > 72 for row in [self.columns, *self.rows]
        )


@dataclass(frozen=True)
class Chart:
    """Made by the functions of `evaluation.charts`. Only a page shows it."""

    title: str
    svg: str
    note: str = ""
    wide: bool = False


Block = Table | Chart


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return f"{cell:,}" if isinstance(cell, int) else percent(cell)


def named(label: str | None, answers: Answers) -> str:
    """A generated id says nothing to a reader, so an answer's first words follow it."""
    text = answers.get(label or "")
    return f"{label}: {excerpt(plain_text(text), 40)}" if text else label or "(none)"


def first_rows(limit: int, total: int) -> str:
    """The note under a table that may have been cut short."""
    return f"The first {limit:,} of {total:,} are shown; --json gives them all." if total > limit else ""
