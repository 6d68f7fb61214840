"""Markdown: a heading with text under it is a question, and the headings above it are its category."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from askroute.errors import InputError
from askroute.formats.columns import Columns
from askroute.formats.files import file_lines
from askroute.formats.table import Fault, NumberedRow, Table

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})?\s*")
_DECORATION = re.compile(r"\s#+$|\s\{#[\w-]+\}$")


@dataclass
class _Section:
    line: int
    level: int
    heading: str
    body: list[str] = field(default_factory=list)

    def text(self) -> str:
        end = len(self.body)
        while end and _RULE.fullmatch(self.body[end - 1].strip()):
            end -= 1
        return "".join(self.body[:end])


def read(path: Path, columns: Columns) -> Iterator[Table]:
    lines = list(file_lines(path, columns.options.encoding))
    sections = _sections(lines, path)
    if sections:
        yield Table(str(path), ["question", "answer", "category"], _rows(sections), fixed=True)
    elif any(map(str.strip, lines)):
        raise InputError(
            f"{path} has no headings. Write each question as `## Question`, with its answer under it."
        )


def _sections(lines: list[str], path: Path) -> list[_Section]:
    sections = [_Section(0, 0, "")]
    fence, fence_line = "", 0
    for number, line in _after_front_matter(lines):
        body = sections[-1].body
        marks = _FENCE.match(line)
        if fence:
            fence = "" if marks and marks[1].startswith(fence) and line.strip() == marks[1] else fence
        elif marks:
            fence, fence_line = marks[1], number
        elif found := _HEADING.match(line):
            sections.append(_Section(number, len(found[1]), _plain(found[2])))
            continue
        elif (found := _UNDERLINE.fullmatch(line)) and _underlines(sections[-1], found):
            sections.append(_Section(number - 1, 1 if found[1] else 2, _plain(body.pop())))
            continue
        body.append(line)
    if fence:
        raise InputError(
            f"{path}, line {fence_line}: a code block opens here and never closes. End it with {fence}."
        )
    return sections[1:]


def _underlines(section: _Section, marks: re.Match[str]) -> bool:
    """Whether these marks make a heading of the line above. Dashes under a one-line answer are a rule."""
    body = section.body
    if not body or not body[-1].strip() or (len(body) > 1 and body[-2].strip()):
        return False
    is_answer = section.level > 1 and not any(map(str.strip, body[:-1])) and "?" not in body[-1]
    return bool(marks[1]) or not is_answer


def _after_front_matter(lines: list[str]) -> Iterable[tuple[int, str]]:
    start = lines.index("---\n", 1) + 1 if lines[:1] == ["---\n"] and "---\n" in lines[1:] else 0
    return enumerate(lines[start:], start + 1)


def _plain(heading: str) -> str:
    text = _DECORATION.sub("", heading.strip()).strip()
    return text[2:-2] if text.startswith("**") and text.endswith("**") and text.count("**") == 2 else text


def _rows(sections: list[_Section]) -> Iterator[NumberedRow]:
    above: list[_Section] = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        while above and above[-1].level >= section.level:
            above.pop()
        if (text := section.text()).strip():
            yield section.line, [section.heading, text, tuple(parent.heading for parent in above)]
        elif following is None or following.level <= section.level:
            yield section.line, Fault("the heading has no text under it")
        above.append(section)
