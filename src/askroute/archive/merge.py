"""The three-way merge of a file as it was, the file as it is, and the archive."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any

from askroute.archive.results import Conflict, SyncResult
from askroute.archive.values import content, free_answer_id, identified
from askroute.formats import ids
from askroute.records import Entry
from askroute.store.entries import answer_texts

_MISSING = object()


def _answer_ids(base: Sequence[Entry], theirs: Sequence[Entry], ours: Sequence[Entry]) -> dict[str, str]:
    """The archive's id for each of the file's answers.

    A file with no ids gives a reworded answer a new one, so it is recognised by its questions.
    """
    given = answer_texts(theirs)
    found = {key: key for key, text in given.items() if text is None or key != ids.answer_id(text)}
    claimed = set(found)

    def claim(key: str, ours_key: str | None) -> None:
        if ours_key is not None and key not in found and ours_key not in claimed:
            found[key] = ours_key
            claimed.add(ours_key)

    for known in (answer_texts(base), answer_texts(ours)):
        by_text = {text: key for key, text in known.items()}
        for key, text in given.items():
            claim(key, key if known.get(key) == text else by_text.get(text))
    had = defaultdict(list)
    for entry in base:
        if entry.answer_id is not None and entry.answer_id not in claimed:
            had[entry.question].append(entry.answer_id)
    shared = Counter((e.answer_id, old) for e in theirs if e.answer_id for old in had.get(e.question, ()))
    for (key, old), _ in shared.most_common():
        claim(key, old)
    for key in given:
        claim(key, free_answer_id(key, claimed))
    return found


def _pairs(base: Sequence[Entry], theirs: Sequence[Entry]) -> dict[str, Entry]:
    """For the id of each of the file's rows, the row that it was before, if there was one."""
    keys: list[Callable[[Entry], Hashable]] = [
        lambda entry: entry.id,
        lambda entry: (entry.question, entry.answer_id),
        lambda entry: entry.question,
        lambda entry: entry.answer_id and (entry.answer_id, entry.category),
    ]
    # No two rows of one side have the same content, and most rows of a file never change.
    unpaired = {content(entry): entry for entry in base}
    pairs = {entry.id: old for entry in theirs if (old := unpaired.pop(content(entry), None))}
    base, theirs = list(unpaired.values()), [entry for entry in theirs if entry.id not in pairs]
    for key in keys:
        counts = Counter(map(key, base)), Counter(map(key, theirs))
        before = {key(entry): entry for entry in base}
        for entry in theirs:
            if (value := key(entry)) and counts[0][value] == counts[1][value] == 1:
                pairs[entry.id] = before[value]
        paired = set(map(content, pairs.values()))
        base = [entry for entry in base if content(entry) not in paired]
        theirs = [entry for entry in theirs if entry.id not in pairs]
    return pairs


