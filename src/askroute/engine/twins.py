"""Answers that say the same: near copies, and translations. They share a label, so as not to compete."""

import re
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np

from askroute.arrays import Ints
from askroute.encoder import Encoder
from askroute.encoder.pooling import unit_length
from askroute.engine.catalog import Catalog
from askroute.engine.guards import is_negated
from askroute.learning.splits import even_sample
from askroute.matchers.kernel.encodings import Encodings
from askroute.parts import Corpus
from askroute.text.normal import is_korean
from askroute.text.words import words

_NUMBER = re.compile(r"\d+")
_MOST_RIVALS = 12
_MOST_TRANSLATED_ANSWERS = 10_000
_TRANSLATION = 0.72


def shared_labels(
    catalog: Catalog, corpus: Corpus, encoder: Encoder | None, lenders: list[Encodings]
) -> Ints:
    """Each answer's label. What it encodes is added to `lenders`."""
    pairs = _near_copies(catalog, corpus)
    if (
        encoder is not None
        and corpus.language != "en"
        and 1 < len(catalog.labels) <= _MOST_TRANSLATED_ANSWERS
    ):
        pairs += _translations(corpus, encoder, lenders)
    labels = catalog.labels.copy()
    for first, second in pairs:
        low, high = sorted((labels[first], labels[second]))
        labels[labels == high] = low
    return labels


def _near_copies(catalog: Catalog, corpus: Corpus) -> list[tuple[int, int]]:
    """Answers to one question in one category that differ in spacing, punctuation or a slip of the hand."""
    keys = catalog.row_index.keys
    pairs = set()
    for key in np.unique(keys[1:][keys[1:] == keys[:-1]]):
        for rows in combinations(catalog.row_index.find_all(key)[:_MOST_RIVALS], 2):
            first, second = corpus.answers[list(rows)].tolist()
            if min(first, second) >= 0 and corpus.categories[rows[0]] == corpus.categories[rows[1]]:
                pairs.add((first, second))
    return [
        pair for pair in sorted(pairs) if _say_the_same(*(corpus.answer_texts[answer] for answer in pair))
    ]


def _say_the_same(first: str, second: str) -> bool:
    if not first or _NUMBER.findall(first) != _NUMBER.findall(second):
        return False
    one, other = words(first), words(second)
    if "".join(one) == "".join(other):
        return True
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    changes = [(one[a:b], other[c:d]) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal"]
    return matcher.ratio() >= 0.95 and not any(is_negated(old + new) for old, new in changes)


def _translations(corpus: Corpus, encoder: Encoder, lenders: list[Encodings]) -> list[tuple[int, int]]:
    """Pairs of a Korean answer and another, each the other's closest in meaning."""
    count = len(corpus.answer_texts)
    rows = even_sample(corpus.answers, 4 * count, seed=0)
    answers, texts = corpus.answers[rows], [corpus.questions.texts[row] for row in rows.tolist()]
    is_mostly_korean = np.bincount(answers, [is_korean(text) - 0.5 for text in texts], count) > 0
    korean, others = np.flatnonzero(is_mostly_korean), np.flatnonzero(~is_mostly_korean)
    # A few Korean answers have only Latin questions, such as "SNS".
    if min(len(korean), len(others)) <= 0.005 * count:
        return []
    lenders.append(Encodings.of(texts, encoder, lenders=lenders))
    meanings = np.zeros((count, encoder.dimension), np.float32)
    np.add.at(meanings, answers, lenders[-1].sentences())
    meanings = unit_length(meanings)
    written = [answer for answer in range(count) if corpus.answer_texts[answer]]
    openings = [corpus.answer_texts[answer][:300] for answer in written]
    meanings[written] += Encodings.of(openings, encoder, documents=True, lenders=lenders).sentences()
    meanings = unit_length(meanings)
    similarities = meanings[korean] @ meanings[others].T
    best, back = similarities.argmax(axis=1), similarities.argmax(axis=0)
    mutual = (back[best] == np.arange(len(korean))) & (similarities.max(axis=1) >= _TRANSLATION)
    return list(zip(korean[mutual].tolist(), others[best[mutual]].tolist(), strict=True))
