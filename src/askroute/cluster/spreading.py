"""Running a function of a model or an encoder over chunks of input, on the workers of a Ray cluster."""

import tempfile
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from askroute.errors import AskrouteError, UnavailableError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_RETRIES = 10
_CHUNKS_PER_CPU = 2
"""One being worked on and one waiting: workers stay busy, and memory does not grow with the input."""


class Portable(Protocol):
    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def warm(self) -> None:
        """Open every file, after which the folder may go."""


_opened: dict[str, Portable] = {}
"""In a worker, the last parcel that it opened."""


@dataclass(frozen=True)
class Parcel:
    """A saved model or encoder in Ray's object store, so that workers need no shared disk."""

    key: str
    kind: type[Portable]
    files: dict[str, Any]

    @classmethod
    def of(cls, subject: Portable) -> Self:
        """It lasts as long as this process's connection to the cluster."""
        import ray

        with tempfile.TemporaryDirectory(prefix="askroute-") as scratch:
            folder = Path(scratch) / "parcel"
            subject.save(folder)
            paths = [path for path in folder.rglob("*") if path.is_file()]
            files = {path.relative_to(folder).as_posix(): ray.put(path.read_bytes()) for path in paths}
        return cls(uuid.uuid4().hex, type(subject), files)

    def open(self) -> Portable:
        import ray

        if self.key not in _opened:
            _opened.clear()
            # Ray ends its workers without notice, so the archive's text must leave their disks at once.
            with tempfile.TemporaryDirectory(prefix="askroute-", ignore_cleanup_errors=True) as scratch:
                for name, reference in self.files.items():
                    path = Path(scratch, name)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(ray.get(reference))
                subject = self.kind.load(Path(scratch))
                subject.warm()
            _opened[self.key] = subject
        return _opened[self.key]


def _work_on(parcel: Parcel, work: Callable[[Any, Chunk], Result], chunk: Chunk) -> Result:
    return work(parcel.open(), chunk)


def _result(reference: Any) -> Any:
    import ray

    try:
        return ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        if isinstance(cause, AskrouteError):
            raise cause from None
        last_line = str(cause).strip().rpartition("\n")[2]
        raise UnavailableError(
            f"A Ray worker failed ({type(cause).__name__}: {last_line}). "
            "Check that each node has memory to spare, and this version of askroute installed."
        ) from error


def spread(
    parcel: Parcel, work: Callable[[Any, Chunk], Result], chunks: Iterable[Chunk]
) -> Generator[Result, None, None]:
    """`work(subject, chunk)` for each chunk, in order, on the cluster that this process is `connected` to.

    Chunks are read only as workers come free. One whose worker dies is run again, and still yields once.
    """
    import ray

    remote: Any = ray.remote(num_cpus=1, max_retries=_RETRIES)(_work_on)
    pending: deque[Any] = deque()
    try:
        for chunk in chunks:
            pending.append(remote.remote(parcel, work, chunk))
            while len(pending) >= _CHUNKS_PER_CPU * max(1, ray.cluster_resources().get("CPU", 0)):
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    finally:
        if ray.is_initialized():
            for reference in pending:
                ray.cancel(reference)
