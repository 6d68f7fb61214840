"""How a checkpoint makes sentence vectors: by its sentence-transformers settings, or as a plain mean."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askroute.arrays import Floats
from askroute.encoder.checkpoint import read_config, read_weights
from askroute.encoder.pooling import DENSE_ACTIVATIONS, POOLINGS
from askroute.errors import ModelError


@dataclass(frozen=True)
class SentenceSettings:
    pooling: list[str]
    """Keys of `POOLINGS`, whose results are joined side by side."""
    dense: list[tuple[str, Floats]]
    """Each Dense module's activation and `[inputs + 1, outputs]` matrix, whose last row is the bias."""
    prompts: dict[str, str]
    """What goes before a "query" and before a "document"."""
    max_tokens: int | None
    """The model's table of positions may be shorter still."""
    lowercase: bool


def read_sentence_settings(checkpoint: Path) -> SentenceSettings:
    """Fails, naming it, on a module that askroute would not run as sentence-transformers does."""
    prompts = _prompts(checkpoint)
    pooling, dense = _modules(checkpoint, prompted=any(prompts.values()))
    sentence = read_config(checkpoint / "sentence_bert_config.json")
    tokenizer = read_config(checkpoint / "tokenizer_config.json")
    limit = sentence.get("max_seq_length") or tokenizer.get("model_max_length")
    return SentenceSettings(
        pooling, dense, prompts, limit and int(limit), sentence.get("do_lower_case", False)
    )


def _prompts(checkpoint: Path) -> dict[str, str]:
    config = read_config(checkpoint / "config_sentence_transformers.json")
    prompts = config.get("prompts") or {}

    def first(*names: str) -> str:
        return next(filter(None, map(prompts.get, (*names, config.get("default_prompt_name")))), "")

    return {"query": first("query"), "document": first("document", "passage", "corpus")}


def _modules(checkpoint: Path, *, prompted: bool) -> tuple[list[str], list[tuple[str, Floats]]]:
    pooling, dense = ["mean"], []
    modules = read_config(checkpoint / "modules.json") or []
    for index, module in enumerate(modules):
        kind, folder = module["type"].rpartition(".")[2], checkpoint / module["path"]
        if kind == "Pooling":
            pooling = _pooling(folder, prompted=prompted)
        elif kind == "Dense":
            dense.append(_dense(folder))
        elif (kind, index) not in (("Transformer", 0), ("Normalize", len(modules) - 1)):
            raise _unsupported(checkpoint, f"a {kind} module at position {index}")
    return pooling, dense


def _pooling(folder: Path, *, prompted: bool) -> list[str]:
    config: dict[str, Any] = read_config(folder / "config.json")
    if not config:
        raise ModelError(f"{folder / 'config.json'} is missing. Copy the checkpoint with its subfolders.")
    if prompted and not config.get("include_prompt", True):
        raise _unsupported(folder, "pooling that leaves out the prompt (include_prompt)")
    # Older checkpoints have a flag for each mode, such as pooling_mode_cls_token.
    flagged = [
        mode
        for mode in POOLINGS
        if any(config.get(f"pooling_mode_{mode}{ending}") for ending in ("", "_token", "_tokens"))
    ]
    modes = config.get("pooling_mode") or flagged or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    for mode in set(modes) - set(POOLINGS):
        raise _unsupported(folder, f"the pooling mode {mode!r}")
    return modes


def _dense(folder: Path) -> tuple[str, Floats]:
    config = read_config(folder / "config.json")
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in DENSE_ACTIVATIONS:
        raise _unsupported(folder, f"a Dense module with the activation {activation}")
    if config.get("use_residual"):
        raise _unsupported(folder, "a Dense module with a residual connection")
    weights = read_weights(folder)
    matrix = weights["linear.weight"]
    return activation, np.vstack([matrix.T, weights.get("linear.bias", np.zeros(len(matrix), np.float32))])


def _unsupported(folder: Path, what: str) -> ModelError:
    return ModelError(f"{folder} has {what}, which askroute cannot run. Choose another encoder.")
