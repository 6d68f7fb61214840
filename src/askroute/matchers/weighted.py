"""Jang and Kwon's matcher: a weighted sum of similarities under several sentence embeddings."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from askroute.arrays import Ints, load_json, save_json
from askroute.errors import InputError
from askroute.matchers.embedded import Embedded
from askroute.matchers.embeddings import EMBEDDINGS
from askroute.matchers.ranking import best_answers, joined, no_matches
from askroute.parts import Batch, Corpus, Matches, Search
from askroute.progress import task
from askroute.records import Category
from askroute.settings import Settings
from askroute.text.stop_words import stop_words, without
from askroute.text.vocabulary import Documents
from askroute.text.words import words

_TERM = re.compile(r"\s*(?:(\d*\.?\d+)\s*\*\s*)?(\w+)\s*")
_WHOLE: Category = ()
_CELLS_AT_ONCE = 4_000_000


def parse_weights(matcher: str) -> dict[str, float]:
    """`3*tfidf+word2vec` as each embedding's share of the score."""
    weights: dict[str, float] = defaultdict(float)
    for term in matcher.split("+"):
        found = _TERM.fullmatch(term)
        if not found or found[2] not in EMBEDDINGS or float(found[1] or 1) == 0:
            raise InputError(
                f"--matcher {matcher!r} is not known. Choose kernel, or from {', '.join(EMBEDDINGS)}: one, "
                "or a sum with weights above 0, such as tfidf+word2vec or 0.7*tfidf+0.3*sentence."
            )
        weights[found[2]] += float(found[1] or 1)
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def _rows_by_route(corpus: Corpus, level: int | None) -> dict[Category, Ints]:
    """All rows under `_WHOLE`, and given a level, those of each category cut to it."""
    routes: dict[Category, list[int]] = defaultdict(list)
    if level is not None:
        for row, category in enumerate(corpus.categories.tolist()):
            if category >= 0:
                routes[corpus.category_paths[category][:level]].append(row)
    return {route: np.array(rows) for route, rows in routes.items()} | {_WHOLE: np.arange(len(corpus))}


def _content(batch: Batch, stop: frozenset[str]) -> Documents:
    return [without(stop, text) for text in batch.words]


@dataclass(frozen=True)
class WeightedMatcher:
    weights: dict[str, float]
    distance: str
    stop: frozenset[str]
    route_level: int | None
    """Under hard routing, the level at which each category has embeddings of its own."""
    embedded: dict[tuple[str, Category], Embedded]
    """By embedding and route. Every embedding is also there for the whole archive."""

    @classmethod
    def fit(cls, corpus: Corpus, settings: Settings) -> Self:
        weights, stop = parse_weights(settings.matcher), stop_words(settings.stop_words)
        level = settings.route_level if settings.routing == "hard" else None
        questions = _content(corpus.questions, stop)
        answers = [without(stop, words(text)) for text in corpus.answer_texts]
        routes = _rows_by_route(corpus, level)
        embedded = {}
        with task(f"Fitting {settings.matcher}", len(routes)) as advance:
            for route, rows in routes.items():
                batch = corpus.questions.take(rows) if route else corpus.questions
                stored = [questions[row] for row in rows]
                served = [answers[a] for a in np.unique(corpus.answers[rows]) if a >= 0 and answers[a]]
                for name in weights:
                    kind = EMBEDDINGS[name]
                    if route == _WHOLE or not kind.pretrained(corpus.language, settings):
                        embedding = kind.fit(stored + served, corpus.language, settings)
                        embedded[name, route] = Embedded(embedding, rows, embedding.embed(batch, stored))
                advance(1)
        return cls(weights, settings.distance, stop, level, embedded)

    def __len__(self) -> int:
        return len(self.embedded[next(iter(self.weights)), _WHOLE].rows)

    def extended(self, added: Corpus) -> Self:
        embedded = dict(self.embedded)
        for route, rows in _rows_by_route(added, self.route_level).items():
            batch = added.questions.take(rows)
            for key in embedded.keys() & {(name, route) for name in self.weights}:
                embedded[key] = embedded[key].extended(rows + len(self), batch, _content(batch, self.stop))
        return replace(self, embedded=embedded)

    def _searched(self, name: str, search: Search) -> Embedded:
        """The route's own embedding, if it has one that holds every row that may match."""
        own = self.embedded.get((name, search.route or _WHOLE))
        if own and np.count_nonzero(search.answers[own.rows] >= 0) == len(search.by_answer[0]):
            return own
        return self.embedded[name, _WHOLE]

    def match(self, batch: Batch, search: Search) -> Matches:
        if not len(batch) or not len(self):
            return no_matches(len(batch), search.top)
        documents = _content(batch, self.stop)
        searched = {name: self._searched(name, search) for name in self.weights}
        vectors = {name: stored.embedding.embed(batch, documents) for name, stored in searched.items()}
        step, found = max(_CELLS_AT_ONCE // len(self), 1), []
        for start in range(0, len(batch), step):
            part = slice(start, min(start + step, len(batch)))
            total = np.zeros((part.stop - start, len(self)), np.float32)
            for name, stored in searched.items():
                columns = slice(None) if len(stored.rows) == len(self) else stored.rows
                total[:, columns] += stored.similarities(
                    vectors[name][part], self.distance, self.weights[name]
                )
            narrowed = search if search.held_out is None else replace(search, held_out=search.held_out[part])
            found.append(best_answers(total, narrowed))
        matches = joined(found)
        return replace(matches, scores=matches.scores.clip(0, 1))

    def save(self, folder: Path) -> None:
        description = {
            "weights": self.weights,
            "distance": self.distance,
            "stop": sorted(self.stop),
            "route_level": self.route_level,
            "embedded": list(self.embedded),
        }
        save_json(folder / "matcher.json", description)
        # One file, because an archive may have hundreds of categories.
        arrays = {
            f"{number}.{name}": np.ascontiguousarray(array)
            for number, stored in enumerate(self.embedded.values())
            for name, array in stored.save(folder).items()
        }
        save_file(arrays, folder / "embedded.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = load_json(folder / "matcher.json")
        arrays: dict[int, dict[str, Any]] = defaultdict(dict)
        for key, array in load_file(folder / "embedded.safetensors").items():
            number, name = key.split(".")
            arrays[int(number)][name] = array
        embedded = {
            (name, tuple(route)): Embedded.load(EMBEDDINGS[name], folder, arrays[number])
            for number, (name, route) in enumerate(saved["embedded"])
        }
        return cls(
            saved["weights"], saved["distance"], frozenset(saved["stop"]), saved["route_level"], embedded
        )
