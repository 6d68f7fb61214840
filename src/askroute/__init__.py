"""Route a question to its category and its best stored answers, or say that none fits."""

from typing import TYPE_CHECKING, Any

from askroute.errors import AskrouteError
from askroute.records import Reply

if TYPE_CHECKING:
    from askroute.archive import Archive

__all__ = ["Archive", "AskrouteError", "Reply"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `askroute --help` does not wait for numpy.
    if name == "Archive":
        from askroute.archive import Archive

        return Archive
    raise AttributeError(f"module 'askroute' has no attribute {name!r}")
