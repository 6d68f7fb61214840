"""Training readers of a question together, under one linear head."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from askroute.arrays import Floats, Ints
from askroute.settings import Settings
from askroute.training.loop import Plan, train
from askroute.training.lstm import LstmReader
from askroute.training.transformer import TransformerReader

_FRESH_RATE = 3e-3
_BATCH_SIZE = 32
_LEAST_STEPS = 150
_EPOCHS_PRETRAINED = 5
_EPOCHS_FRESH = 15
_DROPOUT = 0.3
_VALIDATED_AT_ONCE = 128


class _Network(nn.Module):
    def __init__(self, readers: Sequence[LstmReader | TransformerReader], classes: int) -> None:
        super().__init__()
        self.readers = nn.ModuleList(readers)
        self.head = nn.Linear(sum(reader.width for reader in readers), classes)

    def forward(self, rows: Ints) -> Tensor:
        joined = torch.cat([reader(rows) for reader in self.readers], dim=1)
        return self.head(nn.functional.dropout(joined, _DROPOUT, self.training)).float()


def train_classifier(
    readers: Sequence[LstmReader | TransformerReader], labels: Ints, trained: int, settings: Settings
) -> tuple[Floats, Floats]:
    """Train the readers by cross-entropy, and return the head's weights and bias.

    `labels` count from 0. Rows from `trained` on only validate. `--learning-rate` is the first reader's.
    """
    network = _Network(readers, int(labels.max()) + 1)
    first = readers[0]
    rates: dict[nn.Module, float] = dict.fromkeys([network.head, *readers], _FRESH_RATE)
    if isinstance(first, TransformerReader):
        epochs, rates[first] = _EPOCHS_PRETRAINED, settings.learning_rate or first.usual_rate
    else:
        epochs, rates = _EPOCHS_FRESH, dict.fromkeys(rates, settings.learning_rate or _FRESH_RATE)
    size = settings.batch_size or _BATCH_SIZE
    epochs = settings.epochs or max(epochs, math.ceil(_LEAST_STEPS / math.ceil(trained / size)))
    lengths = np.array([len(sequence) for sequence in first.sequences])

    def losses(rows: Ints) -> Tensor:
        scores = network(rows)
        return nn.functional.cross_entropy(
            scores, torch.tensor(labels[rows], device=scores.device), reduction="none"
        )

    def validate() -> float:
        # The probability given to the truth is steadier than accuracy, and forgives a mislabelled row.
        rows = trained + np.argsort(lengths[trained:])
        parts = np.array_split(rows, math.ceil(len(rows) / _VALIDATED_AT_ONCE))
        return sum(float((-losses(part)).exp().sum()) for part in parts)

    plan = Plan(f"Training {settings.classifier}", epochs, size, rates, settings.seed)
    train(
        network,
        lambda rows: losses(rows).mean(),
        lengths[:trained],
        plan,
        validate if trained < len(labels) else None,
    )
    return network.head.weight.detach().numpy().T, network.head.bias.detach().numpy()
