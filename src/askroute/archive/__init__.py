"""The one entry point: build, open, ask and edit an archive."""

from askroute.archive.archive import Archive
from askroute.archive.results import Change, Conflict, ReviewGroup, SyncResult

__all__ = ["Archive", "Change", "Conflict", "ReviewGroup", "SyncResult"]
