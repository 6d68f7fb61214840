"""`build` and `ask --file` on one Ray worker against two, each a one-core node on loopback."""

import json
import shutil
from pathlib import Path

from ray.cluster_utils import Cluster

from askroute.cluster.connection import NO_ACCELERATORS, keeping_to_loopback
from askroute.formats import TableWriter
from benchmarks.data import questions_of, read_rows
from benchmarks.report import machine, note, options, publish
from benchmarks.timing import run_python


def measure(train: Path, questions: Path, archive: Path, *ray: str) -> tuple[float, float, list[list[str]]]:
    """The seconds of both whole commands, and each question's decision, category and answers."""
    shutil.rmtree(archive, ignore_errors=True)
    building = run_python("-m", "askroute", "build", train, "-o", archive, *ray)[1]
    output, asking = run_python("-m", "askroute", "ask", archive, "--file", questions, "--json", *ray)
    replies = map(json.loads, output.splitlines())
    return (
        building,
        asking,
        [[r["decision"], r["category"], *(answer["id"] for answer in r["answers"])] for r in replies],
    )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--set", default="trec", help="the data set to build")
    parser.add_argument("--questions", type=int, default=8192, help="how many of `scale` to ask")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    asked = questions_of(read_rows(arguments.data / "scale" / "questions.csv"))[: arguments.questions]
    questions = arguments.work / "cluster-questions.csv"
    with TableWriter(questions, ["question"]) as table:
        for question in asked:
            table.write([question])
    paths = (arguments.data / arguments.set / "train.csv", questions, arguments.work / "cluster.askroute")

    runs = {"No Ray, all cores": measure(*paths)}
    with keeping_to_loopback():
        nodes = Cluster()
        try:
            for name in ("One worker", "Two workers"):
                note(name)
                nodes.add_node(num_cpus=1, include_dashboard=False, **NO_ACCELERATORS)
                runs[name] = measure(*paths, "--ray", nodes.address)
        finally:
            nodes.shutdown()
    expected = next(iter(runs.values()))[2]
    rows = [
        [name, building, asking, len(asked) / asking, "yes" if replies == expected else "NO"]
        for name, (building, asking, replies) in runs.items()
    ]
    header = ["Run", "build, s", "ask --file, s", "Questions/s", "Same replies"]
    caption = f"{arguments.set}, asked {len(asked):,} web questions; whole processes. {machine()}"
    publish("cluster", header, rows, arguments.write, caption)


if __name__ == "__main__":
    main()
