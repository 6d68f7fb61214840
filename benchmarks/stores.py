"""The cost of asking and editing, in a folder and in a PostgreSQL started on loopback."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from askroute import Archive
from askroute.formats.ids import answer_id
from benchmarks.data import DataSet, questions_of, sample
from benchmarks.report import machine, note, options, publish
from tests.postgres import running


def milliseconds(work: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(1000 * (time.perf_counter() - start))
    return times


def measure(location: str | Path, questions: list[str], edits: int) -> dict[str, list[float]]:
    with Archive.open(location) as archive, Archive.open(location) as replica:
        archive.warm()
        times = {"Ask": milliseconds(archive.ask, questions)}
        answers = list(archive.answers())
        rows = [{"question": questions[n], "answer": f"New answer {n}."} for n in range(edits)]
        times["Add an entry"] = milliseconds(lambda row: archive.add([row]), rows)
        times["Reword an answer"] = milliseconds(
            lambda n: archive.edit(answers[n % len(answers)], answer=f"Reworded {n}."), range(edits)
        )
        times["Remove an answer"] = milliseconds(lambda row: archive.remove([answer_id(row["answer"])]), rows)

        def add_and_see(row: dict[str, str]) -> None:
            archive.add([row])
            while row["answer"] not in (answer.text for answer in replica.ask(row["question"]).answers):
                time.sleep(0.002)

        replica.warm()
        times["Add, until another replica answers with it"] = milliseconds(add_and_see, rows)
    return times


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--set", default="banking77", help="the data set to build")
    parser.add_argument("--edits", type=int, default=50, help="how many of each kind to time")
    arguments = parser.parse_args()
    data = DataSet.read(arguments.data / arguments.set)
    questions = sample(questions_of(data.test), 1000)
    with tempfile.TemporaryDirectory() as work, running() as server:
        folder = Path(work) / "stores.askroute"
        note("Building")
        with Archive.build(data.train, folder) as built:
            built.copy(server.url)
            entries = built.count()
        local, remote = (measure(location, questions, arguments.edits) for location in (folder, server.url))

    def cells(times: list[float]) -> list[str]:
        return [f"{statistics.median(times):.2f}", f"{statistics.quantiles(times, n=20)[-1]:.2f}"]

    header = ["Milliseconds", "Folder, p50", "Folder, p95", "PostgreSQL, p50", "PostgreSQL, p95"]
    rows = [[name, *cells(local[name]), *cells(remote[name])] for name in local]
    caption = f"{arguments.set}, {entries:,} entries; PostgreSQL on the same machine. {machine()}"
    publish("stores", header, rows, arguments.write, caption)


if __name__ == "__main__":
    main()
