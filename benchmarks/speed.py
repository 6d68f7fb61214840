"""askroute beside sentence-transformers (ST), the published int8 file (Int8) and fastText, end to end."""

import compileall
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import askroute
from askroute.encoder import Encoder
from askroute.encoder.checkpoint import resolve
from askroute.encoder.runtime import usable_cores
from benchmarks import systems
from benchmarks.data import DataSet, questions_of, sample
from benchmarks.encoder import stock_int8
from benchmarks.report import Cell, machine, note, options, publish, ratio
from benchmarks.timing import TIMING_HEADER, Timing, build_afresh, run_python, run_task, time_system

OURS, FAST, ST, INT8, FASTTEXT = "askroute", "askroute --effort fast", "ST", "Int8", "fastText"
WHOLE_PROCESS_ASKS = 3


@dataclass(frozen=True)
class Built:
    system: list[Any]
    """A key of `systems.SYSTEMS`, and the arguments that open it."""
    build_seconds: float | None


def build_all(data: DataSet, source: Path, work: Path) -> dict[str, Built]:
    """Downloads and the encoder's conversion happen once on a machine, so they are done before any timing."""
    Encoder.from_checkpoint(data.encoder)
    checkpoint = resolve(data.encoder)
    dense, linear = work / "st", work / "fasttext"
    for folder in (dense, linear):
        folder.mkdir(parents=True, exist_ok=True)
    rows = questions_of(data.train), data.targets[-1].labels(data.train)

    built = {
        name: Built(["askroute", work / effort], build_afresh(source, work / effort, effort))
        for name, effort in ((OURS, "balanced"), (FAST, "fast"))
    }
    built[ST] = Built(["st", checkpoint, dense], run_task(systems.build_st, checkpoint, dense, *rows)[0])
    if files := stock_int8(data.encoder):
        built[INT8] = Built(["int8", *files, dense], None)
    seconds = run_task(systems.build_fasttext, linear, *rows, usable_cores())[1]
    return built | {FASTTEXT: Built(["fasttext", linear], seconds)}


def whole_process_ask(system: list[Any], questions: list[str]) -> float:
    if system[0] == "askroute":
        runs = [run_python("-m", "askroute", "ask", system[1], "--", question) for question in questions]
    else:
        runs = [run_task(systems.ask_once, system, question) for question in questions]
    return statistics.median(seconds for _, seconds in runs)


def margins(timings: dict[str, Timing], built: dict[str, Built], asks: dict[str, float]) -> dict[str, Cell]:
    ours, fast, st, linear = (timings[name] for name in (OURS, FAST, ST, FASTTEXT))
    int8 = timings.get(INT8)
    return {
        "Batch throughput, against ST": ratio(ours.rate, st.rate),
        "Batch throughput, against Int8": ratio(ours.rate, int8.rate if int8 else None),
        "Points more accurate than ST": f"{ours.accuracy - st.accuracy:+.1f}",
        "p50, times faster than Int8": ratio(int8.p50 if int8 else None, ours.p50),
        "p95, times faster than ST": ratio(st.p95, ours.p95),
        "`askroute build`, against ST's time to encode": ratio(
            built[OURS].build_seconds, built[ST].build_seconds
        ),
        "`askroute ask`, times faster than an ST script": ratio(asks.get(ST), asks.get(OURS)),
        "`--effort fast`, throughput against fastText": ratio(fast.rate, linear.rate),
        "`--effort fast`, points more accurate than fastText": f"{fast.accuracy - linear.accuracy:+.1f}",
    }


def install_megabytes() -> int:
    """The size of a new virtual environment with the base install in it."""
    with tempfile.TemporaryDirectory() as folder:
        run_python("-m", "venv", "--without-pip", folder)
        run_python("-m", "pip", "--python", folder, "install", Path(__file__).parent.parent)
        files = (path for path in Path(folder).rglob("*") if path.is_file() and not path.is_symlink())
        return sum(path.stat().st_size for path in files) // 10**6


def main() -> None:
    parser = options(__doc__)
    sets = ["banking77", "clinc150", "ko_qna_chitchat"]
    parser.add_argument("--sets", nargs="*", default=sets, help="sub-folders")
    parser.add_argument("--install", action="store_true", help="also measure the size of the base install")
    args = parser.parse_args()
    # pip compiles what it installs, the peers included, but not a checkout.
    compileall.compile_dir(Path(askroute.__file__).parent, quiet=1)

    rows: list[list[Cell]] = []
    columns: dict[str, dict[str, Cell]] = {}
    for name in args.sets:
        note(f"Building {name}")
        data = DataSet.read(args.data / name)
        built = build_all(data, args.data / name / "train.csv", args.work / "speed" / name)
        questions = questions_of(sample(data.test, WHOLE_PROCESS_ASKS))
        asks = {system: whole_process_ask(built[system].system, questions) for system in (OURS, FAST, ST)}
        loads = {name: data.test}
        if data.unanswerable:
            loads[f"{name} + unanswerable"] = data.test + data.unanswerable
        for title, asked in loads.items():
            note(f"Asking {title}")
            timings = {system: time_system(b.system, asked, data.targets[-1]) for system, b in built.items()}
            columns[title] = margins(timings, built, asks)
            for system, timing in timings.items():
                ask = f"{asks[system]:.2f}" if system in asks else None
                rows.append([title, system, *timing.cells(), built[system].build_seconds, ask])

    if columns:
        header = ["Set", "System", *TIMING_HEADER, "Build, s", "Whole-process ask, s"]
        publish("speed", header, rows, args.write, machine())
        measures = next(iter(columns.values()))
        table = [[measure, *(column[measure] for column in columns.values())] for measure in measures]
        publish("speed-ratios", ["Measure", *columns], table, args.write)
    if args.install:
        publish("install", ["Install", "MB"], [["Base", install_megabytes()]], args.write)


if __name__ == "__main__":
    main()
