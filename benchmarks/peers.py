"""The usual recipes for an FAQ, each predicting one label for every test question."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from askroute.arrays import Floats, Ints, load_json, save_json
from askroute.text.words import spaced, words
from benchmarks.data import DataSet, Target, questions_of

MOST_CLASSES = 2_000
"""Past this, a classifier with one weight vector for each label needs many gigabytes, and is left out."""


class Inputs:
    """What the peers share for one data set. Results and sentence vectors are kept under `work`."""

    def __init__(self, data: DataSet, work: Path) -> None:
        self.data = data
        self.train, self.test = questions_of(data.train), questions_of(data.test)
        digest = hashlib.sha256(json.dumps([data.encoder, data.train, data.test]).encode()).hexdigest()
        self.folder = work / "peers" / f"{data.name}-{digest[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def vectors(self) -> list[Floats]:
        path = self.folder / "vectors.npy"
        if not path.is_file():
            from sentence_transformers import SentenceTransformer

            model = SentenceTransformer(self.data.encoder, device="cpu")
            np.save(path, model.encode(self.train + self.test, normalize_embeddings=True))
        return np.split(np.load(path), [len(self.train)])

    @cached_property
    def words(self) -> list[list[list[str]]]:
        """Korean is split into morphemes for every lexical peer."""
        return [[words(text) for text in texts] for texts in (self.train, self.test)]

    @cached_property
    def cosines(self) -> Floats:
        train, test = self.vectors
        return test @ train.T

    @cached_property
    def bm25(self) -> Floats:
        import bm25s

        train, test = self.words
        index = bm25s.BM25()
        index.index(train, show_progress=False)
        return np.array([index.get_scores(query) if query else np.zeros(len(train), "f") for query in test])

    @cached_property
    def tfidf(self) -> list[Any]:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_union

        vectoriser = make_union(
            TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        )
        train, test = ([spaced(text) for text in texts] for texts in (self.train, self.test))
        return [vectoriser.fit_transform(train), vectoriser.transform(test)]


def nearest(inputs: Inputs, labels: Ints) -> Ints:
    return labels[inputs.cosines.argmax(axis=1)]


def logistic(inputs: Inputs, labels: Ints) -> Ints:
    from sklearn.linear_model import LogisticRegression

    train, test = inputs.vectors
    return LogisticRegression(C=30, max_iter=300).fit(train, labels).predict(test)


def bm25(inputs: Inputs, labels: Ints) -> Ints:
    return labels[inputs.bm25.argmax(axis=1)]


def fusion(inputs: Inputs, labels: Ints) -> Ints:
    """Reciprocal rank fusion of `nearest` and `bm25`, over the best 100 rows of each."""
    scores = np.zeros_like(inputs.cosines)
    for similarities in (inputs.cosines, inputs.bm25):
        for row, values in zip(scores, similarities, strict=True):
            best = np.argsort(-values)[:100]
            row[best] += 1 / (61 + np.arange(len(best)))
    return labels[scores.argmax(axis=1)]


def svm(inputs: Inputs, labels: Ints) -> Ints:
    from sklearn.svm import LinearSVC

    train, test = inputs.tfidf
    return LinearSVC(random_state=0).fit(train, labels).predict(test)


def routed(inputs: Inputs, labels: Ints) -> Ints:
    """The sum of TF-IDF and Word2Vec cosines, within the category that `svm` predicts."""
    from gensim.models import Word2Vec
    from sklearn.feature_extraction.text import TfidfVectorizer

    train, test = inputs.words
    corpus = train + [words(text) for text in sorted({row.get("answer", "") for row in inputs.data.train})]
    vectoriser = TfidfVectorizer(analyzer=list, dtype=np.float32).fit(corpus)
    scores = (vectoriser.transform(test) @ vectoriser.transform(train).T).toarray()
    table = Word2Vec(corpus, vector_size=100, min_count=1, epochs=20, workers=1, seed=0).wv
    means = [
        np.array([table.get_mean_vector(w or [""], post_normalize=True) for w in t]) for t in (train, test)
    ]
    scores += means[1] @ means[0].T

    names, categories = np.unique([row.get("category", "") for row in inputs.data.train], return_inverse=True)
    if 1 < len(names) <= MOST_CLASSES:
        scores[svm(inputs, categories)[:, None] != categories] = -np.inf
    return labels[scores.argmax(axis=1)]


PEERS: dict[str, Callable[[Inputs, Ints], Ints]] = {
    "Nearest": nearest,
    "Logistic": logistic,
    "BM25": bm25,
    "Fusion": fusion,
    "TF-IDF + SVM": svm,
    "Routed TF-IDF + Word2Vec": routed,
}


def peer_accuracies(data: DataSet, work: Path) -> dict[Target, dict[str, float | None]]:
    """Each peer's accuracy in percent. Only what is not already in `work` is run."""
    inputs = Inputs(data, work)
    path = inputs.folder / "accuracy.json"
    known = defaultdict(dict, load_json(path) if path.is_file() else {})
    for target in data.targets:
        names, labels = np.unique(target.labels(data.train), return_inverse=True)
        results = known[target.title]
        for name in (name for name in PEERS if name not in results):
            too_many = PEERS[name] in (logistic, svm) and len(names) > MOST_CLASSES
            results[name] = (
                None if too_many else target.accuracy(names[PEERS[name](inputs, labels)], data.test)
            )
            save_json(path, known)
    return {target: known[target.title] for target in data.targets}
