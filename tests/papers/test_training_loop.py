import numpy as np
import pytest
import torch

from askroute.errors import InputError
from askroute.training import loop
from askroute.training.loop import Plan, length_grouped, rate_factor, train


def run(epochs, validate=None, scale=1.0):
    """Push one weight upward, five steps an epoch. Gives the network, and its output at each step."""
    network, outputs = torch.nn.Linear(1, 1, bias=False), []

    def loss(rows):
        outputs.append(network(torch.ones(1, device=network.weight.device)))
        return -scale * outputs[-1].float().sum()

    train(
        network,
        loss,
        np.ones(10),
        Plan("", epochs, 2, {network: 0.1}, 0),
        validate and (lambda: validate(network)),
    )
    return network, outputs


def test_it_stops_when_validation_stops_rising_and_keeps_the_best_epoch():
    scores, weights = iter([1, 3, 2, 2, 2, 9]), []

    def validate(network):
        weights.append(network.weight.item())
        return next(scores)

    network, _ = run(6, validate)
    assert len(weights) == 5
    assert network.weight.item() == weights[1] < weights[4]


def test_part_of_an_epoch_can_be_run():
    assert len(run(1.4)[1]) == 7


def test_bfloat16_is_used_where_the_hardware_has_it(monkeypatch):
    for has, dtype in (True, torch.bfloat16), (False, torch.float32):
        monkeypatch.setattr(loop, "_has_bfloat16", lambda device, has=has: has)
        assert run(1)[1][0].dtype == dtype


def test_divergence_is_reported():
    with pytest.raises(InputError, match="Lower --learning-rate"):
        run(1, scale=float("inf"))


def test_the_rate_rises_and_then_follows_a_cosine():
    assert [rate_factor(step, 100) for step in (0, 9, 10, 40, 55, 100)] == pytest.approx(
        [0.1, 1, 1, 0.75, 0.5, 0]
    )


def test_batches_hold_every_row_once_with_little_padding():
    chance = np.random.default_rng(0)
    lengths = chance.integers(1, 60, 1001)
    batches = length_grouped(lengths, 16, chance)
    assert sorted(np.concatenate(batches)) == list(range(1001))
    assert len(batches) == 63
    assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.1 * lengths.sum()
