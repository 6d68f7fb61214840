"""Finding a checkpoint's files, on disk or on the Hugging Face hub, and reading them."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from askroute.arrays import Floats, load_json
from askroute.encoder.vocabulary import read_tokenizer
from askroute.errors import ModelError, require_extra

__all__ = ["read_config", "read_tokenizer", "read_weights", "resolve"]

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_DESCRIPTIONS = ["*.json", "vocab.txt", "merges.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def resolve(name: str | Path) -> Path:
    """The folder of a checkpoint. A hub name is looked for in the local cache, and then downloaded."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise ModelError(f"{folder} is not a checkpoint: it has no config.json.")
        return folder
    if isinstance(name, Path) or folder.exists() or not _HUB_NAME.fullmatch(name):
        raise ModelError(
            f"There is no folder {str(name)!r}. Give a checkpoint's folder, or its name on the Hugging Face "
            "hub, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    if "/" in name and folder.parent.is_dir():
        raise ModelError(
            f"The folder {folder.parent} has no {folder.name!r} in it. "
            "If you meant the Hugging Face model of that name, run this from another folder."
        )
    return _cached(name) or _download(name)


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    # Other libraries share the cache and fetch only the files they need, so it may hold part of a model.
    folder = Path(config).parent
    modules = read_config(folder / "modules.json") or []
    whole = (
        any(any(folder.glob(pattern)) for pattern in _WEIGHTS)
        and any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.txt", "*.model"))
        and all((folder / m["path"]).is_dir() for m in modules if not m["type"].endswith("Normalize"))
    )
    return folder if whole else None


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        # Most models hold the same weights in both formats, so the second is only a fallback.
        for weights in _WEIGHTS:
            wanted = [*_DESCRIPTIONS, weights, f"*_Dense/{weights}"]
            folder = Path(
                str(snapshot_download(name, allow_patterns=wanted, ignore_patterns=_OTHER_RUNTIMES))
            )
            if any(folder.glob(weights)):
                break
    except RepositoryNotFoundError as error:
        raise ModelError(
            f"{name!r} is neither a folder here nor a model on the Hugging Face hub. "
            "Check the spelling; a private model needs HF_TOKEN."
        ) from error
    except Exception as error:  # the HTTP client's own errors come through too
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{name} is not on this machine and could not be downloaded. On a machine with a network, run\n"
            f"  hf download {name} --local-dir model\n"
            "then copy the folder 'model' here, and give its path to --encoder (or --checkpoint). "
            f"({type(error).__name__}: {reason})"
        ) from error
    return resolve(folder)


def read_config(path: Path) -> Any:
    """A JSON file of a checkpoint. A missing one reads as an empty mapping."""
    try:
        return load_json(path) if path.is_file() else {}
    except ValueError as error:
        raise ModelError(f"{path} is not valid JSON ({error}). Fetch the checkpoint again.") from error


def read_weights(folder: Path) -> dict[str, Floats]:
    """Every tensor of a checkpoint, as float32. No code in the checkpoint is run."""
    safe, pickled = (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)
    if not safe and not pickled:
        raise ModelError(f"{folder} has no weights: expected model.safetensors or pytorch_model.bin.")
    if not safe:
        require_extra("train", "torch", purpose=f"Reading {pickled[0]}")
    weights: dict[str, Floats] = {}
    for path in safe or pickled:
        try:
            weights |= _read_safetensors(path) if safe else _read_torch(path)
        except Exception as error:  # each library has its own kinds
            raise ModelError(
                f"{path} is damaged, or holds something other than tensors ({type(error).__name__}). "
                "Fetch the checkpoint again."
            ) from error
    return weights


def _read_safetensors(path: Path) -> dict[str, Floats]:
    import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
    from safetensors.numpy import load_file

    return {name: tensor.astype(np.float32, copy=False) for name, tensor in load_file(path).items()}


def _read_torch(path: Path) -> dict[str, Floats]:
    import torch

    tensors = torch.load(path, map_location="cpu", weights_only=True)
    return {name: tensor.detach().float().numpy() for name, tensor in tensors.items()}
