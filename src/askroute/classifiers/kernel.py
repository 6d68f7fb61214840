"""The default classifier on its own. Beside the default matcher, one solve serves both instead."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Floats, load_json, save_json
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Batch, Corpus, Search
from askroute.settings import Settings


@dataclass(frozen=True)
class KernelClassifier:
    matcher: KernelMatcher
    count: int

    @classmethod
    def fit(cls, corpus: Corpus, validation: Corpus, settings: Settings) -> Self:
        matcher = KernelMatcher.fit(replace(corpus, answers=np.full(len(corpus), -1)), settings)
        return cls(replace(matcher, ridge=None), len(corpus.category_paths))

    @cached_property
    def _search(self) -> Search:
        return Search(1, self.matcher.answers, self.matcher.categories)

    def probabilities(self, batch: Batch) -> Floats:
        scores = self.matcher.match(batch, self._search).categories
        assert scores is not None
        # Squaring quiets the many small scores that ridge regression leaves on wrong categories.
        weights = np.pad(scores.clip(0) ** 2 + 1e-9, ((0, 0), (0, self.count - scores.shape[1])))
        return weights / weights.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        save_json(folder / "categories.json", self.count)
        self.matcher.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(KernelMatcher.load(folder), load_json(folder / "categories.json"))
