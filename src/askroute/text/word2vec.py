"""Word2Vec with Jang and Kwon's settings: CBOW, 100 dimensions, five words of context on each side."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np

from askroute.errors import require_extra
from askroute.text.vocabulary import Documents, Vocabulary
from askroute.text.word_vectors import WordVectors

WIDTH = 100
WINDOW = 5
_MIN_COUNT = 5
_WORDS_TO_SEE = 3_000_000
_MOST_EPOCHS = 100


def gensim_options(documents: Documents, seed: int, purpose: str) -> dict[str, Any]:
    """What Word2Vec and Doc2Vec share. The paper gives no epochs, and gensim's five leave an archive's
    vectors nearly parallel. One worker makes a fit repeatable."""
    require_extra("train", "gensim", purpose=purpose)
    epochs = min(max(_WORDS_TO_SEE // max(sum(map(len, documents)), 1), 5), _MOST_EPOCHS)
    return {"vector_size": WIDTH, "window": WINDOW, "epochs": epochs, "seed": seed, "workers": 1}


def fit_word2vec(documents: Documents, seed: int) -> WordVectors:
    """Words seen under five times are left out, as in the paper, unless they make up much of the text."""
    options = gensim_options(documents, seed, "Word2Vec")
    counts = Counter(chain.from_iterable(documents))
    if not counts:
        return WordVectors(Vocabulary([]), np.zeros((0, WIDTH), np.float32))

    from gensim.models import Word2Vec

    rare = sum(count for count in counts.values() if count < _MIN_COUNT)
    model = Word2Vec(documents, sg=0, min_count=1 if rare > counts.total() / 3 else _MIN_COUNT, **options)
    return WordVectors(Vocabulary(model.wv.index_to_key), model.wv.vectors)
