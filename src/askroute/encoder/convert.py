"""A checkpoint to an encoder's folder."""

import hashlib
import json
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, normalizers

from askroute.arrays import Ints, save_arrays, save_json
from askroute.encoder.checkpoint import read_tokenizer
from askroute.encoder.graph import build_graph
from askroute.encoder.quantise import quantise_table
from askroute.encoder.sentence import read_sentence_settings
from askroute.encoder.transformer import read_transformer
from askroute.encoder.unigram import save_pieces
from askroute.errors import ModelError


def _sample(tokenizer: Tokenizer, limit: int) -> Ints:
    """Random tokens between the start and end tokens. The same channels stand out in any text."""
    ids = np.random.default_rng(0).integers(tokenizer.get_vocab_size(), size=(8, min(16, limit)))
    ids[:, [0, -1]] = np.take(tokenizer.encode("?").ids, [0, -1])
    return ids


def convert(checkpoint: Path, folder: Path, name: str) -> None:
    """Write the files that `Encoder.load` reads into the empty `folder`."""
    transformer = read_transformer(checkpoint)
    tokenizer = read_tokenizer(checkpoint)
    if tokenizer.get_vocab_size() > len(transformer.words):
        raise ModelError(
            f"The tokenizer in {checkpoint} has {tokenizer.get_vocab_size():,} tokens, but the model has "
            f"{len(transformer.words):,}. They must come from the same checkpoint."
        )
    sentence = read_sentence_settings(checkpoint)
    if sentence.lowercase:
        steps = [normalizers.Lowercase(), tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])

    positions = transformer.positions[: sentence.max_tokens]
    dense = sentence.dense
    width = len(transformer.layers[-1].output_norm.bias)
    words, word_scales = quantise_table(transformer.words)
    save_arrays(folder, words=words, word_scales=word_scales, positions=positions)
    for index, (_, matrix) in enumerate(dense):
        save_arrays(folder, **{f"dense{index}": matrix})
    (folder / "graph.onnx").write_bytes(build_graph(transformer, _sample(tokenizer, len(positions))))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    piece_table = save_pieces(tokenizer, folder)

    description = {
        "depth": len(transformer.layers),
        "width": width,
        "dimension": dense[-1][1].shape[1] if dense else width * len(sentence.pooling),
        "pooling": sentence.pooling,
        "dense": [activation for activation, _ in dense],
        "prompts": sentence.prompts,
        "piece_table": piece_table,
    }
    digest = hashlib.sha256(json.dumps(description).encode())
    for path in sorted(folder.iterdir()):
        digest.update(path.read_bytes())
    save_json(folder / "encoder.json", description | {"name": name, "fingerprint": digest.hexdigest()})
