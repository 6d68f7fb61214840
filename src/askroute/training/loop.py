"""The one training loop: AdamW on a cosine schedule, over batches of like length."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from askroute.arrays import Ints
from askroute.errors import InputError
from askroute.progress import task

_WARM_UP = 0.1
_WEIGHT_DECAY = 0.01
_BATCHES_SORTED_TOGETHER = 20
_LEAST_PATIENCE = 3


@dataclass(frozen=True)
class Plan:
    label: str
    """What the progress display calls the work."""
    epochs: float
    batch_size: int
    rates: Mapping[nn.Module, float]
    """The peak learning rate of each module that is trained."""
    seed: int


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make initial weights and dropout repeatable, and leave the caller's random state as it was."""
    with torch.random.fork_rng([torch.cuda.current_device()] if torch.cuda.is_available() else []):
        torch.manual_seed(seed)
        yield


def padded(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The sequences as rows filled up with zeros, and a mask that is true at their own places."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def length_grouped(lengths: Ints, size: int, chance: np.random.Generator) -> list[Ints]:
    """Every row once, in random batches that need little padding."""
    order, batches = chance.permutation(len(lengths)), []
    for start in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
        pool = order[start : start + size * _BATCHES_SORTED_TOGETHER]
        batches += np.split(pool[np.argsort(lengths[pool], kind="stable")], range(size, len(pool), size))
    return [batches[number] for number in chance.permutation(len(batches))]


def train(
    network: nn.Module,
    loss: Callable[[Ints], Tensor],
    lengths: Ints,
    plan: Plan,
    validate: Callable[[], float] | None = None,
) -> None:
    """Minimise `loss` over batches of the rows whose `lengths` are given, on a GPU if there is one.

    `validate` scores each epoch, higher being better. Training stops when the score has stopped rising, and
    the best epoch's weights are kept. The network ends on the CPU, in evaluation mode.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    precision = torch.autocast(device, torch.bfloat16, enabled=_has_bfloat16(device))
    network.to(device)
    steps = math.ceil(plan.epochs * math.ceil(len(lengths) / plan.batch_size))
    optimiser = torch.optim.AdamW(_parameter_groups(plan.rates), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: rate_factor(step, steps))
    chance = np.random.default_rng(plan.seed)
    best_score, best_epoch, best_weights = -math.inf, 0, None

    with task(plan.label, steps) as advance:
        for epoch in range(math.ceil(plan.epochs)):
            network.train()
            for rows in length_grouped(lengths, plan.batch_size, chance)[: steps - schedule.last_epoch]:
                with precision:
                    value = loss(rows)
                value.backward()
                if not nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
                    raise InputError(f"Training diverged in epoch {epoch + 1}. Lower --learning-rate.")
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                advance(1)
            network.eval()
            if validate is None:
                continue
            with torch.no_grad(), precision:
                score = validate()
            if score >= best_score:
                best_score, best_epoch = score, epoch
                best_weights = {name: weight.clone() for name, weight in network.state_dict().items()}
            elif epoch - best_epoch >= max(_LEAST_PATIENCE, plan.epochs / 3):
                break
    if best_weights is not None:
        network.load_state_dict(best_weights)
    network.cpu()


def rate_factor(step: int, steps: int) -> float:
    """A linear rise to 1 over the first tenth of the steps, then half a cosine down to 0."""
    rising = math.ceil(_WARM_UP * steps)
    if step < rising:
        return (step + 1) / rising
    return (1 + math.cos(math.pi * (step - rising) / max(steps - rising, 1))) / 2


def _has_bfloat16(device: str) -> bool:
    # Emulated, it is slower than single precision.
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _parameter_groups(rates: Mapping[nn.Module, float]) -> list[dict[str, Any]]:
    """Biases and norms do not decay. Nor do embeddings: rare words would drift away from unseen ones."""
    groups = []
    for module, rate in rates.items():
        tables = {id(part.weight) for part in module.modules() if isinstance(part, nn.Embedding)}
        for decays in True, False:
            chosen = [
                weight
                for weight in module.parameters()
                if weight.requires_grad and (weight.ndim > 1 and id(weight) not in tables) == decays
            ]
            groups.append({"params": chosen, "lr": rate, "weight_decay": _WEIGHT_DECAY * decays})
    return groups
