"""Tokenising a short text without loading a whole unigram vocabulary.

A multilingual vocabulary takes longer to load than the rest of an archive. The best split of a text depends
only on the pieces that occur in it, and those can be looked up in a memory-mapped table.
"""

import json
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models

from askroute.arrays import load_array, load_json, save_arrays, save_json

SHORT = 1000
"""In characters. For more, the whole vocabulary soon repays its loading."""


def save_pieces(tokenizer: Tokenizer, folder: Path) -> bool:
    """Write what `PieceTable` reads, if the tokenizer is of its kind, and say whether it was."""
    layout = json.loads(tokenizer.to_str())
    model, marks = layout["model"], tokenizer.encode("").ids
    if model["type"] != "Unigram" or model.get("byte_fallback") or model["unk_id"] is None or len(marks) != 2:
        return False
    if not layout["normalizer"] or not layout["pre_tokenizer"]:
        return False
    vocabulary = model["vocab"]
    pieces = np.array([piece.encode() for piece, _ in vocabulary])
    scores = np.array([score for _, score in vocabulary])
    order = np.argsort(pieces, kind="stable")
    save_arrays(folder, pieces=pieces[order], piece_ids=order.astype(np.int32), piece_scores=scores[order])
    # An unknown character is scored from the least likely piece, so every excerpt needs that one too.
    always = [[index, *vocabulary[index]] for index in (model["unk_id"], int(scores.argmin()))]
    steps = layout | {"added_tokens": [], "model": model | {"vocab": [always[0][1:]], "unk_id": 0}}
    description = {
        "steps": json.dumps(steps),
        "always": always,
        "marks": marks,
        "added": [token["content"] for token in layout["added_tokens"]],
        "longest": max(len(piece) for piece, _ in vocabulary),
    }
    save_json(folder / "pieces.json", description)
    return True


class PieceTable:
    def __init__(self, folder: Path) -> None:
        self._description = load_json(folder / "pieces.json")
        self._steps = Tokenizer.from_str(self._description["steps"])
        self._pieces, self._ids, self._scores = (
            load_array(folder, name) for name in ("pieces", "piece_ids", "piece_scores")
        )

    def token_ids(self, text: str) -> list[int] | None:
        """The whole tokenizer's ids, or None if the text is long or spells a special token."""
        if len(text) > SHORT:
            return None
        normal = self._steps.normalizer.normalize_str(text)
        if any(token in text or token in normal for token in self._description["added"]):
            return None
        words = [word for word, _ in self._steps.pre_tokenizer.pre_tokenize_str(normal)]
        longest = self._description["longest"]
        spans = {
            word[start:end].encode()
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + longest, len(word)) + 1)
        }
        wanted = np.array(list(spans), self._pieces.dtype)
        nearest = np.searchsorted(self._pieces, wanted, side="right") - 1
        rows = np.unique(nearest[self._pieces[nearest] == wanted])
        found = zip(
            self._ids[rows].tolist(), map(bytes.decode, self._pieces[rows]), self._scores[rows], strict=True
        )
        excerpt = [*self._description["always"], *found]
        model = models.Unigram([(piece, score) for _, piece, score in excerpt], 0, False)
        start, end = self._description["marks"]
        return [start, *(excerpt[token.id][0] for word in words for token in model.tokenize(word)), end]
