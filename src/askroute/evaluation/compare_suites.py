"""Which systems each suite of `askroute compare` fits."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from askroute.augment import REWRITERS
from askroute.classifiers import classifier_type
from askroute.matchers import matcher_type
from askroute.records import Category, Entry
from askroute.settings import DISTANCES, Settings
from askroute.text.normal import Language, language_of

DEFAULT = "default"
"""The method that stands for the default engine."""
_ENSEMBLE = "tfidf+word2vec"
_MATCHERS = ("tfidf", "word2vec", "doc2vec", "glove", "sentence", _ENSEMBLE)
_PAPERS_CHECKPOINTS = {
    "en": ("electra", "bert", "roberta", "distilbert"),
    "ko": ("kobert", "koelectra", "mbert", "kr-bert-medium"),
    "other": ("mbert",),
}
_META_LEVELS = 3


@dataclass(frozen=True)
class Trial:
    """One fit."""

    method: str
    settings: Settings
    variant: dict[str, str] = field(default_factory=dict)
    """What sets it apart from the method's other trials."""
    given_levels: tuple[int, ...] = (0,)
    """It is asked once for each, with that many levels of each test question's true category."""


@dataclass(frozen=True)
class Request:
    entries: Sequence[Entry]
    methods: Sequence[str]
    """Empty for the suite's own."""
    options: Mapping[str, Any]
    """The settings that the user gave. One that a suite would vary is held at that value."""

    @property
    def language(self) -> Language:
        return language_of([entry.question for entry in self.entries])

    def settings(self, **usual: Any) -> Settings:
        return Settings.from_options(**usual | dict(self.options))

    def default_engine(self) -> Settings:
        kept = ("effort", "precision", "encoder", "category_separator", "seed")
        return Settings.from_options(**{name: self.options.get(name) for name in kept})

    def chosen(self, option: str, usual: Sequence[str]) -> Sequence[str]:
        """The methods to run, where `option` is the one that they are values of."""
        return self.methods or [DEFAULT, *([self.options[option]] if option in self.options else usual)]

    def varied(self, option: str, values: Sequence[str]) -> Sequence[str]:
        return [self.options[option]] if option in self.options else values


def _classifiers(request: Request) -> Iterator[Trial]:
    checkpoints = request.varied("checkpoint", _PAPERS_CHECKPOINTS[request.language])
    transformers = [f"transformer:{checkpoint}" for checkpoint in checkpoints]
    usual = ["svm", "lstm-cnn", "glove-lstm", *transformers, "electra-glove-lstm"]
    for method in request.chosen("classifier", usual):
        if method == DEFAULT:
            yield Trial(method, request.default_engine())
            continue
        name, _, checkpoint = method.partition(":")
        classifier_type(name)
        settings = request.settings()
        settings = replace(settings, classifier=name, checkpoint=checkpoint or settings.checkpoint)
        if settings.checkpoint and name in ("transformer", "electra-glove-lstm"):
            method = f"{name}:{settings.checkpoint}"  # so that a stand-in never passes for the paper's model
        yield Trial(method, settings)


def _augmentation(request: Request) -> Iterator[Trial]:
    names = [name for name in request.settings().augment if name in REWRITERS] or ["eda", "wda"]
    shared = {name: getattr(request.settings(), name) for name in ("augment_to", "synonyms", "stop_words")}
    for trial in _classifiers(request):
        for name in None, *names:
            settings = replace(trial.settings, augment=(name,) if name else (), **shared)
            yield Trial(trial.method, settings, {"augment": name or "none"})


def meta_is_fair(entries: Sequence[Entry]) -> bool:
    """Whether there are subcategories, and they do not give the answer away."""
    answers: dict[Category, set[str]] = defaultdict(set)
    for entry in entries:
        if entry.answer_id and len(entry.category) > 1:
            answers[entry.category[:_META_LEVELS]].add(entry.answer_id)
    return any(len(ids) > 1 for ids in answers.values())


def _paper_matcher(request: Request, method: str) -> Settings:
    """Routed as in the paper, by a classifier that is quick to fit unless another is named."""
    matcher_type(method)
    return replace(request.settings(classifier="svm", routing="hard"), matcher=method)


def _matchers(request: Request) -> Iterator[Trial]:
    meta = meta_is_fair(request.entries)
    levels = (0, _META_LEVELS) if meta else (0,)
    for method in request.chosen("matcher", _MATCHERS):
        if method == DEFAULT:
            yield Trial(method, request.default_engine(), {}, levels)
            continue
        settings = _paper_matcher(request, method)
        others = tuple(name for name in settings.augment if name != "meta")
        for distance in request.varied("distance", DISTANCES):
            plain = replace(settings, distance=distance, augment=others)
            yield Trial(method, plain, {"distance": distance} | ({"meta": "no"} if meta else {}), levels)
            if meta:
                with_meta = replace(plain, augment=(*others, "meta"))
                yield Trial(method, with_meta, {"distance": distance, "meta": "yes"}, levels)


def _routing(request: Request) -> Iterator[Trial]:
    for method in request.chosen("matcher", [_ENSEMBLE, "tfidf", "word2vec"]):
        if method == DEFAULT:
            yield Trial(method, request.default_engine(), {"routing": Settings.routing})
            continue
        for routing in request.varied("routing", ("hard", "soft", "none") if "+" in method else ("none",)):
            yield Trial(
                method, replace(_paper_matcher(request, method), routing=routing), {"routing": routing}
            )


SUITES: dict[str, Callable[[Request], Iterator[Trial]]] = {
    "classifiers": _classifiers,
    "augmentation": _augmentation,
    "matchers": _matchers,
    "routing": _routing,
}
CATEGORY_SUITES = ("classifiers", "augmentation")
"""These score categories, and the others answers."""
