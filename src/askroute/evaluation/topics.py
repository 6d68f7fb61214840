"""Named categories for an archive that has none."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from askroute.arrays import Floats, Ints
from askroute.records import Entry
from askroute.text.normal import normalise
from askroute.text.stop_words import DEFAULT_STOP_WORDS
from askroute.text.words import words

if TYPE_CHECKING:
    from askroute.engine import Model

_MOST_TOPICS = 60
_SAMPLE = 3000
_NAME_WORDS = 3
# They tell two questions apart, but name no topic.
_ASKING = """
how what when where which who why can get not don't doesn't can't what's from want need tell
어떻게 언제 어디 무엇 얼마 얼마나 어떤 어떡 알려
"""
_UNINFORMATIVE = DEFAULT_STOP_WORDS | set(_ASKING.split())


def _cluster(vectors: Floats, seed: int) -> Ints:
    """K-means, with the number of clusters that sets a sample apart best."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    sample = np.random.default_rng(seed).permutation(np.unique(vectors, axis=0))[:_SAMPLE]
    # Fewer would say little, and more would be answers over again.
    most = min(_MOST_TOPICS, round(1.5 * math.sqrt(len(sample))), len(sample) - 1)
    if most < 2:
        return np.zeros(len(vectors), np.intp)
    counts = np.unique(np.geomspace(max(2, most // 3), most, 6).round().astype(int))
    fits = [KMeans(count, n_init=4, random_state=seed).fit(sample) for count in counts]
    return max(fits, key=lambda fitted: silhouette_score(sample, fitted.labels_)).predict(vectors)


def _names(questions: Sequence[str], topics: Sequence[int]) -> dict[int, str]:
    """For each topic, the words that are common in it and mostly found there."""
    counts: dict[int, Counter[str]] = {topic: Counter() for topic in sorted(set(topics))}
    for question, topic in zip(questions, topics, strict=True):
        found = set(words(normalise(question))) - _UNINFORMATIVE
        counts[topic].update(word for word in found if len(word) > 1 and not word.isdigit())
    overall: Counter[str] = sum(counts.values(), Counter())
    names: dict[int, str] = {}
    for topic, count in counts.items():
        ranked = sorted((-times * times / overall[word], word) for word, times in count.items())
        name = " ".join(word for _, word in ranked[:_NAME_WORDS]) or "other"
        names[topic] = f"{name} {topic + 1}" if name in names.values() else name
    return names


def name_topics(model: "Model", entries: Sequence[Entry]) -> list[str]:
    """A category name for each entry. The questions of an answer stay together."""
    questions = [entry.question for entry in entries]
    _, units = np.unique([entry.answer_id or entry.id for entry in entries], return_inverse=True)
    vectors = model.vectors(questions)
    centres = np.zeros((units.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(centres, units, vectors)
    centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    topics = _cluster(centres, model.settings.seed)[units].tolist()
    names = _names(questions, topics)
    return [names[topic] for topic in topics]
