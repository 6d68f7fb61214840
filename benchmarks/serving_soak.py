"""Minutes of full load on one server, while its archive is edited and refitted."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence

import httpx
import numpy as np

from benchmarks.http_load import Server, ask_all
from benchmarks.report import Cell, note

SOAK_HEADER = ("Until, s", "Requests/s", "p99 ms", "Slowest, ms", "Failed", "Memory, MB")
INTERVALS = 10
EDIT_PAUSE_SECONDS = 0.5


class Editor:
    """Adds, changes and removes answers, and remembers what the server acknowledged."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._expected: dict[int, str | None] = {}
        self.acknowledged = self.failed = self.unseen = 0

    async def run(self, until: float) -> None:
        for number in itertools.count():
            if time.monotonic() > until:
                return
            entry = {"question": _question(number), "answer_id": f"soak-{number}", "answer": "It is open."}
            await self._edit(number, "It is open.", "POST", "/v1/entries", {"entries": [entry]})
            path = f"/v1/answers/soak-{number}"
            if number % 3 == 1:
                await self._edit(number, "It has moved.", "PATCH", path, {"answer": "It has moved."})
            elif number % 3 == 2:
                await self._edit(number, None, "DELETE", path, None)

    async def _edit(self, number: int, text: str | None, method: str, path: str, body: object) -> None:
        await asyncio.sleep(EDIT_PAUSE_SECONDS)
        if (await self._client.request(method, path, json=body)).is_success:
            self.acknowledged += 1
            self._expected[number] = text
            self.unseen += await self._served(number) != text
        else:
            self.failed += 1

    async def _served(self, number: int) -> str | None:
        reply = await self._client.post("/v1/ask", json={"question": _question(number)})
        answers = reply.raise_for_status().json()["answers"]
        return next((answer["text"] for answer in answers if answer["id"] == f"soak-{number}"), None)

    async def lost(self) -> int:
        return sum([await self._served(number) != text for number, text in self._expected.items()])


def _question(number: int) -> str:
    return f"Is the kiosk on platform {number} open?"


def _distinct(questions: Sequence[str]) -> Iterator[str]:
    for turn in itertools.count():
        yield from (f"{question} {turn}" if turn else question for question in questions)


async def _refit(client: httpx.AsyncClient, after: float) -> str:
    await asyncio.sleep(after)
    began = time.monotonic()
    status = (await client.post("/v1/refit")).status_code
    return f"A refit asked for at {after:.0f} s took {time.monotonic() - began:.0f} s (status {status})."


async def soak(
    server: Server, key: str, questions: Sequence[str], seconds: float, connections: int
) -> tuple[list[list[Cell]], str]:
    """A row for each interval of the run, and what became of the questions and edits."""
    headers = {"Authorization": f"Bearer {key}"}
    async with httpx.AsyncClient(
        base_url=server.url, headers=headers, timeout=3600, trust_env=False
    ) as client:
        editor, began, stream = Editor(client), time.monotonic(), _distinct(questions)
        editing = asyncio.create_task(editor.run(began + seconds))
        refitting = asyncio.create_task(_refit(client, seconds / 10))
        rows: list[list[Cell]] = []
        asked = failed = 0
        for interval in range(1, INTERVALS + 1):
            end = began + seconds * interval / INTERVALS
            in_time = itertools.takewhile(lambda _, end=end: time.monotonic() < end, stream)
            load = await ask_all(server, in_time, connections)
            asked, failed = asked + load.statuses.total(), failed + load.failed
            p99, slowest = 1000 * np.percentile(load.latencies or [np.nan], [99, 100])
            rows.append([round(end - began), load.rate, p99, slowest, load.failed, server.megabytes()])
            note(f"{end - began:.0f} s: {asked:,} asked, {failed:,} failed, {server.megabytes():.0f} MB")
        await editing
        return rows, (
            f"{asked:,} distinct questions, of which {failed:,} failed. {await refitting} "
            f"Edits: {editor.acknowledged:,} acknowledged, {editor.failed} failed, "
            f"{editor.unseen} not seen by the next question, {await editor.lost()} lost at the end."
        )
