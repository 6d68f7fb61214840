"""Fitting several systems to the same rows, and scoring them on the same questions."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from askroute.engine import Model, fit
from askroute.errors import AskrouteError, InputError
from askroute.evaluation.compare_suites import CATEGORY_SUITES, SUITES, Request, Trial
from askroute.evaluation.folds import split_folds
from askroute.evaluation.scoring import evaluate
from askroute.learning.metrics import classification_scores
from askroute.progress import task
from askroute.records import Entry, LabelledQuestion
from askroute.settings import PRESETS, Settings, check_choice


@dataclass(frozen=True)
class Result:
    """One system's scores, or why it has none. Times are CPU seconds, summed over cores."""

    method: str
    variant: dict[str, str]
    settings: dict[str, Any]
    category_given: bool = False
    error: str | None = None
    hit_at: dict[str, float] | None = None
    category: list[dict[str, Any]] = field(default_factory=list)
    """Test scores, one mapping a level."""
    train_category: list[dict[str, Any]] = field(default_factory=list)
    fit_seconds: float | None = None
    ask_seconds: float | None = None
    """For one question of a batch."""


@dataclass(frozen=True)
class Comparison:
    suite: str
    train_questions: int
    test_questions: int
    results: list[Result]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    entries: Sequence[Entry],
    test: Sequence[LabelledQuestion] | None = None,
    *,
    suite: str | None = None,
    methods: Sequence[str] = (),
    preset: str | None = None,
    **options: Any,
) -> Comparison:
    """Run a suite: by default `matchers`, or `classifiers` where there are no answers.

    With no `test`, a fifth of the entries is held out. `options` are those of `Settings`. A system that
    cannot be fitted, as when its checkpoint cannot be loaded, is listed with the reason.
    """
    settings = Settings.from_options(preset=preset, **options)
    suite = suite or ("matchers" if any(entry.answer_id for entry in entries) else "classifiers")
    check_choice("suite", suite, SUITES)
    entries, test = _scored_rows(suite, entries, test, settings.seed)
    given = PRESETS.get(preset or "", {}) | {
        name: value for name, value in options.items() if value is not None
    }
    trials = list(SUITES[suite](Request(entries, methods, given)))

    results: list[Result] = []
    with task(f"Comparing {suite}", len(trials)) as advance:
        for trial in trials:
            try:
                results += _run(trial, entries, test, score_training=suite == "classifiers")
            except AskrouteError as error:
                results.append(
                    Result(trial.method, trial.variant, trial.settings.to_dict(), error=str(error))
                )
            advance(1)
    return Comparison(suite, len(entries), len(test), results)


def _scored_rows(
    suite: str, entries: Sequence[Entry], test: Sequence[LabelledQuestion] | None, seed: int
) -> tuple[Sequence[Entry], Sequence[LabelledQuestion]]:
    """The rows to fit and the questions to ask, with only the labels that the suite scores."""
    by_category = suite in CATEGORY_SUITES
    wanted = "a category" if by_category else "an answer"
    if by_category:
        entries = [replace(entry, answer_id=None, answer=None) for entry in entries if entry.category]
    if not any(by_category or entry.answer_id for entry in entries):
        raise InputError(f"--suite {suite} needs training rows with {wanted}, and none has one.")
    if test is None:
        entries, test = next(split_folds(entries, 5, seed))
    test = [item for item in test if (item.category if by_category else item.answer_ids)]
    if not test:
        raise InputError(f"--suite {suite} needs test questions labelled with {wanted}, and none is.")
    return entries, test


def _run(
    trial: Trial, entries: Sequence[Entry], test: Sequence[LabelledQuestion], *, score_training: bool
) -> Iterator[Result]:
    start = time.process_time()
    model = fit(entries, trial.settings)
    fit_seconds = time.process_time() - start
    model.warm()
    for levels in trial.given_levels:
        start = time.process_time()
        evaluation = evaluate(model, test, give_category=levels)
        ask_seconds = (time.process_time() - start) / len(test)
        yield Result(
            trial.method,
            trial.variant,
            trial.settings.to_dict(),
            category_given=levels > 0,
            hit_at=evaluation.hit_at,
            category=evaluation.category,
            train_category=_training_scores(model, entries) if score_training else [],
            fit_seconds=fit_seconds,
            ask_seconds=ask_seconds,
        )


def _training_scores(model: Model, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """The classifier's own scores on its rows. Asking would find each of them stored verbatim."""
    predicted = model.classify([entry.question for entry in entries])
    scores = []
    for depth in range(1, max(len(entry.category) for entry in entries) + 1):
        pairs = [
            (entry.category[:depth], category[:depth])
            for entry, category in zip(entries, predicted, strict=True)
            if len(entry.category) >= depth
        ]
        numbers = {
            path: number for number, path in enumerate(sorted({path for pair in pairs for path in pair}))
        }
        true, found = np.array([[numbers[path] for path in pair] for pair in pairs]).T
        scores.append({"level": depth} | classification_scores(true, found))
    return scores
