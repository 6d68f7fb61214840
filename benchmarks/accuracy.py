"""askroute's accuracy beside its peers', and the quality of its decisions."""

import argparse
import statistics
from functools import cache
from pathlib import Path

from askroute import Archive
from askroute.settings import EFFORTS
from benchmarks.data import DataSet, questions_of
from benchmarks.decisions import after_traffic, decisions, first_label
from benchmarks.peers import PEERS, peer_accuracies
from benchmarks.report import Cell, note, options, publish

TABLES = ("accuracy", "decisions", "traffic")
DECISION_HEADER = ["Right, of all answered", "Answerable and answered rightly", "Unanswerable but answered"]
WITHHELD = ["stackfaq", "ko_parakqc_1shot", "covid_deepset"]


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.names: list[str] = args.sets or sorted(path.parent.name for path in args.data.glob("*/test.csv"))
        self.read = cache(lambda name: DataSet.read(args.data / name))
        self.built: dict[str, Path] = {}

    def archive(self, data: DataSet) -> Path:
        """Built once a run. Building over the last run's archive reuses its vectors."""
        if data.name not in self.built:
            note(f"Building {data.name}")
            path = self.args.work / "accuracy" / self.args.effort / data.name
            path.parent.mkdir(parents=True, exist_ok=True)
            Archive.build(data.train, path, effort=self.args.effort, force=True).close()
            self.built[data.name] = path
        return self.built[data.name]

    def accuracy(self) -> tuple[list[str], list[list[Cell]]]:
        rows: list[list[Cell]] = []
        scores = []
        # NAME_oos is a part of NAME, for testing decisions, and would count twice in the mean.
        for data in (self.read(name) for name in self.names if self.args.sets or not name.endswith("_oos")):
            with Archive.open(self.archive(data)) as archive:
                replies = archive.ask_many(questions_of(data.test))
            for target, peers in peer_accuracies(data, self.args.work).items():
                ours = target.accuracy((first_label(reply, target) for reply in replies), data.test)
                best = max(score for score in peers.values() if score is not None)
                rows.append([target.title, *(peers[name] for name in PEERS), best, f"**{ours:.1f}**"])
                scores.append((best, ours))
                note(f"{target.title}: {ours:.1f}")
        best, ours = map(statistics.mean, zip(*scores, strict=True))
        mean: list[Cell] = ["**Mean**", *[""] * len(PEERS), best, f"**{ours:.1f}**"]
        return ["Set", *PEERS, "Best peer", "askroute"], [*rows, mean]

    def with_unanswerable(self) -> list[DataSet]:
        given = [data for data in map(self.read, self.names) if data.unanswerable]
        return given + [
            self.read(name).without_a_fifth() for name in self.args.withhold if name in self.names
        ]

    def decisions(self) -> tuple[list[str], list[list[Cell]]]:
        rows: list[list[Cell]] = []
        for data in self.with_unanswerable():
            with Archive.open(self.archive(data)) as archive:
                rows.append([data.name, *decisions(archive, data.test + data.unanswerable, data.targets[-1])])
        return ["Set", *DECISION_HEADER], rows

    def traffic(self) -> tuple[list[str], list[list[Cell]]]:
        rows: list[list[Cell]] = []
        for data in self.with_unanswerable():
            rows.append([data.name, *after_traffic(self.archive(data), data, self.args.splits)])
            note(str(rows[-1]))
        return [f"Set, after traffic ({self.args.splits} splits)", *DECISION_HEADER], rows


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sets", nargs="+", help="sub-folders; otherwise all that have a test.csv")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES, help="to make")
    parser.add_argument("--effort", choices=EFFORTS, default="balanced", help="askroute's")
    parser.add_argument(
        "--withhold", nargs="*", default=WITHHELD, help="sets to drop a fifth of the answers of"
    )
    parser.add_argument("--splits", type=int, default=10, help="of the traffic table")
    args = parser.parse_args()
    run = Run(args)
    if not run.names:
        parser.error(f"{args.data} has no sub-folder with a test.csv")
    suffix = "" if args.effort == "balanced" else f"-{args.effort}"
    for table in args.tables:
        header, rows = getattr(run, table)()
        publish(table + suffix, header, rows, args.write)


if __name__ == "__main__":
    main()
