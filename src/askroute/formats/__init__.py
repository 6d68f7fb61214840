"""Users' files to entries, and back."""

from askroute.formats.columns import ColumnError
from askroute.formats.entries import Reading, read_entries
from askroute.formats.export import write_entries
from askroute.formats.options import ROLES, ReadOptions
from askroute.formats.questions import QuestionStream, read_labelled, read_questions
from askroute.formats.sources import SUFFIXES, Source
from askroute.formats.table import SkippedRow
from askroute.formats.tickets import read_tickets
from askroute.formats.writer import TableWriter

__all__ = [
    "ROLES",
    "SUFFIXES",
    "ColumnError",
    "QuestionStream",
    "ReadOptions",
    "Reading",
    "SkippedRow",
    "Source",
    "TableWriter",
    "read_entries",
    "read_labelled",
    "read_questions",
    "read_tickets",
    "write_entries",
]
