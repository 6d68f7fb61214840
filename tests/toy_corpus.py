"""A generated corpus that any method can learn: each answer has two words of its own among shared filler."""

import random

import numpy as np

from askroute.parts import Batch, Corpus, Search

SUBJECTS = {
    ("money", "refund"): "refund repay",
    ("money", "invoice"): "invoice bill",
    ("parcel", "late"): "late delayed",
    ("parcel", "broken"): "broken damaged",
    ("login", "password"): "password code",
    ("login", "email"): "email address",
}
CONTEXTS = {"money": "bank card price", "parcel": "box driver door", "login": "account phone screen"}
FILLER = ["help", "today", "need", "again", "question", "now"]


def toy_corpus(each, seed=0):
    """`each` questions for every subject, whose number is both its answer and its category."""
    chance = random.Random(seed)
    texts = []
    for (domain, _), own in SUBJECTS.items():
        for _ in range(each):
            words = [
                *own.split(),
                chance.choice(CONTEXTS[domain].split()),
                *chance.sample(FILLER, chance.randint(1, 2)),
            ]
            chance.shuffle(words)
            texts.append("my " + " ".join(words))
    labels = np.repeat(np.arange(len(SUBJECTS)), each)
    answers = [f"All about {own}" for own in SUBJECTS.values()]
    return Corpus(Batch(texts), labels, labels, answers, list(SUBJECTS), "en")


def corpus_of(texts, categories, language="en"):
    """A row a text, each with an answer of its own. An empty category is none."""
    paths = sorted(set(categories) - {()})
    numbers = np.array([paths.index(category) if category else -1 for category in categories], int)
    return Corpus(Batch(texts), np.arange(len(texts)), numbers, [""] * len(texts), paths, language)


def toy_rows(each, seed=0):
    """`toy_corpus` as the rows of a file."""
    corpus = toy_corpus(each, seed)
    return [
        {
            "question": text,
            "answer_id": f"a{label}",
            "answer": corpus.answer_texts[label],
            "category": "/".join(corpus.category_paths[label]),
        }
        for text, label in zip(corpus.questions.texts, corpus.answers, strict=True)
    ]


def toy_words():
    return sorted({"my", *FILLER, *" ".join([*SUBJECTS.values(), *CONTEXTS.values()]).split()})


def write_glove(path, words, width=12):
    """Random vectors in GloVe's text format."""
    vectors = np.random.default_rng(0).normal(size=(len(words), width)).round(3)
    lines = [" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def everywhere(corpus, top=3):
    return Search(top, corpus.answers)
