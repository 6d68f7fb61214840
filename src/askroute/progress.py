"""Long work reports its progress here, and whoever runs it chooses how that is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


def _silent(label: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


_display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a piece of work. Call the yielded function with each number of steps done."""
    return _display.get()(label, total)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the tasks started in this block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
