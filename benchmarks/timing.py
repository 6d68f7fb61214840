"""Timing whole processes, and the systems that run in them."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import systems
from benchmarks.data import Row, Target, questions_of, sample
from benchmarks.report import Cell

LONE_QUESTIONS = 300
TIMING_HEADER = ["Batch, questions/s", "p50, ms", "p95, ms", "Peak memory, MB", "Right, %"]


@dataclass(frozen=True)
class Timing:
    answers: list[str | None]
    rate: float
    p50: float
    p95: float
    megabytes: int | None
    accuracy: float

    def cells(self) -> list[Cell]:
        return [self.rate, f"{self.p50:.2f}", f"{self.p95:.2f}", self.megabytes, self.accuracy]


def run_python(*arguments: str | Path, stdin: str = "") -> tuple[str, float]:
    """A process's output, and its seconds from start to exit."""
    command = [sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{process.stderr}")
    return process.stdout, time.perf_counter() - start


def run_task(task: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of a function of `systems` in a new process, and that process's seconds."""
    stdin = json.dumps(arguments, default=str)
    output, seconds = run_python("-m", systems.__name__, task.__name__, stdin=stdin)
    return json.loads(output.splitlines()[-1]), seconds


def build_afresh(source: Path, archive: Path, effort: str) -> float:
    """The seconds of `askroute build`, with no earlier archive to lend it vectors."""
    shutil.rmtree(archive, ignore_errors=True)
    return run_python("-m", "askroute", "build", source, "-o", archive, "--effort", effort)[1]


def time_system(system: Sequence[Any], rows: Sequence[Row], target: Target) -> Timing:
    """Ask each row's question once: some alone, the rest in one batch. Accuracy is over the answerable."""
    rows = sample(rows, len(rows))
    questions, lone = questions_of(rows), min(LONE_QUESTIONS, len(rows) // 2)
    warm_up = [question[::-1] for question in questions[:8]]
    result = run_task(systems.measure, system, warm_up, questions[:lone], questions[lone:])[0]
    scored = [pair for pair in zip(result["answers"], rows, strict=True) if pair[1].get(target.column)]
    return Timing(**result, accuracy=target.accuracy(*zip(*scored, strict=True)))
