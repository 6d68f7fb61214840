"""Answers concurrent questions together. A batch is what arrived during the last: none is held back."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from askroute.errors import UnavailableError
from askroute.records import Reply

BATCH_SIZE = 128


class Query(NamedTuple):
    """All that `ask_many` takes besides the questions. Only equal queries can share a call."""

    top: int = 3
    category: str | None = None
    where: tuple[tuple[str, str], ...] = ()


class _Job(NamedTuple):
    questions: Sequence[str]
    query: Query
    future: asyncio.Future[list[Reply]]


_Outcome = tuple[_Job, list[Reply] | Exception]


class Batcher:
    """Runs `answer` on one thread, for the coroutines of one event loop."""

    def __init__(self, answer: Callable[[list[str], Query], list[Reply]], *, max_waiting: int) -> None:
        self._answer = answer
        self._max_waiting = max_waiting
        self._waiting = 0
        self._jobs: deque[_Job] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="askroute-batch")

    async def ask(self, questions: Sequence[str], query: Query) -> list[Reply]:
        """The replies in order, or `UnavailableError` at once when too many questions are waiting."""
        if self._waiting and self._waiting + len(questions) > self._max_waiting:
            raise UnavailableError("The server is overloaded. Try again in a moment.")
        self._waiting += len(questions)
        replies: list[Reply] = []
        try:
            # A long list joins the line a part at a time, so that single questions get in between.
            for start in range(0, len(questions), BATCH_SIZE):
                future = asyncio.get_running_loop().create_future()
                self._jobs.append(_Job(questions[start : start + BATCH_SIZE], query, future))
                if self._draining is None:
                    self._draining = asyncio.create_task(self._drain())
                replies += await future
        finally:
            self._waiting -= len(questions)
        return replies

    def close(self) -> None:
        """Wait for the batch in progress."""
        self._thread.shutdown()

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._jobs:
                for job, outcome in await loop.run_in_executor(self._thread, self._run, self._take()):
                    if job.future.cancelled():
                        continue
                    if isinstance(outcome, Exception):
                        job.future.set_exception(outcome)
                    else:
                        job.future.set_result(outcome)
        finally:
            self._draining = None

    def _take(self) -> list[list[_Job]]:
        groups: defaultdict[Query, list[_Job]] = defaultdict(list)
        size = 0
        while self._jobs and size < BATCH_SIZE:
            job = self._jobs.popleft()
            groups[job.query].append(job)
            size += len(job.questions)
        return list(groups.values())

    def _run(self, groups: list[list[_Job]]) -> list[_Outcome]:
        return [outcome for jobs in groups for outcome in self._run_group(jobs)]

    def _run_group(self, jobs: list[_Job]) -> list[_Outcome]:
        try:
            replies = iter(self._answer([text for job in jobs for text in job.questions], jobs[0].query))
        except Exception as error:
            if len(jobs) == 1 or isinstance(error, UnavailableError):
                return [(job, error) for job in jobs]
            # One caller's bad question must not fail the others, nor its message reach them.
            return self._run([[job] for job in jobs])
        return [(job, [next(replies) for _ in job.questions]) for job in jobs]