class Merge:
    """Works out `result`, and the base for the next sync: `rows` by the file's ids, and `kept`.

    A row of the base has the file's content, and the id of the archive's entry for that row.
    Where there is a conflict the old base stays, so the conflict is listed until the two sides agree.
    """

    def __init__(
        self,
        base: Sequence[Entry],
        theirs: Sequence[Entry],
        ours: Sequence[Entry],
        *,
        separator: str,
        purged: Sequence[Entry] = (),
        elsewhere: Collection[str] = (),
        complete: bool = True,
    ) -> None:
        """`elsewhere` has the ids that other files hold. Unless `complete`, rows of this one were skipped."""
        self.result = SyncResult()
        self.rows: dict[str, Entry] = {}
        self.kept: list[Entry] = []
        self._separator = separator
        self._ours = {entry.id: entry for entry in ours}
        self._twins = {content(entry): entry for entry in ours}
        self._old_texts, self._our_texts = answer_texts(base), answer_texts(ours)
        self._texts: dict[str | None, tuple[str | None, str | None]] = {None: (None, None)}
        self._gone = (self._old_texts.keys() | answer_texts(purged).keys()) - self._our_texts.keys()
        self._purged = {entry.id for entry in purged} - self._ours.keys()

        renamed = _answer_ids(base, theirs, ours)
        theirs = [
            entry
            if (key := renamed.get(entry.answer_id or "")) == entry.answer_id
            else replace(entry, answer_id=key)
            for entry in theirs
        ]
        pairs = _pairs(base, theirs)
        for entry in theirs:
            if entry.answer_id not in self._texts:
                self._texts[entry.answer_id] = self._merge_text(entry)
        for entry in theirs:
            if entry.id in pairs:
                self._changed(pairs[entry.id], entry)
            else:
                self._added(entry)

        staying = {*elsewhere, *(entry.id for entry in self.rows.values())}
        known = {*elsewhere, *(entry.id for entry in base)}
        extended = {e.answer_id for e in ours if e.id not in known} - self._texts.keys()
        for old in base:
            if old.id not in staying and old.id in self._ours:
                self._removed(old, old.answer_id in extended, complete)

    def _conflict(self, entry: Entry, reason: str, in_file: Any, in_archive: Any) -> None:
        def shown(value: Any) -> str | None:
            if value is None or value is _MISSING:
                return None
            return self._separator.join(value) if isinstance(value, tuple) else str(value)

        self.result.conflicts.append(
            Conflict(entry.answer_id, entry.question, reason, shown(in_file), shown(in_archive))
        )

    def _three_way(self, entry: Entry, what: str, old: Any, theirs: Any, ours: Any) -> tuple[Any, Any]:
        """The value for the archive, and that for the next base."""
        if theirs in (old, ours):
            return ours, theirs
        if ours == old:
            return theirs, theirs
        self._conflict(entry, f"both changed the {what}", theirs, ours)
        return ours, old

    def _merge_text(self, entry: Entry) -> tuple[str | None, str | None]:
        key, text = entry.answer_id or "", entry.answer
        # A generated id proves what the text first was, even where this file has no base.
        old = self._old_texts.get(key, text if text and key == ids.answer_id(text) else None)
        if key in self._our_texts:
            return self._three_way(entry, "answer", old, text or old, self._our_texts[key])
        if key in self._old_texts and text and text != old:
            self._conflict(entry, "the file changed what the archive removed", text, None)
            return old, old
        return text, text

    def _changed(self, old: Entry, entry: Entry) -> None:
        ours = self._ours.get(old.id)
        if old == entry == ours and self._texts[entry.answer_id] == (old.answer, old.answer):
            self.rows[entry.id] = old
            return
        if ours is None or (entry.answer_id in self._gone and entry.answer_id != old.answer_id):
            if content(entry) != content(old):
                self._conflict(entry, "the file changed what the archive removed", entry.question, None)
            self.rows[entry.id] = replace(old, answer=self._text(old.answer_id, 1))
            return
        merged: dict[str, Any] = {"metadata": {}}
        base: dict[str, Any] = {"metadata": {}}
        for name in ("question", "answer_id", "category"):
            versions = (getattr(each, name) for each in (old, entry, ours))
            merged[name], base[name] = self._three_way(ours, name.replace("_", " "), *versions)
        for name in {**ours.metadata, **entry.metadata}:
            versions = (each.metadata.get(name, _MISSING) for each in (old, entry, ours))
            for fields, value in zip((merged, base), self._three_way(ours, name, *versions), strict=True):
                if value is not _MISSING:
                    fields["metadata"][name] = value
        self.rows[entry.id] = Entry(old.id, answer=self._text(base["answer_id"], 1), **base)
        self._update(ours, Entry(old.id, answer=self._text(merged["answer_id"], 0), **merged))

    def _text(self, answer_id: str | None, side: int) -> str | None:
        """An answer's text in the archive (side 0) or in the next base (side 1)."""
        if answer_id in self._texts:
            return self._texts[answer_id][side]
        return (self._our_texts, self._old_texts)[side].get(answer_id or "")

    def _update(self, ours: Entry, new: Entry) -> None:
        if new != ours:
            self.result.updated.append(new)

    def _added(self, entry: Entry) -> None:
        text, base_text = self._texts[entry.answer_id]
        if twin := self._twins.get(content(entry)):
            self._update(twin, replace(twin, answer=text, metadata={**entry.metadata, **twin.metadata}))
            self.rows[entry.id] = replace(entry, id=twin.id, answer=base_text)
        elif entry.id in self._purged or entry.answer_id in self._gone:
            self._conflict(entry, "the file adds what the archive removed", entry.question, None)
        else:
            new = identified(replace(entry, answer=text))
            self.result.added.append(new)
            self.rows[entry.id] = replace(new, answer=base_text)

    def _removed(self, old: Entry, extended: bool, complete: bool) -> None:
        ours = self._ours[old.id]
        reworded = ours.answer != old.answer and old.answer_id not in self._texts
        if not complete:
            reason = "the file lacks this row, but it may be one of those skipped"
        elif content(ours) != content(old) or reworded:
            reason = "the file removed a row that the archive changed"
        elif extended:
            reason = "the file removed an answer that the archive added a question to"
        else:
            self.result.removed.append(ours)
            return
        self._conflict(ours, reason, None, ours.answer or ours.question)
        self.kept.append(replace(old, answer=self._text(old.answer_id, 1)))
