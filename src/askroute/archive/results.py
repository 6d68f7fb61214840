"""What an archive's editing methods report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from askroute.records import Answer, Entry
from askroute.store.queue import QueuedQuestion

if TYPE_CHECKING:
    from askroute.formats import Reading, SkippedRow


@dataclass
class Change:
    """Counts of entries, but for `tickets`. `entries` holds those added or updated, as they are stored."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    tickets: int = 0
    entries: list[Entry] = field(default_factory=list, repr=False)
    reading: "Reading | None" = field(default=None, repr=False)
    skipped_tickets: "Sequence[SkippedRow]" = ()

    def to_dict(self) -> dict[str, Any]:
        counts = ("added", "updated", "removed", "unchanged", "tickets")
        return {name: getattr(self, name) for name in counts} | {"entries": list(map(asdict, self.entries))}


@dataclass
class Conflict:
    """Something that the file and the archive changed differently. The archive's version stands."""

    answer_id: str | None
    question: str
    reason: str
    in_file: str | None
    in_archive: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class SyncResult:
    """What a sync did, or in a dry run would do."""

    added: list[Entry] = field(default_factory=list)
    updated: list[Entry] = field(default_factory=list)
    removed: list[Entry] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    reading: "Reading | None" = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        lists = ("added", "updated", "removed", "conflicts")
        return {name: list(map(asdict, getattr(self, name))) for name in lists}


@dataclass
class ReviewGroup:
    """Queued questions and unlinked tickets that mean much the same. Pass `ids` to act on all of them."""

    ids: list[str]
    count: int
    question: str
    questions: list[QueuedQuestion]
    reasons: dict[str, int]
    suggestions: list[Answer]
    draft: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
