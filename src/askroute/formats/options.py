"""How to read a file. Field names are those of the command-line options."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from askroute.errors import InputError

ROLES = ("question", "answer", "answer_id", "category", "subject")
"""What a column can hold. Only tickets have a subject."""

ColumnNames = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class ReadOptions:
    column: ColumnNames = field(default_factory=dict)
    """Role to column name or number. These must exist. A category may take several, broadest first."""

    no_header: bool = False
    encoding: str | None = None
    category_separator: str = "/"
    skip_bad_rows: bool = False

    remembered: ColumnNames = field(default_factory=dict)
    """An earlier `Reading.columns`. Each is used where a file has it, and is otherwise ignored."""

    allow_personal_details: bool = False
    """Read a file as entries even though its answers look like replies to individuals."""

    def __post_init__(self) -> None:
        for role, names in self.column.items():
            if role not in ROLES:
                raise InputError(
                    f"--column {role}=...: that role is not known. Choose from: {', '.join(ROLES)}."
                )
            if role != "category" and len(as_names(names)) > 1:
                raise InputError(f"--column names several {role} columns. Only a category may take several.")
        if not self.category_separator:
            raise InputError("--category-separator is empty. Give the mark between levels, such as / or >.")
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"--encoding {self.encoding!r} is not known. Try utf-8, cp949, cp1252 or utf-16."
                ) from None

    def for_another_file(self) -> "ReadOptions":
        """For a second file in one command, which need not have the columns that were named for the first."""
        return replace(self, column={}, remembered={**self.remembered, **self.column})


def as_names(names: str | Sequence[str]) -> list[str]:
    return [str(names)] if isinstance(names, str | int) else [str(name) for name in names]
