"""Choosing the recipe from an archive's own leave-one-out predictions."""

from dataclasses import replace

import numpy as np

from askroute import progress
from askroute.arrays import Floats, Ints
from askroute.encoder import Encoder
from askroute.learning.ridge import Ridge, kernel
from askroute.learning.splits import grouped_sample, label_sizes
from askroute.matchers.kernel.encodings import Encodings
from askroute.matchers.kernel.space import Recipe, Space
from askroute.parts import Corpus

_SAMPLE = 2000
_LEAST_EXAMPLES = 100
_LEAST_ROWS_FOR_LAYERS = 300
"""Inner summaries are standardised over the archive, which a few rows cannot do."""
_FINE_CATEGORIES = 50
"""With this many, telling categories apart is much the same job as telling answers apart."""

# Sentence, peaks, opening and lexical.
_MIXES = [
    (0.75, 0.0, 0.0, 0.25),
    (0.5, 0.0, 0.0, 0.5),
    (0.25, 0.0, 0.0, 0.75),
    (0.45, 0.3, 0.0, 0.25),
    (0.25, 0.3, 0.0, 0.45),
    (0.2, 0.2, 0.2, 0.4),
    (0.15, 0.15, 0.5, 0.2),
]
_ANSWER_WEIGHTS = (0.0, 0.4, 0.8)


def default_recipe(corpus: Corpus, encoder: Encoder | None, *, layers: bool) -> Recipe:
    """For an archive that has too few repeated answers to choose its own."""
    sizes = np.bincount(corpus.answers + 1)[1:]
    # Answers with few questions lean on their text, and on the one question that fits best.
    leaning = (0.8, 0.25) if len(sizes) and np.median(sizes[sizes > 0]) <= 3 else (0.4, 0.05)
    if encoder is None:
        return Recipe(0, 0, 0, 1, *leaning)
    if corpus.language == "en":
        return Recipe(*_MIXES[0], *leaning)
    # The multilingual encoder's sentence vector blurs the words that its inner layers still hold.
    return Recipe(*_MIXES[4 if layers and len(corpus) >= _LEAST_ROWS_FOR_LAYERS else 1], *leaning)


def _labels(corpus: Corpus) -> Ints | None:
    """What to practise on: answers if enough have several questions, or else fine categories."""
    if (label_sizes(corpus.answers) > 1).sum() >= _LEAST_EXAMPLES:
        return corpus.answers
    fine = corpus.answers.max() < 0 or len(np.unique(corpus.categories)) >= _FINE_CATEGORIES
    return (
        corpus.categories if fine and (label_sizes(corpus.categories) > 1).sum() >= _LEAST_EXAMPLES else None
    )


def _losses(space: Space, sample: Corpus, labels: Ints) -> Floats:
    """Each row's surprise at its own label when it is left out, at the temperature that suits the recipe."""
    values = kernel(space.similarities(space.place(sample.questions, stored=True), space.fitted))
    ridge = Ridge(space.similarities(space.fitted, space.fitted))
    weights = ridge.weights(labels)
    rows = np.arange(len(labels))
    scores = values @ weights - np.array(ridge.corrections(values, list(rows[:, None]))) * weights
    scores -= scores[rows, labels, None]
    # Capped, since a wrong label in the archive is no fault of the recipe.
    losses = [
        np.minimum(np.log(np.exp(np.minimum(scores * t, 9)).sum(axis=1)), 3) for t in (8, 12, 18, 27, 40)
    ]
    return min(losses, key=np.mean)


def choose_recipe(
    corpus: Corpus, encoder: Encoder | None, lenders: list[Encodings], *, layers: bool, seed: int
) -> Recipe:
    """The default recipe, or one that is clearly better here. What it encodes is added to `lenders`."""
    recipe = default_recipe(corpus, encoder, layers=layers)
    labels = _labels(corpus)
    if labels is None:
        return recipe
    rows = grouped_sample(np.where(label_sizes(labels) > 1, labels, -1), _SAMPLE, seed)
    rows = rows[label_sizes(labels[rows]) > 1]
    sample, labels = corpus.take(rows), np.unique(labels[rows], return_inverse=True)[1]
    layers = layers and len(rows) >= _LEAST_ROWS_FOR_LAYERS
    mixes = [mix for mix in _MIXES if encoder and (layers or not mix[1] + mix[2])]
    if not any(sample.answer_texts[answer] for answer in set(sample.answers.tolist()) - {-1}):
        recipe = replace(recipe, answer_text=0.0)
    lenders.append(
        Encodings.of(sample.questions.texts, encoder, inner=layers or recipe.inner, lenders=lenders)
    )

    tried: dict[Recipe, Floats] = {}

    def best_of(candidates: list[Recipe]) -> Recipe:
        for candidate in [recipe, *candidates]:
            if candidate not in tried:
                space = Space.fit(sample, candidate, encoder, lenders)
                lenders.append(space.answers)
                tried[candidate] = _losses(space, sample, labels)

        def sure_gain(candidate: Recipe) -> float:
            gains = tried[recipe] - tried[candidate]
            # Inner layers cost time and space at each question, so they have to earn more.
            toll = 0.005 * (candidate.inner and not recipe.inner)
            return float(gains.mean() - gains.std() / len(gains) ** 0.5 - toll)

        return max([recipe, *candidates], key=sure_gain)

    with progress.task("Weighing the evidence"):
        if recipe.answer_text:
            recipe = best_of([replace(recipe, answer_text=weight) for weight in _ANSWER_WEIGHTS])
        return best_of([Recipe(*mix, recipe.answer_text, recipe.nearest) for mix in mixes])
