import numpy as np
import pytest

from askroute.learning.clusters import CANDIDATES, group_by_meaning


@pytest.mark.parametrize("count", [0, 60, CANDIDATES + 500])
def test_planted_groups_are_found(count):
    random = np.random.default_rng(0)
    planted = random.integers(5, size=count)
    vectors = (np.eye(16)[planted] + 0.04 * random.normal(size=(count, 16))).astype(np.float32)
    groups = group_by_meaning(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert (planted[groups] == planted).all()
    assert len(set(groups)) == len(set(planted))


def test_a_chain_does_not_become_one_group():
    angles = np.radians([0, 40, 78, 120, 160])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    groups = group_by_meaning(vectors, np.array([1.0, 9, 1, 1, 1]))
    assert groups[:3].tolist() == [1, 1, 1]
    assert groups[4] != 1
