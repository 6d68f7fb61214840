"""The options that the benchmarks share, and their Markdown tables."""

import argparse
import platform
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from askroute.encoder.runtime import usable_cores

Cell = str | float | None


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    work = Path(tempfile.gettempdir()) / "askroute-benchmarks"
    parser.add_argument("--work", type=Path, default=work, help="where archives and peers' results are kept")
    parser.add_argument("--write", type=Path, help="a Markdown page to put the tables in")
    return parser


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8")) if info.is_file() else None
    processor = found[1] if found else platform.machine()
    cores = usable_cores()
    return f"{processor}, {cores} core{'s' * (cores > 1)}, Python {platform.python_version()}."


def ratio(numerator: float | None, denominator: float | None) -> str | None:
    return f"{numerator / denominator:.2f}x" if numerator and denominator else None


def _cell(value: Cell) -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) > 100 else f"{value:.1f}"


def publish(
    name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], page: Path | None, caption: str = ""
) -> None:
    """Print a table. In `page` it goes between `<!-- NAME -->` and `<!-- /NAME -->`, or else at the end."""
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines) + (f"\n\n{caption}" if caption else "")
    print(table, end="\n\n", flush=True)
    if page is None:
        return
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    text = page.read_text(encoding="utf-8") if page.is_file() else ""
    if start not in text or end not in text:
        text += f"\n{start}{end}\n"
    before, after = text.partition(start)[0], text.rpartition(end)[2]
    page.write_text(f"{before}{start}\n{table}\n{end}{after}", encoding="utf-8")
