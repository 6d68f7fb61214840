"""Running ONNX graphs: each run on one thread, and one run on each core."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from askroute.errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Job = TypeVar("Job")
Result = TypeVar("Result")


def open_session(graph: Path | bytes, *, optimise: bool = True) -> "InferenceSession":
    """A single-threaded session. Threads may share it, and it survives a fork.

    `optimise=False` opens a graph that was written in its final form more quickly.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        where = "An ONNX graph" if isinstance(graph, bytes) else graph
        raise ModelError(f"{where} cannot be loaded. Build the archive again. ({error})") from error


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, capped by OMP_NUM_THREADS and its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = os.environ.get("OMP_NUM_THREADS", "")
    if threads.isdecimal() and int(threads):
        cores = min(cores, int(threads))
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroup v2, v1
        try:
            quota, period = " ".join((cgroup / name).read_text(encoding="ascii") for name in names).split()
        except OSError:
            continue
        if quota.isdigit():  # no limit is "max" or "-1"
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="askroute-core")


if hasattr(os, "register_at_fork"):
    # A child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def on_cores(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """`map` on the pool that the whole process shares. A lone job runs in the calling thread.

    `work` should release the GIL, and must not call this with several jobs: it would wait on itself.
    """
    jobs = list(jobs)
    return _pool().map(work, jobs) if len(jobs) > 1 else map(work, jobs)
