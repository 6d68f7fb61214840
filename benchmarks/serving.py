"""`askroute serve` beside FastAPI with sentence-transformers, on loopback; or, with --soak, for minutes."""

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
from benchmarks.report import Cell, machine, note, options, publish, ratio
from benchmarks.serving_soak import SOAK_HEADER, soak

_KEY = secrets.token_urlsafe()
_PEER_QUESTIONS = 500
"""The peers are slow, and their rate has settled by then."""
_HEADER = (
    *("Server", "Requests/s", "Against the faster peer", "Alone, p50 ms", "Loaded, p50 ms", "Loaded, p99 ms"),
    *("CPU ms a request", "Memory, MB", "Failed"),
)


def _askroute(archive: Path, workers: int) -> AbstractContextManager[Server]:
    environment = os.environ | {"ASKROUTE_ADMIN_KEY": _KEY, "ASKROUTE_API_KEY": ""}
    return started(["-m", "askroute", "serve", str(archive), "--workers", str(workers)], environment)


def _measure(server: Server, questions: Sequence[str], connections: int) -> tuple[float, list[Cell]]:
    """No question comes twice: a tenth warm the server, a tenth come one by one, and the rest together."""
    tenth = len(questions) // 10
    asyncio.run(ask_all(server, questions[:tenth], connections))
    alone = asyncio.run(ask_all(server, questions[tenth : 2 * tenth], 1))
    before = server.cpu_seconds()
    load = asyncio.run(ask_all(server, questions[2 * tenth :], connections))
    cpu = (server.cpu_seconds() - before) / load.statuses.total()
    times = [np.median(alone.latencies), *np.percentile(load.latencies, [50, 99]), cpu]
    return load.rate, [*(1000 * time for time in times), server.megabytes(), alone.failed + load.failed]


def compare(
    folder: Path, archive: Path, questions: Sequence[str], connections: int, workers: int
) -> list[list[Cell]]:
    peer = ["-m", "benchmarks.serving_peer", str(folder), str(archive.with_name("peer.npy"))]
    servers = {
        "FastAPI + sentence-transformers, `def`": started([*peer, "--threaded"]),
        "FastAPI + sentence-transformers, `async def`": started(peer),
        **{f"askroute, `--workers {count}`": _askroute(archive, count) for count in sorted({1, workers})},
    }
    results = {}
    for name, starting in servers.items():
        note(name)
        with starting as server:
            asked = questions[:_PEER_QUESTIONS] if name.startswith("FastAPI") else questions
            results[name] = _measure(server, asked, connections)
    best_peer = max(rate for name, (rate, _) in results.items() if name.startswith("FastAPI"))
    return [[name, rate, ratio(rate, best_peer), *cells] for name, (rate, cells) in results.items()]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--set", default="banking77", help="the data set to serve")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="load askroute alone, with edits")
    parser.add_argument("--connections", type=int, default=32, help="requests in flight at once")
    parser.add_argument("--workers", type=int, default=1, help="askroute's processes")
    parser.add_argument("--questions", type=int, default=10_000, help="the most test questions to use")
    given = parser.parse_args()
    folder = given.data / given.set
    questions = sample(list(dict.fromkeys(questions_of(DataSet.read(folder).test))), given.questions)
    setting = f"{given.set}, {given.connections} connections. {machine()} The load shares those cores."
    given.work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=given.work) as work:
        archive = Path(work, "served.askroute")
        Archive.build(folder / "train.csv", archive).close()
        if given.soak:
            with _askroute(archive, given.workers) as server:
                rows, outcome = asyncio.run(soak(server, _KEY, questions, 60 * given.soak, given.connections))
            publish("soak", SOAK_HEADER, rows, given.write, f"{outcome} {setting}")
        else:
            rows = compare(folder, archive, questions, given.connections, given.workers)
            counts = f"{len(questions):,} distinct questions (for a peer, the first {_PEER_QUESTIONS})"
            publish("serving", _HEADER, rows, given.write, f"{counts} of {setting}")


if __name__ == "__main__":
    main()
