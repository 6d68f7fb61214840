"""What every format is read into: a header, and numbered rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Fault:
    """Stands in for the cells of a row that cannot be used. With a `fix`, it stops the read."""

    reason: str
    fix: str | None = None


NumberedRow = tuple[int, list[Any] | Fault]


@dataclass
class Table:
    """Each row has one cell a column, and belongs to whoever takes it. Rows can be taken once."""

    name: str
    header: Sequence[str]
    rows: Iterable[NumberedRow]

    unit: str = "line"
    """What the rows' numbers count."""

    fixed: bool = False
    """The format, not the user, chose the header, whose names are roles."""

    path: str | None = None
    """The file or folder that it came from, as the user gave it."""

    answers: Mapping[str, str] = field(default_factory=dict)
    """Text by answer id, where a format keeps answers apart from their questions."""


LEFT_OUT_HEADER = ("question",)


def left_out(name: str, row: tuple[int, Fault], unit: str = "line") -> Table:
    """A table that could not be read at all, which is accounted for as one row."""
    return Table(name, LEFT_OUT_HEADER, [row], unit, fixed=True)


@dataclass(frozen=True, slots=True)
class SkippedRow:
    """A row that was left out, and why."""

    file: str
    line: int
    reason: str
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.line}: {self.reason}"


def filled(cells: Iterable[Any]) -> int:
    """How many of the cells hold something."""
    return sum(cell is not None and str(cell).strip() != "" for cell in cells)
