"""The weights of a BERT-like checkpoint, under one set of names whatever its family."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from askroute.arrays import Floats
from askroute.encoder.checkpoint import read_config, read_weights
from askroute.errors import ModelError

FAMILIES = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")
ACTIVATIONS = ("gelu", "gelu_new", "gelu_pytorch_tanh", "relu")

# In the order of Layer's fields.
_BERT_LAYER = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT_LAYER = (
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
)


class Affine(NamedTuple):
    """A linear map's `[outputs, inputs]` matrix or a layer norm's gains, and the bias."""

    weight: Floats
    bias: Floats


class Layer(NamedTuple):
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    attention_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


@dataclass(frozen=True)
class Transformer:
    """`positions` starts at a text's first token, and includes the first segment's embedding."""

    words: Floats
    positions: Floats
    embedding_norm: Affine
    projection: Affine | None
    layers: list[Layer]
    heads: int
    epsilon: float
    activation: str


def read_transformer(folder: Path) -> Transformer:
    """Read a bare model, or the body of one that was saved with a task's head."""
    config = read_config(folder / "config.json")
    family = config.get("model_type")
    activation = config.get("hidden_act", config.get("activation", "gelu"))
    for what, found, known in (
        ("model type", family, FAMILIES),
        ("activation", activation, ACTIVATIONS),
        ("position embedding", config.get("position_embedding_type", "absolute"), ("absolute",)),
    ):
        if found not in known:
            raise ModelError(f"{folder} has the {what} {found!r}. Choose a model with: {', '.join(known)}.")

    weights = {
        name.removeprefix(f"{family.removeprefix('xlm-')}.")
        .replace("LayerNorm.gamma", "LayerNorm.weight")
        .replace("LayerNorm.beta", "LayerNorm.bias"): tensor
        for name, tensor in read_weights(folder).items()
    }

    def affine(name: str) -> Affine:
        return Affine(weights[f"{name}.weight"], weights[f"{name}.bias"])

    distilled = family == "distilbert"
    stem, parts = _DISTILBERT_LAYER if distilled else _BERT_LAYER
    try:
        positions = weights["embeddings.position_embeddings.weight"]
        if family.endswith("roberta"):  # these count positions from after the padding token's id
            positions = positions[config.get("pad_token_id", 1) + 1 :]
        if not distilled:
            positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
        return Transformer(
            words=weights["embeddings.word_embeddings.weight"],
            positions=positions,
            embedding_norm=affine("embeddings.LayerNorm"),
            projection=affine("embeddings_project") if "embeddings_project.weight" in weights else None,
            layers=[
                Layer(*(affine(f"{stem}.{index}.{part}") for part in parts.split()))
                for index in range(config["n_layers" if distilled else "num_hidden_layers"])
            ],
            heads=config["n_heads" if distilled else "num_attention_heads"],
            epsilon=config.get("layer_norm_eps", 1e-12),
            activation=activation,
        )
    except KeyError as error:
        raise ModelError(f"{folder} is not a whole {family} checkpoint: it lacks {error}.") from error
