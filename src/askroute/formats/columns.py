"""Which row is the header, and which column plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from askroute.errors import InputError
from askroute.formats.limits import MAX_COLUMNS
from askroute.formats.options import ReadOptions, as_names
from askroute.formats.table import Fault, NumberedRow, Table, filled

Vocabulary = Mapping[str, Sequence[str]]
"""Role to the names that it goes by, as `key` spells them, best first."""

Roles = dict[str, list[int]]

HEADER_SEARCH_ROWS = 50

ENTRY_NAMES: Vocabulary = {
    "question": (
        *("question", "questions", "q", "query", "queries", "questiontext", "utterance", "utterances"),
        *("질문", "질문내용", "질의", "문의", "문의내용", "자주묻는질문", "text"),
    ),
    "answer": (
        *("answer", "answers", "a", "response", "responses", "answertext", "reply"),
        *("답변", "답변내용", "응답", "대답", "답"),
    ),
    "answer_id": ("answerid", "answerids", "qnaid", "답변id", "답변번호"),
    "category": (
        "category",
        "categories",
        "label",
        "intent",
        "topic",
        "분류",
        "카테고리",
        "범주",
        "주제",
        "유형",
    ),
    "metadata": ("metadata",),
}

ROLE_NAMES = frozenset(name for names in ENTRY_NAMES.values() for name in names)

_NUMBERED_LEVEL = re.compile(
    r"(?:category|cat|label|topic|분류|카테고리)(?:level|l)?(\d{1,4})|(\d)차(?:분류|카테고리)"
)
_NAMED_LEVELS = {
    **dict.fromkeys(("maincategory", "parentcategory", "대분류"), 0),
    **dict.fromkeys(("subcategory", "subtopic", "중분류", "하위분류", "하위카테고리"), 2),
    **dict.fromkeys(("subsubcategory", "소분류"), 3),
    **dict.fromkeys(("세분류", "세부분류"), 4),
}


class ColumnError(InputError):
    """A needed column was not found. `columns` lists those that the file has."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def level_of(name_key: str) -> int | None:
    """The rank of a column that holds one level of a category."""
    if numbered := _NUMBERED_LEVEL.fullmatch(name_key):
        return int(numbered[1] or numbered[2])
    return _NAMED_LEVELS.get(name_key)


