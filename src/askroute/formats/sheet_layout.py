"""What must be known of a workbook before it is loaded: its extent, and OpenDocument's merged cells.

A sheet is loaded as a full rectangle, so a tiny file with one value in a far corner could exhaust memory.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.parsers import expat

from askroute.errors import InputError
from askroute.formats.files import damaged, open_zip
from askroute.formats.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last (row, column), counted from 0."""

_CHUNK_BYTES = 4_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?(?<=\s)r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*+>\s*+<(?:\w+:)?v>(\d{1,10})<""")


def check_excel(path: Path) -> None:
    uses: Counter[bytes] = Counter()
    sizes: list[int] = []
    with open_zip(path) as packed:
        # Reading each member to its end also proves that it is no larger than it says.
        for member in packed.infolist():
            height, letters, rest = 0, {b"A"}, b""
            with packed.open(member) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    if cells := _FILLED_CELL.findall(rest + chunk):
                        columns, rows = zip(*cells, strict=True)
                        letters.update(columns)
                        height = max(height, *map(int, set(rows)))
                    uses.update(_SHARED_TEXT.findall(chunk))
                    rest = chunk[-200:]
            _check_extent(path, height, max(map(_column_number, letters)))
            if member.filename.lower().endswith("sharedstrings.xml"):
                sizes = list(map(len, re.split(rb"(?<=si>)(?=\s*<(?:\w+:)?si\b)", packed.read(member))))
    # A text is stored once, and copied into every cell that uses it.
    _check_repeats(path, sum(sizes[int(n)] * count for n, count in uses.items() if int(n) < len(sizes)))


def open_document_merges(path: Path) -> dict[str, list[Range]]:
    """The merged ranges of each sheet, found while checking its extent."""
    walk = _Walk(path)
    parser = expat.ParserCreate()
    parser.StartElementHandler = walk.start
    parser.CharacterDataHandler = walk.text
    with open_zip(path) as packed:
        try:
            with packed.open("content.xml") as stream:
                parser.ParseFile(stream)
        except (KeyError, ValueError, expat.ExpatError) as error:
            raise damaged(path, error) from None
    return walk.merges


class _Walk:
    """Follows OpenDocument's rows and cells, each of which may say that it repeats."""

    def __init__(self, path: Path) -> None:
        self.merges: dict[str, list[Range]] = defaultdict(list)
        self._path = path
        self._sheet = ""
        self._row = self._next_row = self._column = self._width = self._copies = self._characters = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return max(1, int(attributes.get(name, 1)))

        if tag == "table:table":
            self._sheet, self._next_row, self._width = attributes.get("table:name", ""), 0, 0
        elif tag == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += count("table:number-rows-repeated")
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if (span := count("table:number-rows-spanned")) > 1:
                self.merges[self._sheet].append(
                    ((self._row, self._column), (self._row + span - 1, self._column))
                )
            self._column += count("table:number-columns-repeated")
            self._copies = count("table:number-columns-repeated") * (self._next_row - self._row)
            if "office:value-type" in attributes:
                self._width = max(self._width, self._column)
                _check_extent(self._path, self._next_row, self._width)
        elif tag == "text:s":
            self._grow(count("text:c"))

    def text(self, data: str) -> None:
        self._grow(len(data.strip()))

    def _grow(self, characters: int) -> None:
        self._characters += characters * self._copies
        _check_repeats(self._path, self._characters)


def _check_repeats(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} repeats its texts to over the limit of {MAX_UNPACKED_BYTES:,} bytes. "
            "Save it as CSV, which has no such limit."
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def _check_extent(path: Path, height: int, width: int) -> None:
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"{path} has a sheet of {height:,} rows by {width:,} columns, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save it as CSV."
        )
