import numpy as np
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge as LinearRidge

from askroute.encoder.pooling import unit_length
from askroute.learning.distillation import least_squares
from askroute.learning.products import products, unit_gram
from askroute.learning.ridge import Ridge, kernel, neighbour_weights
from askroute.text.ngrams import Ngrams

chance = np.random.default_rng(0)
STORED, ASKED = (unit_length(chance.standard_normal((count, 12), np.float32)) for count in (60, 5))
LABELS = np.arange(60) % 4
SENTENCES = [text.split() for text in ("where is my card", "my card is lost", "카드 를 잃 었 어요", "")]


def reference_scores(rows):
    model = KernelRidge(alpha=0.05, kernel="precomputed")
    model.fit(kernel(STORED[rows] @ STORED[rows].T), np.eye(4)[LABELS[rows]])
    return model.predict(kernel(ASKED @ STORED[rows].T))


def test_the_full_and_the_local_solve_agree_with_scikit_learn():
    expected = reference_scores(np.arange(60))
    assert np.allclose(
        kernel(ASKED @ STORED.T) @ Ridge(STORED @ STORED.T).weights(LABELS), expected, atol=1e-4
    )
    local = neighbour_weights(STORED @ STORED.T, STORED @ ASKED[0])
    assert np.allclose(np.bincount(LABELS, local), expected[0], atol=1e-4)


def test_a_correction_gives_the_scores_of_a_solve_without_the_hidden_rows():
    ridge, hidden, values = Ridge(STORED @ STORED.T), np.array([3, 17, 40]), kernel(ASKED @ STORED.T)
    weights = ridge.weights(LABELS)
    scores = values @ weights - np.array(ridge.corrections(values, [hidden] * 5)) @ weights[hidden]
    assert np.allclose(scores, reference_scores(np.setdiff1d(np.arange(60), hidden)), atol=1e-4)


def test_least_squares_agrees_with_scikit_learn():
    features = sparse.random_array((60, 30), density=0.3, rng=chance, dtype=np.float32, format="csr")
    expected = LinearRidge(alpha=0.3, fit_intercept=False).fit(features.toarray(), STORED).coef_.T
    assert np.allclose(least_squares(features, STORED), expected, atol=0.01)


def test_sparse_products_agree_with_dense_ones():
    vectors = Ngrams.fit(SENTENCES).vectors(SENTENCES)
    expected = vectors.toarray() @ vectors.toarray().T
    assert np.allclose(products(vectors, vectors.T.tocsr()), expected, atol=1e-5)
    assert np.allclose(unit_gram(vectors), expected, atol=1e-5)


def test_a_sentences_ngrams_do_not_depend_on_its_batch():
    ngrams = Ngrams.fit(SENTENCES[:2])
    alone = np.vstack([ngrams.vectors([sentence]).toarray() for sentence in SENTENCES])
    assert np.array_equal(ngrams.vectors(SENTENCES).toarray(), alone)
