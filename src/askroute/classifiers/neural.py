"""The papers' neural classifiers: a transformer, an LSTM, or both, under one head."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np

from askroute.arrays import Floats
from askroute.classifiers.head import Head
from askroute.errors import require_extra
from askroute.parts import Batch, Corpus
from askroute.settings import Settings
from askroute.text.lstm import Lstm
from askroute.text.normal import Language
from askroute.text.word_vectors import WordVectors, vectors_source
from askroute.text.words import words

if TYPE_CHECKING:
    from askroute.encoder import Encoder

CHECKPOINTS = {
    "electra": "google/electra-base-discriminator",
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
    "distilbert": "distilbert/distilbert-base-uncased",
    "kobert": "skt/kobert-base-v1",
    "koelectra": "monologg/koelectra-base-v3-discriminator",
    "mbert": "google-bert/bert-base-multilingual-cased",
    "kr-bert-medium": "snunlp/KR-Medium",
}


def checkpoint_named(name: str) -> str:
    """The hub name that a short name stands for. A folder of that name comes first."""
    return name if Path(name).is_dir() else CHECKPOINTS.get(name.lower(), name)


def _glove(corpus: Corpus, settings: Settings) -> WordVectors:
    from askroute.text.glove import glove_vectors

    answers = [words(corpus.answer_texts[answer]) for answer in np.unique(corpus.answers) if answer >= 0]
    source = vectors_source(settings.vectors, corpus.language)
    return glove_vectors(source, corpus.questions.words + answers, settings.seed)


@dataclass(frozen=True)
class NeuralClassifier:
    default_checkpoints: ClassVar[dict[Language, str]] = {}
    """Empty for a classifier without a transformer."""
    lstm_input: ClassVar[Literal["glove", "convolution"] | None] = None

    encoder: "Encoder | None"
    lstm: Lstm | None
    head: Head

    @classmethod
    def fit(cls, corpus: Corpus, validation: Corpus, settings: Settings) -> Self:
        require_extra("train", "torch", "transformers", purpose=f"--classifier {settings.classifier}")
        from askroute.training.classification import train_classifier
        from askroute.training.loop import seeded
        from askroute.training.lstm import LstmReader
        from askroute.training.transformer import TransformerReader

        learned = np.unique(corpus.categories)
        validation = validation.take(np.flatnonzero(np.isin(validation.categories, learned)))
        labels = np.searchsorted(learned, np.concatenate([corpus.categories, validation.categories]))
        questions = Batch([*corpus.questions.texts, *validation.questions.texts])
        transformer = lstm = None
        with seeded(settings.seed):
            if cls.default_checkpoints:
                name = settings.checkpoint or cls.default_checkpoints[corpus.language]
                transformer = TransformerReader(checkpoint_named(name), questions.texts)
            if cls.lstm_input:
                start = _glove(corpus, settings) if cls.lstm_input == "glove" else None
                lstm = LstmReader(
                    questions.words, len(corpus), start, convolve=cls.lstm_input == "convolution"
                )
            readers = [reader for reader in (transformer, lstm) if reader is not None]
            weights, bias = train_classifier(readers, labels, len(corpus), settings)
        head = Head.spread(weights, bias, learned, len(corpus.category_paths))
        return cls(transformer.export() if transformer else None, lstm.export() if lstm else None, head)

    def probabilities(self, batch: Batch) -> Floats:
        features = []
        if self.encoder:
            features.append(self.encoder.pooled(batch.texts))
        if self.lstm:
            features.append(self.lstm.features(batch.words))
        return self.head.probabilities(np.hstack(features))

    def save(self, folder: Path) -> None:
        self.head.save(folder)
        if self.encoder:
            self.encoder.save(folder / "encoder")
        if self.lstm:
            self.lstm.save(folder / "lstm")

    @classmethod
    def load(cls, folder: Path) -> Self:
        from askroute.encoder import Encoder

        encoder = Encoder.load(folder / "encoder") if cls.default_checkpoints else None
        return cls(encoder, Lstm.load(folder / "lstm") if cls.lstm_input else None, Head.load(folder))


class LstmCnnClassifier(NeuralClassifier):
    """Jang and Kwon's fully trained model: word vectors from nothing, a convolution, then an LSTM."""

    lstm_input = "convolution"


class GloveLstmClassifier(NeuralClassifier):
    lstm_input = "glove"


class TransformerClassifier(NeuralClassifier):
    default_checkpoints: ClassVar = {"en": "bert", "ko": "kobert", "other": "mbert"}


class EnsembleClassifier(NeuralClassifier):
    """Aburass and Dorgham's three models. They give no wiring; here the two readers stand side by side."""

    default_checkpoints: ClassVar = {"en": "electra", "ko": "koelectra", "other": "mbert"}
    lstm_input = "glove"
