import numpy as np
import pytest

from askroute.encoder.pooling import unit_length
from askroute.encoder.quantise import quantise_table
from askroute.learning.index import VectorIndex


@pytest.fixture(scope="module")
def points():
    """Stored vectors and queries, around 200 topics."""
    random = np.random.default_rng(0)
    topics = random.normal(size=(200, 63))
    vectors = topics[random.integers(200, size=6100)] + 0.7 * random.normal(size=(6100, 63))
    return np.split(unit_length(vectors.astype(np.float32)), [6000])


@pytest.fixture(scope="module")
def index(points):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("askroute.learning.index.CLUSTERS_SEARCHED", 30)
        patch.setattr("askroute.learning.index.ROWS_AT_ONCE", 2500)
        return VectorIndex.build(quantise_table(points[0])[0])


def test_the_true_nearest_are_found(index, points):
    stored, queries = points
    nearest = np.argsort(-queries @ stored.T, axis=1)[:, :10]
    found = index.search(queries, 40)
    assert np.mean([np.isin(true, rows) for true, rows in zip(nearest, found, strict=True)]) >= 0.99


def test_results_do_not_depend_on_the_batch(index, points):
    queries = points[1]
    assert np.array_equal(index.search(queries, 50), np.vstack([index.search(q[None], 50) for q in queries]))
    assert index.search(queries[:0], 50).shape == (0, 50)


def test_a_saved_index_answers_the_same(index, points, tmp_path):
    index.save(tmp_path / "색인")
    assert np.array_equal(
        VectorIndex.load(tmp_path / "색인").search(points[1], 50), index.search(points[1], 50)
    )


def test_building_is_deterministic(points):
    first, second = (VectorIndex.build(points[0][:2000]).search(points[1], 50) for _ in range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("count", [1, 3, 100])
def test_too_few_rows_are_padded(count, points, capfd):
    rows = VectorIndex.build(points[0][:count]).search(points[1][:1], 128)[0]
    assert sorted(rows[:count]) == list(range(count))
    assert (rows[count:] == -1).all()
    assert capfd.readouterr().err == ""
