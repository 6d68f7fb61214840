"""From entries to a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askroute.arrays import Floats, Ints
from askroute.classifiers import classifier_type
from askroute.encoder import Encoder, default_encoder
from askroute.engine import history
from askroute.engine.best import tuned
from askroute.engine.catalog import Catalog
from askroute.engine.corpus import corpus_of, worded_corpus
from askroute.engine.model import Model, matcher_name
from askroute.engine.rehearsal import Rehearsal
from askroute.engine.routing import Router
from askroute.engine.scope import Scope
from askroute.engine.twins import shared_labels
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
    plain = _check(entries, settings)
    catalog, texts = Catalog(settings.category_separator).edited(entries)
    language = language_of(texts)
    corpus = corpus_of(catalog, texts, language, plain=plain)
    default_classifier = settings.classifier == "kernel" and not _rewrites(settings)
    has_kernel = matcher_name(settings, plain) == "kernel" and (default_classifier or not plain)
    lent = (
        previous.kernel.space if previous and previous.kernel and previous.settings.effort != "best" else None
    )
    encoder = choose_encoder(corpus, settings, lent.encoder if lent else None) if has_kernel else None
    lenders = [lent.questions, lent.answers] if lent else []
    if not plain:
        catalog = replace(catalog, labels=shared_labels(catalog, corpus, encoder, lenders))
        corpus = replace(corpus_of(catalog, texts, language, plain=plain), questions=corpus.questions)

    unlinked: dict[str, Floats] = {}
    filed, approved = history.categorised(tickets, corpus), len(corpus)
    if tickets and plain:
        catalog = catalog.with_learned(np.full(len(filed), -1), filed.categories)
        corpus, filed = corpus + filed, filed.take(np.arange(0))
    elif tickets:
        linker = encoder or Encoder.from_checkpoint(settings.encoder or default_encoder(language))
        phrasings, unlinked = history.link(tickets, corpus, linker, lenders)
        catalog, corpus = catalog.with_learned(phrasings.answers, phrasings.categories), corpus + phrasings

    notes: dict[str, Any] = {"tickets_learned": len(corpus) - approved} if tickets else {}
    classifier: Classifier | None = None
    unseen = None
    if catalog.categories and not (default_classifier and has_kernel and not len(filed)):
        unseen = _validation(corpus.categories[:approved], settings)
        classifier = _fit_classifier(corpus + filed, unseen, settings)
    matcher: Matcher | None = None
    most_coverage = 1.0
    if has_kernel:
        read, guessed = worded_corpus(corpus, settings), 0 if plain else len(corpus) - approved
        matcher = KernelMatcher.fit(
            read, settings, encoder, lenders, _lent_recipe(previous, read, encoder), guessed
        )
        if settings.effort == "best":
            validation = _validation(corpus.answers[:approved], settings) if unseen is None else unseen
            better, notes["fine_tuning"] = tuned(matcher, read, validation, settings)
            if better is not None:
                base = Rehearsal(corpus, Scope(catalog, plain), settings, validation)
                most_coverage = base.coverage(Router(None, matcher, len(corpus))) + 0.02
                matcher, unseen = better, validation
    elif not plain:
        matcher = matcher_type(settings.matcher).fit(worded_corpus(corpus, settings), settings)

    hard = settings.routing == "hard" and bool(catalog.categories) and not plain
    router = Router(classifier, matcher, len(corpus), settings.route_level if hard else None)
    rehearsal = Rehearsal(corpus, Scope(catalog, plain), settings, unseen, traffic, most_coverage)
    return Model(settings, language, plain, catalog, *rehearsal.run(router), notes, unlinked)


def _check(entries: Sequence[Entry], settings: Settings) -> bool:
    """Refuse what cannot be fitted, before any long work. Returns whether there are categories alone."""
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
            f"{found}, so there is nothing to learn. Give questions with an answer column, a category "
            "column or both; --column ROLE=NAME names a column that has another header."
        )
    if not answers and settings.matcher != "kernel" and settings.classifier == "kernel":
        raise InputError(
            f"--matcher {settings.matcher} ranks answers, and no question has one. "
            "Add an answer column, or name it with --column answer=NAME."
        )
    if not categories and settings.classifier != "kernel":
        raise InputError(
            f"--classifier {settings.classifier} learns categories, and no question has one. "
            "Add a category column, or name it with --column category=NAME."
        )
    if not categories and _rewrites(settings):
        raise InputError(
            "--augment adds rows for the classifier, and no question has a category. "
            "Add a category column, or name it with --column category=NAME."
        )
    return not answers


def _rewrites(settings: Settings) -> bool:
    return bool(set(settings.augment) - {"meta"})


def _validation(labels: Ints, settings: Settings) -> Ints:
    return validation_rows(labels, _VALIDATION_SHARE, _MOST_VALIDATION_ROWS, settings.seed)


def _fit_classifier(corpus: Corpus, validation: Ints, settings: Settings) -> Classifier:
    training = corpus.take(np.setdiff1d(np.flatnonzero(corpus.categories >= 0), validation))
    if _rewrites(settings):
        from askroute.augment import augmented

        training = augmented(training, settings)
    return classifier_type(settings.classifier).fit(training, corpus.take(validation), settings)


def _lent_recipe(previous: Model | None, corpus: Corpus, encoder: Encoder | None) -> Recipe | None:
    """The weights chosen last time, if the rows are many and mostly the same. Choosing encodes a sample."""
    if previous is None or previous.kernel is None or encoder is None or len(corpus) < 1000:
        return None
    before, labels = previous.kernel.space, corpus.answers.max()
    shared = np.isin(Encodings.keys_of(corpus.questions.texts, encoder), before.questions.keys).sum()
    same_rows = shared >= _MOSTLY * max(len(corpus), len(before.answer_of))
    same_labels = abs(previous.kernel.answers.max() - labels) <= (1 - _MOSTLY) * labels
    same_texts = any(previous.catalog.answer_texts) == any(corpus.answer_texts)
    return before.recipe if same_rows and same_labels and same_texts else None
