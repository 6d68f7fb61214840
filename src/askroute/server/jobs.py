"""Runs heavy tasks in child processes, where they hold neither the server's interpreter nor its memory."""

import asyncio
import json
import os
import subprocess
import sys
from typing import Any

from askroute import errors
from askroute.encoder.runtime import usable_cores
from askroute.errors import AskrouteError, UnavailableError

MAX_CHILDREN = 4


class Jobs:
    """Calls the functions of `askroute.server.tasks` by name, on the archive at `location`."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._children: set[subprocess.Popen[bytes]] = set()
        self._shared: dict[str, tuple[int, asyncio.Task[Any]]] = {}

    async def run(self, task: str, **arguments: Any) -> Any:
        """The task's result. It raises what the task raised."""
        if len(self._children) >= MAX_CHILDREN:
            raise UnavailableError("The server is busy with other imports or reports. Try again in a moment.")
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "askroute.server.tasks"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # On a busy server, a thread for every core would spend its time spinning for the others.
            env=os.environ | {"OMP_NUM_THREADS": str(max(1, usable_cores() // 2))},
        )
        self._children.add(child)
        try:
            # Through the pipe, since a command line would show a database password to other users.
            order = json.dumps([task, self._location, arguments]).encode()
            output, _ = await asyncio.to_thread(child.communicate, order)
        finally:
            child.kill()
            self._children.discard(child)
        if child.returncode:
            raise AskrouteError(f"The task {task!r} ended with status {child.returncode}.")
        outcome = json.loads(output)
        if "error" in outcome:
            raise getattr(errors, outcome["error"])(outcome["message"])
        return outcome["result"]

    async def share(self, task: str, *, revision: int) -> Any:
        """Like `run`, but callers join a run in progress, and its result is kept while `revision` lasts."""
        last, run = self._shared.get(task, (None, None))
        if run is None or (run.done() and (revision != last or run.exception())):
            run = asyncio.create_task(self.run(task))
            self._shared[task] = revision, run
        return await asyncio.shield(run)

    def close(self) -> None:
        """End the children. A store changes in one transaction, so nothing is left half done."""
        for _, run in self._shared.values():
            run.cancel()
        for child in self._children:
            child.kill()
