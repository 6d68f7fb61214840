"""The ways in which a weighted matcher turns a text into a vector."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from askroute.arrays import Floats
from askroute.parts import Batch
from askroute.settings import Settings
from askroute.text.doc2vec import Doc2Vec
from askroute.text.glove import glove_vectors
from askroute.text.normal import Language
from askroute.text.tfidf import Tfidf
from askroute.text.vocabulary import Documents, Vocabulary
from askroute.text.word2vec import fit_word2vec
from askroute.text.word_vectors import ARCHIVE, WordVectors, vectors_source

if TYPE_CHECKING:
    from askroute.encoder import Encoder

Arrays = Mapping[str, NDArray[Any]]
Vectors: TypeAlias = Floats | csr_array


class Embedding(ABC):
    """Wherever `documents` go with a batch, they are its texts' words less the stop words."""

    @classmethod
    @abstractmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self: ...

    @classmethod
    def pretrained(cls, language: Language, settings: Settings) -> bool:
        """Whether fitting learns nothing from the documents, so that all categories can share one fit."""
        return False

    @abstractmethod
    def embed(self, batch: Batch, documents: Documents) -> Vectors: ...

    def extended(self, documents: Documents) -> Self:
        """An embedding that takes in the documents' new words, if it can without a fit, as new columns."""
        return self

    @abstractmethod
    def save(self, folder: Path) -> Arrays:
        """The arrays for the matcher to store. What is no array goes into the folder."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, arrays: Arrays) -> Self: ...


@dataclass(frozen=True)
class TfidfEmbedding(Embedding):
    model: Tfidf

    @classmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self:
        return cls(Tfidf.fit(documents))

    def embed(self, batch: Batch, documents: Documents) -> Vectors:
        return self.model.transform(documents)

    def extended(self, documents: Documents) -> Self:
        known, idf = self.model.vocabulary, self.model.idf
        new = [word for word in Vocabulary.of(documents).words if word not in known.index]
        rarest = np.full(len(new), idf.max(initial=1))
        return type(self)(Tfidf(Vocabulary(known.words + new), np.concatenate([idf, rarest])))

    def save(self, folder: Path) -> Arrays:
        return {"words": self.model.vocabulary.to_array(), "idf": self.model.idf}

    @classmethod
    def load(cls, folder: Path, arrays: Arrays) -> Self:
        return cls(Tfidf(Vocabulary.from_array(arrays["words"]), arrays["idf"]))


@dataclass(frozen=True)
class MeanWordEmbedding(Embedding):
    model: WordVectors

    def embed(self, batch: Batch, documents: Documents) -> Vectors:
        return self.model.mean(documents)

    def save(self, folder: Path) -> Arrays:
        return {"words": self.model.vocabulary.to_array(), "table": self.model.vectors}

    @classmethod
    def load(cls, folder: Path, arrays: Arrays) -> Self:
        return cls(WordVectors(Vocabulary.from_array(arrays["words"]), arrays["table"]))


class Word2VecEmbedding(MeanWordEmbedding):
    @classmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self:
        return cls(fit_word2vec(documents, settings.seed))


class GloveEmbedding(MeanWordEmbedding):
    @classmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self:
        return cls(glove_vectors(vectors_source(settings.vectors, language), documents, settings.seed))

    @classmethod
    def pretrained(cls, language: Language, settings: Settings) -> bool:
        return vectors_source(settings.vectors, language) != ARCHIVE


@dataclass(frozen=True)
class Doc2VecEmbedding(Embedding):
    model: Doc2Vec

    @classmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self:
        return cls(Doc2Vec.fit(documents, settings.seed))

    def embed(self, batch: Batch, documents: Documents) -> Vectors:
        return self.model.infer(documents)

    def save(self, folder: Path) -> Arrays:
        tables = {"inputs": self.model.inputs, "outputs": self.model.outputs, "noise": self.model.noise}
        return {"words": self.model.vocabulary.to_array(), **tables}

    @classmethod
    def load(cls, folder: Path, arrays: Arrays) -> Self:
        vocabulary = Vocabulary.from_array(arrays["words"])
        return cls(Doc2Vec(vocabulary, arrays["inputs"], arrays["outputs"], arrays["noise"]))


@dataclass(frozen=True)
class SentenceEmbedding(Embedding):
    """The encoder reads whole questions, stop words and all."""

    encoder: "Encoder"

    @classmethod
    def fit(cls, documents: Documents, language: Language, settings: Settings) -> Self:
        from askroute.encoder import Encoder, default_encoder

        return cls(Encoder.from_checkpoint(settings.encoder or default_encoder(language)))

    @classmethod
    def pretrained(cls, language: Language, settings: Settings) -> bool:
        return True

    def embed(self, batch: Batch, documents: Documents) -> Vectors:
        return batch.feature(("vectors", self.encoder.fingerprint), self.encoder.encode)

    def save(self, folder: Path) -> Arrays:
        self.encoder.save(folder / "encoder")
        return {}

    @classmethod
    def load(cls, folder: Path, arrays: Arrays) -> Self:
        from askroute.encoder import Encoder

        return cls(Encoder.load(folder / "encoder"))


EMBEDDINGS: dict[str, type[Embedding]] = {
    "tfidf": TfidfEmbedding,
    "word2vec": Word2VecEmbedding,
    "doc2vec": Doc2VecEmbedding,
    "glove": GloveEmbedding,
    "sentence": SentenceEmbedding,
}
