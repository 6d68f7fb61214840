"""From tables to rows of cleaned values, keeping account of each row that is left out."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from askroute.errors import InputError
from askroute.formats.cells import BadCell, as_category, as_json, as_metadata, as_text
from askroute.formats.columns import ENTRY_NAMES, Columns, Roles, Vocabulary
from askroute.formats.options import ReadOptions
from askroute.formats.sources import Source, tables
from askroute.formats.table import Fault, SkippedRow, Table, filled
from askroute.records import MAX_QUESTION_LENGTH, Category

_FAULTS_SHOWN = 10
_SINGLE_ROLES = ("question", "subject", "answer", "answer_id", "metadata")

T = TypeVar("T")


class Row(NamedTuple):
    """A missing value is empty."""

    table: Table
    line: int
    question: str
    subject: str
    answer: str
    answer_id: str
    category: Category
    metadata: dict[str, Any]


class Kept(list[T]):
    """What was read from a file, with the rows that were left out in `skipped`."""

    def __init__(self, items: Iterable[T], skipped: list[SkippedRow]) -> None:
        super().__init__(items)
        self.skipped = skipped


class RowReader:
    """One read of one source. Call `finish` when its rows have been dealt with."""

    def __init__(self, options: ReadOptions, vocabulary: Vocabulary = ENTRY_NAMES) -> None:
        self.options = options
        self.columns = Columns(options, vocabulary)
        self.tables: list[Table] = []
        self.skipped: list[SkippedRow] = []
        self._stops: list[str] = []

    def rows(self, source: Source) -> Iterator[Row]:
        """Every row that is not blank and not left out."""
        for table in tables(source, self.columns):
            self.tables.append(table)
            yield from self._rows(table, self.columns.assign(table))
        self.columns.check_all_found()

    def questions(self, source: Source) -> Iterator[Row]:
        """The rows that have a question of a usable length. Any other is a bad row."""
        for row in self.rows(source):
            if not row.question:
                self.leave_out(row.table, row.line, Fault("it has no question", "Write one"))
            elif len(row.question) > MAX_QUESTION_LENGTH:
                self.leave_out(row.table, row.line, too_long(row.question))
            else:
                yield row

    def leave_out(self, table: Table, line: int, fault: Fault) -> None:
        skipped = SkippedRow(table.name, line, fault.reason, table.unit)
        self.skipped.append(skipped)
        if fault.fix and not self.options.skip_bad_rows:
            if len(self._stops) == _FAULTS_SHOWN:
                self._stops.append("There are more.")
                self.finish()
            self._stops.append(f"{skipped}. {fault.fix}.")

    def finish(self) -> None:
        """Fail, naming them together, if there were bad rows and the options do not allow for that."""
        if self._stops:
            gap = "\n" if len(self._stops) > 1 else " "
            raise InputError(gap.join([*self._stops, "To go on without such rows, pass --skip-bad-rows."]))

    def _rows(self, table: Table, roles: Roles) -> Iterator[Row]:
        # A role that has no column reads the empty cell that is put at the end of each row.
        singles = itemgetter(*(roles.get(role, [-1])[0] for role in _SINGLE_ROLES))
        levels = itemgetter(*roles.get("category", [-1]))
        others = _other_columns(table.header, roles)
        separator = self.options.category_separator
        # Repeats are cleaned once, and share their memory.
        answers: dict[str, str] = {}
        categories: dict[Any, Category] = {}
        header = [*table.header, ""]
        for line, cells in table.rows:
            if isinstance(cells, Fault):
                self.leave_out(table, line, cells)
                continue
            cells.append("")
            if cells == header and len(cells) > 2 and not table.fixed:
                self.leave_out(table, line, Fault("it repeats the header"))
                continue
            question, subject, answer, answer_id, packed = singles(cells)
            try:
                if type(answer) is not str:
                    answer = as_text(answer)
                else:
                    answer = answers.get(answer) or answers.setdefault(answer, as_text(answer))
                if type(path := levels(cells)) is not str:
                    category = as_category(path, separator)
                else:
                    category = categories.get(path) or categories.setdefault(
                        path, as_category(path, separator)
                    )
                metadata = _metadata(cells, others, packed) if others or packed else {}
                labels = (as_text(subject) if subject else "", answer, as_text(answer_id), category, metadata)
                phrasings = list(map(as_text, question)) if type(question) is list else [as_text(question)]
            except BadCell as bad:
                self.leave_out(table, line, bad.fault)
                continue
            for phrasing in phrasings or [""]:
                if phrasing or filled(cells):
                    yield Row(table, line, phrasing, *labels)


def too_long(question: str) -> Fault:
    reason = f"its question has {len(question):,} characters, over the limit of {MAX_QUESTION_LENGTH:,}"
    return Fault(reason, "Shorten it")


def _other_columns(header: Sequence[str], roles: Roles) -> dict[str, int]:
    """The columns that play no role, each under a name of its own."""
    taken = {position for positions in roles.values() for position in positions}
    others: dict[str, int] = {}
    for position, raw in enumerate(header):
        if position not in taken:
            name = " ".join("".join(filter(str.isprintable, word)) for word in raw.split())
            name = as_text(name[:1000]) or f"column {position + 1}"
            others[f"{name} ({position + 1})" if name in others else name] = position
    return others


def _metadata(cells: Sequence[Any], others: dict[str, int], packed: Any) -> dict[str, Any]:
    metadata = {}
    for name, position in others.items():
        cell = cells[position]
        value = as_text(cell) if isinstance(cell, str) else as_json(cell, depth=1)
        if value is not None and value != "":
            metadata[name] = value
    return metadata | as_metadata(packed) if packed else metadata
