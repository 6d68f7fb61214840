"""From entries to a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askroute.arrays import Ints
from askroute.classifiers import classifier_type
from askroute.encoder import Encoder
from askroute.engine.catalog import Catalog
from askroute.engine.corpus import corpus_of, worded_corpus
from askroute.engine.model import Model, matcher_name
from askroute.engine.routing import Router
from askroute.engine.scope import Scope
from askroute.errors import InputError, require_extra
from askroute.learning.splits import validation_rows
from askroute.matchers import matcher_type
from askroute.matchers.kernel import KernelMatcher
from askroute.matchers.kernel.encodings import Encodings
from askroute.matchers.kernel.matcher import choose_encoder
from askroute.matchers.kernel.space import Recipe
from askroute.parts import Classifier, Corpus, Matcher
from askroute.records import Entry, LabelledQuestion, Ticket
from askroute.settings import Settings
from askroute.text.normal import language_of

_VALIDATION_SHARE, _MOST_VALIDATION_ROWS = 0.1, 1500
_MOSTLY = 0.9


def fit(
    entries: Sequence[Entry],
    settings: Settings,
    *,
    traffic: Sequence[LabelledQuestion] = (),
    tickets: Sequence[Ticket] = (),
    previous: Model | None = None,
) -> Model:
    """Fit the parts that the settings name, and calibrate their decisions.

    `previous` lends its encoder, the vectors of texts that are still there, and its weights if most are.
    """
    from askroute.engine.rehearsal import Rehearsal
    from askroute.engine.twins import shared_labels

    plain = _check(entries, settings)
    catalog, texts = Catalog(settings.category_separator).edited(entries)
    language = language_of(texts)
    has_classifier = bool(catalog.categories) and (
        settings.classifier != "kernel" or matcher_name(settings, plain) != "kernel" or _rewrites(settings)
    )
    has_kernel = matcher_name(settings, plain) == "kernel" and not (plain and has_classifier)
    corpus = corpus_of(catalog, texts, language, plain=plain)
    lent = (
        previous.kernel.space if previous and previous.kernel and previous.settings.effort != "best" else None
    )
    encoder = choose_encoder(corpus, settings, lent.encoder if lent else None) if has_kernel else None
    lenders = [lent.questions, lent.answers] if lent else []

    if not plain:
        catalog = replace(catalog, labels=shared_labels(catalog, corpus, encoder, lenders))
        corpus = replace(corpus_of(catalog, texts, language, plain=plain), questions=corpus.questions)
    notes: dict[str, Any] = {}
    unseen, most_coverage = np.arange(len(corpus)), 1.0
    classifier: Classifier | None = None
    if has_classifier:
        unseen = validation_rows(corpus.categories, _VALIDATION_SHARE, _MOST_VALIDATION_ROWS, settings.seed)
        classifier = _fit_classifier(corpus, unseen, settings)
    matcher: Matcher | None = None
    if has_kernel:
        read = worded_corpus(corpus, settings)
        matcher = KernelMatcher.fit(read, settings, encoder, lenders, _lent_recipe(previous, read, encoder))
        if settings.effort == "best":
            from askroute.engine.best import tuned

            if not has_classifier:
                unseen = validation_rows(
                    corpus.answers, _VALIDATION_SHARE, _MOST_VALIDATION_ROWS, settings.seed
                )
            matcher, most_coverage, notes["fine_tuning"] = tuned(matcher, read, unseen, settings)
            if not notes["fine_tuning"]["kept"] and not has_classifier:
                unseen = np.arange(len(corpus))
    elif not plain:
        matcher = matcher_type(settings.matcher).fit(worded_corpus(corpus, settings), settings)

    hard = settings.routing == "hard" and bool(catalog.categories) and not plain
    router = Router(classifier, matcher, len(corpus), settings.route_level if hard else None)
    rehearsal = Rehearsal(corpus, Scope(catalog, plain), settings, unseen, traffic, most_coverage)
    return Model(settings, language, plain, catalog, *rehearsal.run(router), notes)


def _check(entries: Sequence[Entry], settings: Settings) -> bool:
    """Refuse what cannot be fitted before any long work. Returns whether the archive has categories alone."""
    classifier_type(settings.classifier)
    matcher_type(settings.matcher)
    if settings.augment:
        from askroute.augment import check

        check(settings)
    if settings.effort == "best":
        require_extra("train", "torch", "transformers", purpose="--effort best")
    answers = any(entry.answer_id is not None for entry in entries)
    categories = any(entry.category for entry in entries)
    if not answers and not categories:
        found = "No question has an answer or a category" if entries else "There are no entries"
        raise InputError(
            f"{found}, so there is nothing to learn. Give questions with an answer column, a category column or "
            "both; --column ROLE=NAME names a column that has another header."
        )
    if not answers and settings.matcher != "kernel" and settings.classifier == "kernel":
        raise InputError(
            f"--matcher {settings.matcher} ranks answers, and no question has one. Add an answer column."
        )
    if not categories and settings.classifier != "kernel":
        raise InputError(
            f"--classifier {settings.classifier} learns categories, and no question has one. "
            "Add a category column, or name it with --column category=NAME."
        )
    return not answers


def _rewrites(settings: Settings) -> bool:
    return bool(set(settings.augment) - {"meta"})


def _fit_classifier(corpus: Corpus, validation: Ints, settings: Settings) -> Classifier:
    training = corpus.take(np.setdiff1d(np.flatnonzero(corpus.categories >= 0), validation))
    if _rewrites(settings):
        from askroute.augment import augmented

        training = augmented(training, settings)
    return classifier_type(settings.classifier).fit(training, corpus.take(validation), settings)


def _lent_recipe(previous: Model | None, corpus: Corpus, encoder: Encoder | None) -> Recipe | None:
    """The weights chosen last time, if the questions are mostly the same ones and were many."""
    if previous is None or previous.kernel is None or encoder is None or len(corpus) < 1000:
        return None
    before = previous.kernel.space.questions.keys
    shared = np.isin(Encodings.keys_of(corpus.questions.texts, encoder), before).sum()
    same_labels = (
        abs(int(previous.kernel.answers.max()) - int(corpus.answers.max())) <= 0.1 * corpus.answers.max()
    )
    same_texts = bool(len(previous.kernel.space.answers.keys)) or not any(corpus.answer_texts)
    if shared >= _MOSTLY * max(len(corpus), len(before)) and same_labels and same_texts:
        return previous.kernel.space.recipe
    return None
