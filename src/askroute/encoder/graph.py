"""A transformer as an int8 ONNX graph, written with its operators already fused.

The input, `embeddings`, is `[texts, tokens, width]` with no padding. The outputs are `layer1`, `layer2` and
so on. Activations are scaled token by token, so a text's result does not depend on the rest of its batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from askroute.arrays import Floats, Ints
from askroute.encoder.quantise import outlier_damping, quantise_matrix
from askroute.encoder.runtime import open_session
from askroute.encoder.transformer import Affine, Layer, Transformer

_RUNTIME = "com.microsoft"
_ACTIVATED_FLOOR = 0.171
"""No activation goes below minus this."""
_ACTIVATED_ZERO = 16
"""The byte that stands for an activation of 0. It is low because nearly all of their range is positive."""


class _Bytes(NamedTuple):
    """Quantised activations: the names of the bytes, of each token's scale, and of the byte for 0."""

    values: str
    scales: str
    zero: str


class _Writer:
    def __init__(self, transformer: Transformer, dampings: Sequence[Floats] | None) -> None:
        self.dampings = dampings
        self.damped_states: list[str] = []
        self.transformer = transformer
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.width = len(transformer.layers[0].output_norm.bias)
        self.zeros: dict[int, str] = {}
        self.last_axis = self.constant([-1], np.int64)

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def quantised(self, states: str, width: int, *, activated: bool = False) -> _Bytes:
        zero = _ACTIVATED_ZERO if activated else 128
        steps = 255 - zero
        peak = self.node("ReduceMax", states if activated else self.node("Abs", states), self.last_axis)
        if activated:  # the steps below zero must reach the floor
            peak = self.node("Max", peak, self.constant(_ACTIVATED_FLOOR * steps / zero))
        scales = self.node("Mul", peak, self.constant(1 / steps))
        zero_point = self.constant(zero, np.uint8)
        if zero not in self.zeros:
            self.zeros[zero] = self.node("Expand", zero_point, self.node("Shape", scales))
        values = self.node("QuantizeLinear", states, scales, self.zeros[zero], axis=2, block_size=width)
        return _Bytes(values, scales, zero_point)

    def damped(self, states: str) -> tuple[_Bytes, Floats]:
        """A norm's output, quantised with its outliers damped, and the factors that undo that in a matrix."""
        damping = self.dampings[len(self.damped_states)] if self.dampings else np.ones(self.width, np.float32)
        self.damped_states.append(states)
        return self.quantised(self.node("Mul", states, self.constant(1 / damping)), self.width), damping

    def product(self, states: _Bytes, weight: Floats) -> str:
        integers, scales = quantise_matrix(weight)
        matrix = self.constant(integers.T, np.int8)
        inputs = states.values, matrix, states.scales, self.constant(scales), states.zero
        return self.node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME)

    def normalised(self, states: str, norm: Affine, output: str = "") -> str:
        inputs = states, self.constant(norm.weight), self.constant(norm.bias)
        return self.node("LayerNormalization", *inputs, output=output, epsilon=self.transformer.epsilon)

    def added(self, update: str, bias: Floats, states: str) -> str:
        # SkipLayerNormalization would fuse these with the norm, but its CPU kernel takes five times as long.
        return self.node("Add", self.node("Add", update, self.constant(bias)), states)

    def embeddings(self) -> str:
        states = self.normalised("embeddings", self.transformer.embedding_norm)
        projection = self.transformer.projection
        if projection is None:
            return states
        projected = self.node("MatMul", states, self.constant(projection.weight.T))
        return self.node("Add", projected, self.constant(projection.bias))

    def attention(self, states: str, layer: Layer) -> str:
        source, damping = self.damped(states)
        query, key, value = (
            self.product(source, part.weight * damping) for part in (layer.query, layer.key, layer.value)
        )
        # The softmax cancels the key's bias. The value's passes through it whole, so it joins the next bias.
        query = self.node("Add", query, self.constant(layer.query.bias))
        heads = self.transformer.heads
        context = self.node("Attention", query, key, value, q_num_heads=heads, kv_num_heads=heads)
        update = self.product(self.quantised(context, self.width), layer.mix.weight)
        bias = layer.mix.bias + layer.mix.weight.astype(np.float64) @ layer.value.bias
        return self.normalised(self.added(update, bias, states), layer.attention_norm)

    def feed_forward(self, states: str, layer: Layer, output: str) -> str:
        source, damping = self.damped(states)
        wide = self.product(source, layer.expand.weight * damping)
        bias = self.constant(layer.expand.bias)
        if self.transformer.activation == "relu":
            wide = self.node("Relu", self.node("Add", wide, bias))
        else:  # the tanh form is twice as fast as the exact one, and differs by far less than one step
            wide = self.node("FastGelu", wide, bias, domain=_RUNTIME)
        update = self.product(
            self.quantised(wide, len(layer.expand.bias), activated=True), layer.contract.weight
        )
        return self.normalised(self.added(update, layer.contract.bias, states), layer.output_norm, output)


def _write(transformer: Transformer, dampings: Sequence[Floats] | None) -> bytes:
    """Without `dampings`, the graph's outputs are instead the states that they would apply to."""
    writer = _Writer(transformer, dampings)
    states = writer.embeddings()
    layers = [f"layer{number}" for number in range(1, len(transformer.layers) + 1)]
    for layer, name in zip(transformer.layers, layers, strict=True):
        states = writer.feed_forward(writer.attention(states, layer), layer, name)

    def tensor(name: str, width: int) -> ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "tokens", width])

    inputs = [tensor("embeddings", transformer.words.shape[1])]
    outputs = [tensor(name, writer.width) for name in (layers if dampings else writer.damped_states)]
    graph = helper.make_graph(writer.nodes, "encoder", inputs, outputs, writer.constants)
    opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString()


def build_graph(transformer: Transformer, sample: Ints) -> bytes:
    """`sample` is `[texts, tokens]` of token ids, on which the range of each channel is measured."""
    embeddings = transformer.words[sample] + transformer.positions[: sample.shape[1]]
    probed = open_session(_write(transformer, None), optimise=False).run(None, {"embeddings": embeddings})
    return _write(transformer, [outlier_damping(states) for states in probed])
