"""A bidirectional LSTM over word vectors, with or without a convolution before it."""

from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from askroute.arrays import Floats, Ints
from askroute.text.lstm import CONVOLUTION_SPAN, RESERVED, UNKNOWN, Lstm, word_numbers
from askroute.text.vocabulary import Documents, Vocabulary
from askroute.text.word_vectors import WordVectors
from askroute.training.loop import padded

_WORD_WIDTH = 128
_FILTERS = 128
_UNITS = 128
_WORD_SPREAD = 0.3
_RARITY = 1.0
"""In training, a word seen this often is hidden half of the time, and a common word hardly ever."""
_DROPOUT = 0.3


class LstmReader(nn.Module):
    """Reads rows of `documents`, of which the first `trained` are learned from and the rest validate."""

    width = 2 * _UNITS
    hiding: Tensor

    def __init__(
        self, documents: Documents, trained: int, start: WordVectors | None, *, convolve: bool
    ) -> None:
        super().__init__()
        self._start = start
        published = start.vocabulary.index if start else {}
        # Only words that are read go into the table, which keeps the optimiser's steps cheap.
        validated = (word for word in chain.from_iterable(documents[trained:]) if word in published)
        self._vocabulary = Vocabulary(dict.fromkeys(chain(RESERVED, *documents[:trained], validated)))
        self.sequences = word_numbers(self._vocabulary, documents)
        counts = np.bincount(np.concatenate(self.sequences[:trained]), minlength=len(self._vocabulary))
        self.register_buffer("hiding", torch.tensor(_RARITY / (_RARITY + counts)))

        table = torch.randn(len(self._vocabulary), start.vectors.shape[1] if start else _WORD_WIDTH)
        table *= _WORD_SPREAD
        for word, number in self._vocabulary.index.items():
            if start and word in published:
                table[number] = torch.from_numpy(start.vectors[published[word]])
        table[0] = 0
        self.words = nn.Embedding.from_pretrained(table, freeze=False, padding_idx=0)
        self.convolution = (
            nn.Conv1d(table.shape[1], _FILTERS, CONVOLUTION_SPAN, padding="same") if convolve else None
        )
        # Two one-way LSTMs over padded rows are much quicker on a CPU than a two-way one over packed rows.
        width = _FILTERS if convolve else table.shape[1]
        self.onward, self.backward = (nn.LSTM(width, _UNITS, batch_first=True) for _ in range(2))

    def forward(self, rows: Ints) -> Tensor:
        ids, mask = padded([self.sequences[row] for row in rows], self.words.weight.device)
        if self.training:  # teaches it what to make of words that it has not seen
            ids = ids.masked_fill(mask & self.hiding[ids].bernoulli().bool(), UNKNOWN)
        # It is too small to gain from bfloat16.
        with torch.autocast(ids.device.type, enabled=False):
            inputs = nn.functional.dropout(self.words(ids), _DROPOUT, self.training)
            if self.convolution:
                inputs = self.convolution(inputs.mT).mT.relu()
            mirrored = (mask.sum(1, keepdim=True) - mask.cumsum(1))[:, :, None].expand_as(inputs)
            states = torch.cat([self.onward(inputs)[0], self.backward(inputs.gather(1, mirrored))[0]], dim=2)
        return states.masked_fill(~mask[:, :, None], -1).amax(dim=1)

    @torch.no_grad()
    def export(self) -> Lstm:
        """The same function without torch. It also knows the published words that training never met."""
        words, table = self._vocabulary.words, self.words.weight.numpy()
        if self._start:
            unmet = {w: n for w, n in self._start.vocabulary.index.items() if w not in self._vocabulary.index}
            words, table = [*words, *unmet], np.vstack([table, self._start.vectors[list(unmet.values())]])
        convolution: Floats = np.zeros(0, np.float32)
        if self.convolution and self.convolution.bias is not None:
            filters = self.convolution.weight.permute(2, 1, 0).flatten(0, 1)
            convolution = torch.vstack([filters, self.convolution.bias]).numpy()
        directions = [self.onward.state_dict(), self.backward.state_dict()]
        from_input = [
            torch.vstack([d["weight_ih_l0"].T, d["bias_ih_l0"] + d["bias_hh_l0"]]) for d in directions
        ]
        from_state = [d["weight_hh_l0"].T for d in directions]
        return Lstm(
            Vocabulary(words),
            table,
            convolution,
            torch.stack(from_input).numpy(),
            torch.stack(from_state).numpy(),
        )
