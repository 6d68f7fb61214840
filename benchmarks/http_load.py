"""Starting a server on loopback, and asking it questions as fast as it answers."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
import psutil

HOST = "127.0.0.1"
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def processes(self) -> list[psutil.Process]:
        """Its own and its workers', without the short-lived ones that refit."""
        found = []
        for process in (self.process, *self.process.children()):
            try:
                if "askroute.server.tasks" not in process.cmdline():
                    found.append(process)
            except psutil.NoSuchProcess:
                continue
        return found

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes())

    def megabytes(self) -> float:
        """Resident memory. Files that several workers map are counted once for each."""
        return sum(process.memory_info().rss for process in self.processes()) / 1e6


@contextmanager
def started(arguments: Sequence[str], environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run `python ARGUMENTS --port PORT`, and yield once it answers on /healthz."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, "--port", str(port)], env=environment) as process:
        try:
            server = Server(port, psutil.Process(process.pid))
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while True:
                try:
                    httpx.get(f"{server.url}/healthz", timeout=_PATIENCE_SECONDS, trust_env=False)
                    break
                except httpx.TransportError:
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise SystemExit(f"{' '.join(arguments)} did not start.") from None
                    time.sleep(0.2)
            yield server
        finally:
            process.terminate()


@dataclass
class Load:
    """What came back. Status 0 counts the requests that got no reply."""

    statuses: Counter[int] = field(default_factory=Counter)
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def failed(self) -> int:
        return self.statuses.total() - self.statuses[200]

    @property
    def rate(self) -> float:
        return self.statuses[200] / self.seconds


async def _connection(port: int, questions: Iterator[str], load: Load) -> None:
    # An HTTP library would use more of the shared processors than the server under test does.
    head = f"POST /v1/ask HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n".encode()
    reader, writer = await asyncio.open_connection(HOST, port)
    for question in questions:
        body = json.dumps({"question": question}).encode()
        began = time.perf_counter()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                writer.write(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
                reply = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(_LENGTH.findall(reply)[0]))
        except (OSError, EOFError):
            load.statuses[0] += 1
            writer.close()
            reader, writer = await asyncio.open_connection(HOST, port)
        else:
            load.statuses[int(reply[9:12])] += 1
            load.latencies.append(time.perf_counter() - began)
    writer.close()


async def ask_all(server: Server, questions: Iterable[str], connections: int) -> Load:
    """Each question once, over keep-alive connections that each wait for one reply at a time."""
    load, shared, began = Load(), iter(questions), time.perf_counter()
    await asyncio.gather(*(_connection(server.port, shared, load) for _ in range(connections)))
    load.seconds = time.perf_counter() - began
    return load
