"""Users' files to entries, and back. A name is imported on first use, since asking needs none of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askroute.formats.columns import ColumnError as ColumnError
    from askroute.formats.entries import Reading as Reading
    from askroute.formats.entries import read_entries as read_entries
    from askroute.formats.export import write_entries as write_entries
    from askroute.formats.options import ReadOptions as ReadOptions
    from askroute.formats.questions import read_labelled as read_labelled
    from askroute.formats.questions import read_questions as read_questions
    from askroute.formats.rows import Kept as Kept
    from askroute.formats.sources import SUFFIXES as SUFFIXES
    from askroute.formats.sources import Source as Source
    from askroute.formats.table import SkippedRow as SkippedRow
    from askroute.formats.tickets import read_tickets as read_tickets
    from askroute.formats.writer import TableWriter as TableWriter

_MODULES = {
    "ColumnError": "columns",
    "Reading": "entries",
    "read_entries": "entries",
    "write_entries": "export",
    "ReadOptions": "options",
    "read_labelled": "questions",
    "read_questions": "questions",
    "Kept": "rows",
    "SUFFIXES": "sources",
    "Source": "sources",
    "SkippedRow": "table",
    "read_tickets": "tickets",
    "TableWriter": "writer",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