class Columns:
    """Finds the roles in each header of one read, and keeps the names that it found in `used`."""

    def __init__(self, options: ReadOptions, vocabulary: Vocabulary = ENTRY_NAMES) -> None:
        self.options = options
        self.used: dict[str, str | list[str]] = {}
        self._vocabulary = vocabulary
        self._unmet = {role: as_names(names) for role, names in options.column.items() if role in vocabulary}
        self._last: Table | None = None

    def roles(self, header: Sequence[str]) -> Roles:
        """Positions by role. Names given as options come first, then remembered ones, then the usual ones."""
        keys = [key(name) for name in header]
        usual = self._usual(keys)
        chosen: Roles = {}
        for role in self._vocabulary:
            hinted = _positions(self.options.remembered.get(role, ()), header, keys)
            if hinted and not set(hinted) <= set(usual.get(role, ())):
                chosen[role] = hinted
        given = {
            role: positions
            for role, names in self.options.column.items()
            if role in self._vocabulary and (positions := _positions(names, header, keys, numbers=True))
        }
        for weaker in (chosen, usual):
            taken = {position for positions in given.values() for position in positions}
            given = {role: found for role, found in weaker.items() if taken.isdisjoint(found)} | given
        return given

    def score(self, cells: Sequence[str]) -> int:
        """How much a row looks like the header: 0 without a question column, else its number of roles."""
        roles = self.roles(cells) if len(cells) <= MAX_COLUMNS else {}
        return len(roles) if "question" in roles or "subject" in roles else 0

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The index of the header among a table's first rows, which may begin with a title."""
        # A column given by its number fits any row, so a tie goes to the first row of full width.
        width = max(map(filled, rows), default=0)
        ranks = [(self.score(row) if filled(row) else 0, filled(row) > 1 or width == 1) for row in rows]
        best = max(ranks, default=(0, False))
        return ranks.index(best) if best[0] else None

    def assign(self, table: Table) -> Roles:
        """The roles of a table's columns, of which one is the question."""
        header = table.header
        if table.fixed:
            return {name: [position] for position, name in enumerate(header) if name in ENTRY_NAMES}
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{table.name} has more than {MAX_COLUMNS:,} columns. Remove the unneeded ones.")
        if not self.score(header):
            raise self.no_question(table.name, header)
        roles = self.roles(header)
        keys = [key(name) for name in header]
        for role, positions in roles.items():
            names = [header[position].strip() for position in positions]
            if role in self._unmet and _positions(self._unmet[role], header, keys, numbers=True):
                del self._unmet[role]
            elif role not in self.options.column and keys.count(keys[positions[0]]) > len(positions):
                raise ColumnError(
                    f"{table.name} has several columns named {names[0]}. Rename all but one, "
                    f"or choose by number with --column {role}={positions[0] + 1}.",
                    header,
                )
            if role != "metadata":
                self.used.setdefault(role, names[0] if len(names) == 1 else names)
        self._last = table
        return roles

    def check_all_found(self) -> None:
        """Fail if a column named in the options was in none of the tables."""
        if self._last is not None and self._unmet:
            role, names = next(iter(self._unmet.items()))
            raise _not_found(self._last.name, self._last.header, role, names)

    def no_question(self, name: str, header: Sequence[str], *, maybe_data: bool = False) -> ColumnError:
        if "question" in self.options.column:
            return _not_found(name, header, "question", as_names(self.options.column["question"]))
        error = missing_column(name, header, "question", "question")
        if maybe_data:
            return ColumnError(f"{error} If that row is a question and its answer, pass --no-header.", header)
        return error

    def _usual(self, keys: Sequence[str]) -> Roles:
        if self.options.no_header and keys[:1] == ["1"]:
            return {role: [position] for position, role in enumerate(("question", "answer")[: len(keys)])}
        roles = {}
        for role, names in self._vocabulary.items():
            if name := next((name for name in names if name in keys), None):
                roles[role] = [keys.index(name)]
        levels = {
            rank: position for position, name in enumerate(keys) if (rank := level_of(name)) is not None
        }
        if levels and "category" in roles and (min(levels) > 1 or list(levels) == [0]):
            # Beside `subcategory` or `main category`, a plain `category` is a level too.
            levels[1] = roles["category"][0]
        if levels:
            roles["category"] = [levels[rank] for rank in sorted(levels)]
        return roles


def numbered_header(width: int) -> list[str]:
    """The names of columns in a file that has no header."""
    return [str(number) for number in range(1, width + 1)]


def rows_above(header: Sequence[str], rows: Sequence[tuple[int, Sequence[str]]]) -> list[NumberedRow]:
    """Account for the rows above a header that are too full to be a title."""
    full = [number for number, cells in rows if filled(cells) >= filled(header)]
    return [(number, Fault("it is above the header")) for number in full]


def missing_column(name: str, header: Sequence[str], what: str, role: str) -> ColumnError:
    """The error for a table that lacks a column, with an option that would name it."""
    number, likely = next(
        ((number, column) for number, column in enumerate(header, 1) if key(column) in _LIKELY[role]),
        (0, "NAME"),
    )
    example = number if " " in likely.strip() else likely.strip()
    return ColumnError(
        f"{name} has no {what} column. {_listed(header)} Name one with --column {role}={example}.", header
    )


_LIKELY = {"question": ("title", "subject", "제목"), "answer": ("body", "content", "solution", "내용")}


def _not_found(name: str, header: Sequence[str], role: str, wanted: Sequence[str]) -> ColumnError:
    return ColumnError(
        f"{name} has no column {' and '.join(wanted)}. {_listed(header)} Correct --column {role}=NAME.",
        header,
    )


def _listed(header: Sequence[str]) -> str:
    names = [" ".join(name.split()) for name in header if name.strip()]
    shown = [name if len(name) <= 40 else name[:37] + "..." for name in names[:30]]
    return f"Its columns are: {', '.join(shown)}{', ...' if len(names) > 30 else ''}."


def _positions(
    names: str | Sequence[str], header: Sequence[str], keys: Sequence[str], *, numbers: bool = False
) -> list[int]:
    """Where all the named columns are, or nothing if one is missing."""
    found = []
    for name in as_names(names):
        if name in header:
            found.append(header.index(name))
        elif key(name) and key(name) in keys:
            found.append(keys.index(key(name)))
        elif numbers and name.isdecimal() and 1 <= int(name) <= len(header):
            found.append(int(name) - 1)
        else:
            return []
    return found
