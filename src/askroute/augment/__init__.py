"""More training questions for small categories (EDA, WDA), and category names as extra words (meta)."""

import random
from dataclasses import replace

import numpy as np

from askroute.errors import InputError
from askroute.parts import Batch, Corpus
from askroute.progress import task
from askroute.records import Category
from askroute.settings import Settings, check_choice
from askroute.text.normal import normalise

REWRITERS = ("eda", "eda-all", "wda")
AUGMENTERS = (*REWRITERS, "meta")
_LEAST_SIZE = 100
_MOST_ROWS = 2_000_000


def check(settings: Settings) -> None:
    """Fail on an `--augment` that is not known."""
    for name in settings.augment:
        check_choice("augment", name, AUGMENTERS)


def with_category_words(text: str, category: Category) -> str:
    """A normalised text after the names of its second- and third-level categories."""
    return normalise(" ".join([*(name.replace("_", " ") for name in category[1:3]), text]))


def augmented(corpus: Corpus, settings: Settings) -> Corpus:
    """The corpus, followed by rewritten questions that top each category up to `--augment-to`.

    Each question of a category is rewritten equally often, by the named methods in turn at random. One that
    offers nothing to change is repeated, which still evens out the categories.
    """
    names = [name for name in REWRITERS if name in settings.augment]
    categories, sizes = np.unique(corpus.categories[corpus.categories >= 0], return_counts=True)
    if not names or not len(categories):
        return corpus
    target = settings.augment_to or max(int(sizes.max()), _LEAST_SIZE)
    if (total := target * len(categories)) > _MOST_ROWS:
        raise InputError(
            f"Topping {len(categories):,} categories up to {target:,} questions each makes {total:,} rows, "
            f"and the limit is {_MOST_ROWS:,}. Give a smaller --augment-to."
        )

    from askroute.augment.rewriting import rewriter

    shuffler, chance = np.random.default_rng(settings.seed), random.Random(settings.seed)
    sources = np.concatenate(
        [
            np.resize(
                shuffler.permutation(np.flatnonzero(corpus.categories == category)), max(target - size, 0)
            )
            for category, size in zip(categories, sizes, strict=True)
        ]
    )
    texts = list(corpus.questions.texts)
    with task("Augmenting questions"):
        rewriters = [rewriter(name, corpus, settings) for name in names]
        texts += [chance.choice(rewriters).rewrite(texts[row], chance) for row in sources]
    rows = np.concatenate([np.arange(len(corpus)), sources])
    return replace(
        corpus, questions=Batch(texts), answers=corpus.answers[rows], categories=corpus.categories[rows]
    )
