"""Rewriting a question by the operations of Wei and Zou's Easy Data Augmentation."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from random import Random

import numpy as np

from askroute.augment.synonyms import Synonyms, read_synonyms
from askroute.parts import Corpus
from askroute.settings import Settings
from askroute.text.stop_words import stop_words
from askroute.text.word2vec import fit_word2vec
from askroute.text.word_vectors import WordVectors
from askroute.text.words import words

RATE = 0.1
_WORDS_AT_ONCE = 512


def split_at_words(text: str) -> list[str]:
    """Pieces that join up to the text again. Those at odd places are its words or morphemes."""
    lowered = "".join(letter.lower()[0] for letter in text)  # keeps every letter in its place
    pieces, end = [], 0
    for word in words(text):
        if (start := lowered.find(word, end)) >= 0:
            pieces += [text[end:start], text[start : start + len(word)]]
            end = start + len(word)
    return [*pieces, text[end:]]


@dataclass(frozen=True)
class Rewriter:
    """Changes a tenth of a question's words, and at least one. Spacing and punctuation stay as they were,
    so that a Korean particle stays joined to the noun that was replaced."""

    synonyms: Synonyms
    operations: tuple[str, ...] = ("replace",)

    def rewrite(self, text: str, chance: Random) -> str:
        pieces = split_at_words(text)
        places = range(1, len(pieces), 2)
        changes = max(round(RATE * len(places)), 1)
        replaceable = [place for place in places if pieces[place].lower() in self.synonyms]
        chosen = {
            place: chance.choice(self.synonyms[pieces[place].lower()])
            for place in chance.sample(replaceable, min(changes, len(replaceable)))
        }
        match chance.choice(self.operations):
            case "replace":
                for place, synonym in chosen.items():
                    pieces[place] = synonym
            case "insert":
                for synonym in chosen.values():
                    pieces[chance.choice(places) - 1] += f" {synonym} "
            case "swap" if len(places) > 1:
                for _ in range(changes):
                    one, other = chance.sample(places, 2)
                    pieces[one], pieces[other] = pieces[other], pieces[one]
            case "delete":
                dropped = [place for place in places if chance.random() < RATE]
                for place in dropped[: len(places) - 1]:
                    pieces[place] = ""
        return " ".join("".join(pieces).split())


def rewriter(name: str, corpus: Corpus, settings: Settings) -> Rewriter:
    """The rewriter for `--augment eda`, `eda-all` or `wda`. Stop words are never replaced."""
    stop = stop_words(settings.stop_words)
    wanted = set(chain.from_iterable(corpus.questions.words)) - stop
    if name == "wda":
        answers = [words(corpus.answer_texts[answer]) for answer in np.unique(corpus.answers) if answer >= 0]
        documents = [[word for word in text if word not in stop] for text in corpus.questions.words + answers]
        return Rewriter(nearest_words(fit_word2vec(documents, settings.seed), wanted))
    synonyms = read_synonyms(settings.synonyms, corpus.language, wanted)
    return (
        Rewriter(synonyms, ("replace", "insert", "swap", "delete"))
        if name == "eda-all"
        else Rewriter(synonyms)
    )


def nearest_words(table: WordVectors, wanted: Collection[str]) -> Synonyms:
    """For each wanted word in the table, the other word with the highest cosine."""
    known = table.vocabulary.words
    if len(known) < 2:
        return {}
    unit = table.vectors / np.linalg.norm(table.vectors, axis=1, keepdims=True)
    numbers = [number for number, word in enumerate(known) if word in wanted]
    nearest: Synonyms = {}
    for start in range(0, len(numbers), _WORDS_AT_ONCE):
        part = numbers[start : start + _WORDS_AT_ONCE]
        cosines = unit[part] @ unit.T
        cosines[np.arange(len(part)), part] = -np.inf
        nearest |= {
            known[one]: [known[other]] for one, other in zip(part, cosines.argmax(axis=1), strict=True)
        }
    return nearest
