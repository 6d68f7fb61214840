"""The rows that a question may reach: those not removed, and within the asker's filter."""

import json
from collections.abc import Mapping
from functools import cache, cached_property

import numpy as np

from askroute.arrays import Bools, Floats, Ints
from askroute.engine.catalog import Catalog
from askroute.errors import NotFoundError
from askroute.parts import Search
from askroute.records import Category, metadata_matches


def _first_of(groups: Ints, members: Ints, count: int) -> Ints:
    """The first member of each group, or -1. One more -1 follows, for the group -1 to pick."""
    first = np.full(count + 1, np.iinfo(np.int32).max, np.int32)
    np.minimum.at(first, groups, members.astype(np.int32))
    first[first == np.iinfo(np.int32).max] = first[-1] = -1
    return first


class Scope:
    """In a *plain* classifier, which has no answers, categories stand in for them as labels."""

    def __init__(
        self,
        catalog: Catalog,
        plain: bool,
        category: str | None = None,
        where: Mapping[str, str] | None = None,
    ) -> None:
        self.catalog = catalog
        self.named: Category = ()
        """The levels of the category that the asker gave."""
        live = np.flatnonzero(catalog.entry_rows >= 0)
        self.plain = plain and not (catalog.row_answers[catalog.entry_rows[live]] >= 0).any()
        if category:
            live = live[self._within(category)[catalog.row_categories[catalog.entry_rows[live]]]]
        if where:
            passes = cache(lambda text: bool(text) and metadata_matches(json.loads(text), where))
            live = live[np.fromiter(map(passes, catalog.metadata), bool, len(catalog.metadata))[live]]

        rows = catalog.entry_rows[live]
        self.entries = _first_of(rows, live, len(catalog.row_answers))
        """The entry that each row is shown as, or -1. A learned row borrows one from its answer."""
        self.answer_entries = _first_of(catalog.row_answers[rows], live, len(catalog.labels))
        self.category_rows = _first_of(catalog.row_categories[rows], rows, len(catalog.categories))
        learned = catalog.learned_rows
        self.entries[learned] = self.answer_entries[catalog.row_answers[learned]]
        unanswered = learned[catalog.row_answers[learned] < 0]
        self.entries[unanswered] = self.entries[self.category_rows[catalog.row_categories[unanswered]]]

        is_open = self.entries[:-1] >= 0
        self.categories = np.where(
            is_open & (self.category_rows[catalog.row_categories] >= 0), catalog.row_categories, -1
        )
        answers = np.where(is_open, np.append(catalog.labels, -1)[catalog.row_answers], -1)
        self.labels = self.categories if self.plain else answers
        self.has_rows = bool((self.labels >= 0).any() or (self.categories >= 0).any())
        self._searches: dict[tuple[int, Category | None], Search] = {}

    def _within(self, category: str) -> Bools:
        separator, names = self.catalog.separator, self.catalog.category_names
        levels = [level.strip() for level in category.split(separator)] if separator else [category]
        prefix = separator.join(filter(None, levels))
        within = np.array(
            [name is not None and (name + separator).startswith(prefix + separator) for name in names]
        )
        if not within.any():
            tops = sorted({path[0] for path in self.catalog.categories})
            known = f"They begin: {', '.join(tops[:20])}." if tops else "This archive has none."
            raise NotFoundError(f"There is no category {category!r}. {known}")
        self.named = tuple(levels)
        return within

    def search(self, top: int, route: Category | None = None, fitted_rows: int = 0) -> Search:
        """A route holds its category, and the rows that no classifier leads to: new or uncategorised."""
        if (search := self._searches.get((top, route))) is None:
            labels, categories = self.labels, self.categories
            if route is not None:
                inside = np.array([*(path[: len(route)] == route for path in self.catalog.categories), True])
                is_open = inside[categories]
                is_open[fitted_rows:] = True
                labels, categories = np.where(is_open, labels, -1), np.where(is_open, categories, -1)
            if len(self._searches) * len(labels) > 4_000_000:
                self._searches.clear()
            search = self._searches[top, route] = Search(top, labels, categories, route)
        return search

    def rows_of(self, label: int) -> Ints:
        rows, labels = self._by_label
        return rows[labels.searchsorted(label) : labels.searchsorted(label, "right")]

    @cached_property
    def _by_label(self) -> tuple[Ints, Ints]:
        rows = np.argsort(self.labels, kind="stable")
        return rows, self.labels[rows].astype(np.intp)

    @cached_property
    def open_answers(self) -> Ints:
        return np.flatnonzero(self.answer_entries >= 0)

    @cached_property
    def twins(self) -> dict[int, list[int]]:
        """The open answers of each label that has more than one."""
        labels = self.catalog.labels[self.open_answers]
        shared = np.bincount(labels)[labels] > 1
        twins: dict[int, list[int]] = {}
        for label, answer in zip(labels[shared].tolist(), self.open_answers[shared].tolist(), strict=True):
            twins.setdefault(label, []).append(answer)
        return twins

    @cached_property
    def _levels(self) -> list[tuple[Ints, Ints, Ints]]:
        """For each upper level: each category's branch, the categories by branch, and where each starts."""
        paths = self.catalog.categories
        levels: list[tuple[Ints, Ints, Ints]] = []
        for depth in range(1, max(map(len, paths), default=0)):
            numbers: dict[Category, int] = {}
            branches = np.array([numbers.setdefault(path[:depth], len(numbers)) for path in paths])
            order = np.argsort(branches, kind="stable")
            levels.append((branches, order, branches[order].searchsorted(np.arange(len(numbers)))))
        return levels

    def choose_categories(self, scores: Floats | None, questions: int) -> tuple[Ints, Floats]:
        """Each question's category, level by level from summed scores; its score, and the best other."""
        allowed = self.category_rows[:-1] >= 0
        if scores is None or not allowed.any():
            return np.full(questions, -1), np.zeros((questions, 2))
        scores = np.pad(scores, ((0, 0), (0, len(allowed) - scores.shape[1]))) * allowed
        for branches, order, starts in self._levels:
            sums = np.add.reduceat(scores[:, order], starts, axis=1)[:, branches]
            allowed = allowed & (branches == branches[np.where(allowed, sums, -np.inf).argmax(axis=1), None])
        chosen = np.arange(questions), np.where(allowed, scores, -np.inf).argmax(axis=1)
        own = scores[chosen]
        scores[chosen] = 0
        return chosen[1], np.column_stack([own, scores.max(axis=1)])
