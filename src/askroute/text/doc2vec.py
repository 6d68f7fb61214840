"""Doc2Vec (PV-DM). gensim learns the word tables; a text's own vector is inferred here, with no sampling,
so that it is the same in every process and needs only arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from askroute.arrays import Floats
from askroute.text.vocabulary import Documents, Vocabulary
from askroute.text.word2vec import WIDTH, WINDOW, gensim_options

_NEGATIVES = 5
_NOISE_WORDS = 64
_STEPS = 20
_RATE = 1.0


@dataclass(frozen=True)
class Doc2Vec:
    vocabulary: Vocabulary
    inputs: Floats
    """Each word's vector as context."""
    outputs: Floats
    """Each word's vector as the one predicted."""
    noise: Floats
    """Output vectors of words drawn once from the noise distribution, in place of fresh negative samples."""

    @classmethod
    def fit(cls, documents: Documents, seed: int) -> Self:
        options = gensim_options(documents, seed, "Doc2Vec")
        if not any(documents):
            empty = np.zeros((0, WIDTH), np.float32)
            return cls(Vocabulary([]), empty, empty, empty)

        from gensim.models import doc2vec

        tagged = [doc2vec.TaggedDocument(words, [number]) for number, words in enumerate(documents)]
        # gensim steps through documents in Python, which makes an epoch dear.
        options["epochs"] = min(options["epochs"], 30)
        model = doc2vec.Doc2Vec(tagged, dm=1, dm_mean=1, min_count=1, negative=_NEGATIVES, **options)
        draws = np.random.default_rng(seed).integers(model.cum_table[-1], size=_NOISE_WORDS)
        noise = model.syn1neg[np.searchsorted(model.cum_table, draws)]
        return cls(Vocabulary(model.wv.index_to_key), model.wv.vectors, model.syn1neg, noise)

    def infer(self, documents: Documents) -> Floats:
        """Descend from zero towards the vector that, averaged with each word's context, best predicts it."""
        numbers, offsets = self.vocabulary.numbered(documents)
        places = np.arange(len(numbers))
        document = np.repeat(np.arange(len(documents)), np.diff(offsets))
        summing = csr_array((np.ones(len(places)), places, offsets), shape=(len(documents), len(places)))

        inputs = self.inputs[numbers].astype(np.float64)
        context, members = np.zeros_like(inputs), np.ones((len(places), 1))
        for gap in range(1, WINDOW + 1):
            left = np.flatnonzero(document[:-gap] == document[gap:])
            for here, there in (left, left + gap), (left + gap, left):
                context[here] += inputs[there]
                members[here] += 1

        outputs, noise = self.outputs[numbers].astype(np.float64), self.noise.astype(np.float64)
        # Dividing by the root of the length keeps the steps of a long text from overshooting.
        rates = _RATE / np.sqrt(np.maximum(np.diff(offsets), 1))[:, None]
        vectors = np.zeros((len(documents), WIDTH))
        for _ in range(_STEPS):
            hidden = (vectors[document] + context) / members
            pull = expit(-np.einsum("ij,ij->i", hidden, outputs))[:, None] * outputs
            push = expit(hidden @ noise.T) @ noise * (_NEGATIVES / _NOISE_WORDS)
            vectors += rates * (summing @ (pull - push))
        return vectors
