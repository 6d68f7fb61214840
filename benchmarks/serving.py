"""`askroute serve` beside FastAPI with sentence-transformers, on loopback. The load shares their processors.

python -m benchmarks.serving DATA_FOLDER/banking77
python -m benchmarks.serving DATA_FOLDER/banking77 --soak 10
"""

import argparse
import asyncio
import os
import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from askroute import Archive
from benchmarks.data import DataSet, questions_of, sample
from benchmarks.http_load import Server, ask_all, started
from benchmarks.serving_soak import soak

_KEY = secrets.token_urlsafe()


def _askroute(archive: Path, workers: int) -> AbstractContextManager[Server]:
    environment = os.environ | {"ASKROUTE_ADMIN_KEY": _KEY, "ASKROUTE_API_KEY": ""}
    return started(["-m", "askroute", "serve", str(archive), "--workers", str(workers)], environment)


def _measure(server: Server, questions: Sequence[str], connections: int) -> list[float]:
    """No question comes twice: a tenth warm the server, a tenth come one by one, and the rest together."""
    tenth = len(questions) // 10
    asyncio.run(ask_all(server, questions[:tenth], connections))
    alone = asyncio.run(ask_all(server, questions[tenth : 2 * tenth], 1))
    before = server.cpu_seconds()
    load = asyncio.run(ask_all(server, questions[2 * tenth :], connections))
    cpu = (server.cpu_seconds() - before) / load.statuses.total()
    times = [np.median(alone.latencies), *np.percentile(load.latencies, [50, 99]), cpu]
    return [load.rate, *(1000 * time for time in times), server.megabytes(), alone.failed + load.failed]


def compare(folder: Path, archive: Path, questions: Sequence[str], connections: int, workers: int) -> None:
    peer = ["-m", "benchmarks.serving_peer", str(folder)]
    servers = {
        "FastAPI + sentence-transformers, `def`": started([*peer, "--threaded"]),
        "FastAPI + sentence-transformers, `async def`": started(peer),
        **{f"askroute, `--workers {count}`": _askroute(archive, count) for count in sorted({1, workers})},
    }
    results = {}
    for name, starting in servers.items():
        with starting as server:
            results[name] = _measure(server, questions, connections)
    best_peer = max(figures[0] for name, figures in results.items() if name.startswith("FastAPI"))
    print(f"{folder.name}: {len(questions):,} distinct questions, {connections} connections\n")
    print(
        "| Server | Requests/s | Against the faster peer | Alone, p50 (ms) | Loaded, p50 (ms) "
        "| Loaded, p99 (ms) | CPU a request (ms) | Memory (MB) | Failed |"
    )
    print("| --- " + "| ---: " * 8 + "|")
    for name, (rate, *times, memory, failed) in results.items():
        cells = [f"{rate:,.0f}", f"{rate / best_peer:.1f}x", *(f"{time:.2f}" for time in times)]
        print(f"| {name} | {' | '.join(cells)} | {memory:,.0f} | {failed} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="One data set's folder.")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="Load askroute alone, with edits.")
    parser.add_argument("--connections", type=int, default=32)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--questions", type=int, default=10_000, help="The most test questions to use.")
    options = parser.parse_args()
    distinct = list(dict.fromkeys(questions_of(DataSet.read(options.data).test)))
    questions = sample(distinct, options.questions)
    with TemporaryDirectory() as work:
        archive = Path(work, "served.askroute")
        Archive.build(options.data / "train.csv", archive).close()
        if options.soak:
            with _askroute(archive, options.workers) as server:
                asyncio.run(soak(server, _KEY, questions, 60 * options.soak, options.connections))
        else:
            compare(options.data, archive, questions, options.connections, options.workers)


if __name__ == "__main__":
    main()
