"""Time to read a CSV into entries, at ten-fold sizes."""

import argparse
import itertools
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from askroute.formats import TableWriter, read_entries
from benchmarks.report import Cell, machine, publish

PHRASINGS_AN_ANSWER = 5
LANGUAGES = {"en": "English", "ko": "Korean"}


def write_table(path: Path, rows: int, language: str) -> None:
    """The sample help desk, numbered so that every question differs and answers grow with the rows."""
    sample = read_entries(str(files("askroute") / "samples" / f"helpdesk_{language}.csv")).entries
    with TableWriter(path, ["question", "answer", "category"]) as table:
        for row in range(rows):
            group = row // PHRASINGS_AN_ANSWER
            entry = sample[group % len(sample)]
            table.write([f"{entry.question} ({row})", f"{entry.answer} ({group})", "/".join(entry.category)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[100_000, 1_000_000], help="the sizes to read")
    parser.add_argument("--write", type=Path, help="a Markdown page to put the table in")
    given = parser.parse_args()
    results: list[list[Cell]] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "faq.csv"
        for (language, name), rows in itertools.product(LANGUAGES.items(), given.rows):
            write_table(path, rows, language)
            start = time.perf_counter()
            entries = len(read_entries(path).entries)
            seconds = time.perf_counter() - start
            results.append([name, entries, path.stat().st_size / 1e6, f"{seconds:.2f}", 1e6 * seconds / rows])
    header = ["Language", "Rows", "MB", "Seconds", "Microseconds a row"]
    publish(
        "reading", header, results, given.write, f"The sample help desks, with numbered rows. {machine()}"
    )


if __name__ == "__main__":
    main()
