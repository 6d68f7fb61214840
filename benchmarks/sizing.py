"""What one replica needs as an archive grows, and where that leads past the sizes measured."""

import asyncio
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from askroute.store.sqlite import DATABASE
from benchmarks.data import questions_of, read_rows, sample
from benchmarks.http_load import ask_all, started
from benchmarks.report import Cell, machine, note, options, publish
from benchmarks.scale import SOURCES, write_archive
from benchmarks.timing import build_afresh

HEADER = ["Entries", "Database, MB", "Model, MB", "A worker, MB", "A build, MB", "CPU ms a request"]
PROJECTED = (1_000_000, 10_000_000)
ASKED, CONNECTIONS = 1000, 32


def measure(pool: list[str], size: int, work: Path) -> list[float]:
    source, archive = work / "entries.csv", work / "archive"
    questions = questions_of(write_archive(pool, "answers", size, source, ASKED))
    build_afresh(source, archive, "balanced")
    # The largest child so far, which is this build if sizes rise. Linux counts in kilobytes.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    model = sum(path.stat().st_size for path in (archive / "models").rglob("*") if path.is_file())
    database = (archive / DATABASE).stat().st_size
    with started(["-m", "askroute", "serve", str(archive), "--no-review"]) as server:
        before = server.cpu_seconds()
        if asyncio.run(ask_all(server, questions, CONNECTIONS)).failed:
            raise SystemExit("The server refused questions. Unset ASKROUTE_API_KEY.")
        cpu = (server.cpu_seconds() - before) / ASKED
        return [database / 1e6, model / 1e6, server.megabytes(), peak / 1e6, 1000 * cpu]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 30_000, 100_000], help="two or more")
    given = parser.parse_args()
    if len(sizes := sorted(set(given.sizes))) < 2:
        parser.error("a projection needs two --sizes")
    pool = [question for question in questions_of(read_rows(given.data / SOURCES["en"])) if question.strip()]
    pool, figures = sample(pool, len(pool)), []
    with TemporaryDirectory() as work:
        for size in sizes:
            figures.append(measure(pool, size, Path(work)))
            note(f"{size:,} entries: {[round(figure, 1) for figure in figures[-1]]}")
    before, last = np.array(figures[-2:])[:, :-1]
    growth = (last - before) / (sizes[-1] - sizes[-2])
    rows: list[list[Cell]] = [[size, *row] for size, row in zip(sizes, figures, strict=True)]
    rows.append(["Each 1,000 more", *(f"{1000 * each:.2f}" for each in growth), None])
    rows += [[f"{size:,}, projected", *(last + growth * (size - sizes[-1])), None] for size in PROJECTED]
    caption = (
        "English web questions, each with an answer id of its own and no answer text; default settings. "
        f"Projections continue the line through the two largest sizes. {machine()}"
    )
    publish("sizing", HEADER, rows, given.write, caption)


if __name__ == "__main__":
    main()
