"""A catalog's rows as the parts learn from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askroute.engine.catalog import Catalog
from askroute.parts import Batch, Corpus
from askroute.records import Category
from askroute.settings import Settings
from askroute.text.gist import gist
from askroute.text.markup import plain_text
from askroute.text.normal import Language, normalise


class _LabelTexts(Sequence[str]):
    """The readable text of each label's answers, made when it is asked for."""

    def __init__(self, catalog: Catalog) -> None:
        self._texts = catalog.answer_texts
        self._twins: dict[int, list[int]] = {}
        for answer in np.flatnonzero(catalog.labels != np.arange(len(catalog.labels))).tolist():
            self._twins.setdefault(int(catalog.labels[answer]), []).append(answer)

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, label: Any) -> Any:
        if label >= len(self):
            raise IndexError(label)
        texts = (
            normalise(plain_text(self._texts[answer])) for answer in (label, *self._twins.get(label, ()))
        )
        return " ".join(dict.fromkeys(texts)).strip()


def corpus_of(catalog: Catalog, texts: Sequence[str], language: Language, *, plain: bool) -> Corpus:
    """The catalog's last rows, whose normalised questions are `texts`. Its answers are labels."""
    rows = slice(len(catalog.row_answers) - len(texts), None)
    categories, questions = catalog.row_categories[rows], Batch([gist(text) for text in texts])
    if plain and catalog.row_answers[rows].max() < 0:
        return Corpus(
            questions, categories, categories, [""] * len(catalog.categories), catalog.categories, language
        )
    labels = np.append(catalog.labels, np.int32(-1))[catalog.row_answers[rows]]
    return Corpus(questions, labels, categories, _LabelTexts(catalog), catalog.categories, language)


def worded(texts: Sequence[str], categories: Sequence[Category], settings: Settings) -> list[str] | None:
    """Under `--augment meta`, the texts with their categories' names."""
    if "meta" not in settings.augment:
        return None
    from askroute.augment import with_category_words

    return [with_category_words(text, category) for text, category in zip(texts, categories, strict=True)]


def worded_corpus(corpus: Corpus, settings: Settings) -> Corpus:
    """The corpus as the matcher should read it."""
    paths = (*corpus.category_paths, ())
    texts = worded(corpus.questions.texts, [paths[number] for number in corpus.categories.tolist()], settings)
    return corpus if texts is None else replace(corpus, questions=Batch(texts))
