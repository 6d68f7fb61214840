"""The classic baseline: a linear support vector machine on TF-IDF of words and word pairs."""

import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Floats, load_array, save_arrays
from askroute.classifiers.head import Head
from askroute.parts import Batch, Corpus
from askroute.progress import task
from askroute.settings import Settings
from askroute.text.tfidf import Tfidf
from askroute.text.vocabulary import Documents, Vocabulary

_SHARPNESS = 5
"""Margins lie near -1 and 1. Their softmax would be nearly flat without this factor."""


def _terms(batch: Batch) -> Documents:
    # Stop words stay, and the first word is marked: together they often give a question's type.
    return [[*words, *map(" ".join, pairwise(["^", *words]))] for words in batch.words]


@dataclass(frozen=True)
class SvmClassifier:
    tfidf: Tfidf
    head: Head

    @classmethod
    def fit(cls, corpus: Corpus, validation: Corpus, settings: Settings) -> Self:
        from sklearn.svm import LinearSVC

        terms = _terms(corpus.questions)
        tfidf = Tfidf.fit(terms)
        learned = np.unique(corpus.categories)
        weights, bias = np.zeros((len(tfidf.vocabulary), len(learned)), np.float32), np.zeros(len(learned))
        if len(learned) > 1 and len(tfidf.vocabulary):
            features = tfidf.transform(terms)
            features.indices, features.indptr = features.indices.astype("i4"), features.indptr.astype("i4")
            with task("Fitting the SVM"), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")  # usual in a small FAQ
                svm = LinearSVC(dual=True, random_state=settings.seed).fit(features, corpus.categories)
            # With two categories there is one margin, in favour of the second.
            signs = _SHARPNESS * np.array([-1, 1] if len(learned) == 2 else 1)
            weights, bias = svm.coef_.T * signs, svm.intercept_ * signs
        return cls(tfidf, Head.spread(weights, bias, learned, len(corpus.category_paths)))

    def probabilities(self, batch: Batch) -> Floats:
        return self.head.probabilities(self.tfidf.transform(_terms(batch)).astype(np.float32))

    def save(self, folder: Path) -> None:
        save_arrays(folder, terms=self.tfidf.vocabulary.to_array(), idf=self.tfidf.idf)
        self.head.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        vocabulary = Vocabulary.from_array(load_array(folder, "terms"))
        return cls(Tfidf(vocabulary, load_array(folder, "idf")), Head.load(folder))
