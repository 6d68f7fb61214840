"""`--effort best`: fine-tuning a sentence encoder so that questions with one label lie close together."""

import numpy as np
import torch
from torch import Tensor, nn

from askroute.arrays import Floats, Ints
from askroute.encoder import Encoder
from askroute.parts import Corpus
from askroute.settings import Settings
from askroute.training.loop import Plan, seeded, train
from askroute.training.transformer import TransformerReader

_WORK = 9e12
"""Tokens read times weights in the layers. The same on any hardware, so that a GPU changes only the time."""
_MOST_EPOCHS = 8
_BATCH_SIZE = 32
_SCALE = 20.0
_FEW_PHRASINGS = 3
_ANSWER_WORDS = 40


class _Neighbours(nn.Module):
    """Supervised contrast against a memory of every row's latest vector."""

    memory: Tensor
    labels: Tensor

    def __init__(self, vectors: Floats, labels: Ints) -> None:
        super().__init__()
        self.register_buffer("memory", torch.tensor(vectors))
        self.register_buffer("labels", torch.tensor(labels))

    def forward(self, vectors: Tensor, rows: Ints) -> Tensor:
        own = torch.tensor(rows, device=vectors.device)
        with torch.autocast(vectors.device.type, enabled=False):
            vectors = nn.functional.normalize(vectors)
            scores = _SCALE * vectors @ self.memory.T
        alike = self.labels == self.labels[own, None]
        itself = torch.zeros_like(alike).scatter_(1, own[:, None], alike.sum(dim=1, keepdim=True) > 1)
        scores = scores.masked_fill(itself, -torch.inf)
        self.memory = self.memory.index_copy(0, own, vectors.detach())
        return (scores.logsumexp(dim=1) - scores.masked_fill(~alike, -torch.inf).logsumexp(dim=1)).mean()


def _examples(corpus: Corpus, labels: Ints) -> tuple[list[str], Ints]:
    """The labelled questions, and the opening of each answer that has few of them."""
    rows = np.flatnonzero(labels >= 0)
    chosen = rows.tolist()
    texts = [corpus.questions.texts[row] for row in chosen]
    answers, firsts, counts = np.unique(corpus.answers[rows], return_index=True, return_counts=True)
    for answer, first, count in zip(answers, firsts, counts, strict=True):
        if answer >= 0 and count <= _FEW_PHRASINGS and corpus.answer_texts[answer]:
            texts.append(" ".join(corpus.answer_texts[answer].split()[:_ANSWER_WORDS]))
            chosen.append(rows[first])
    return texts, labels[chosen]


def tune_encoder(corpus: Corpus, settings: Settings, checkpoint: str, labels: Ints) -> Encoder:
    """The checkpoint, tuned on the rows whose label is not -1. `--epochs` lifts the bound on work."""
    texts, labels = _examples(corpus, labels)
    with seeded(settings.seed):
        reader = TransformerReader(checkpoint, texts)
        objective = _Neighbours(reader.pretrained.encode(texts), labels)
        lengths = np.array([len(sequence) for sequence in reader.sequences])
        epoch_work = int(lengths.sum()) * reader.body.num_parameters(exclude_embeddings=True)
        plan = Plan(
            "Fine-tuning the encoder",
            settings.epochs or min(_WORK / epoch_work, _MOST_EPOCHS),
            settings.batch_size or _BATCH_SIZE,
            {reader: settings.learning_rate or reader.usual_rate},
            settings.seed,
        )
        train(nn.ModuleList([reader, objective]), lambda rows: objective(reader(rows), rows), lengths, plan)
    return reader.export()
