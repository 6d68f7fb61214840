"""Time to read a CSV into entries, at ten-fold sizes.

python benchmarks/reading.py [ROWS...]
"""

import argparse
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from askroute.formats import TableWriter, read_entries

PHRASINGS_AN_ANSWER = 5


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
    parser.add_argument("rows", nargs="*", type=int, default=[100_000, 1_000_000])
    sizes = parser.parse_args().rows
    print("| Language | Rows | MB | Seconds | CPU seconds | Microseconds a row |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "faq.csv"
        for language in ("en", "ko"):
            for rows in sizes:
                write_table(path, rows, language)
                start, start_cpu = time.perf_counter(), time.process_time()
                entries = len(read_entries(path).entries)
                seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
                print(
                    f"| {language} | {entries:,} | {path.stat().st_size / 1e6:.0f} | {seconds:.2f} "
                    f"| {cpu:.2f} | {1e6 * seconds / rows:.1f} |"
                )


if __name__ == "__main__":
    main()
