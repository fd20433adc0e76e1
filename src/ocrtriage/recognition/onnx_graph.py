"""ONNX models that run in eight bits: Tesseract's line networks restated, and PP-OCR's quantised.

The first takes 5 to 30 ms and the second 0.2 s, so neither is kept on disk.
The fields' numbers are those of `onnx.proto`.
"""

from collections.abc import Callable, Mapping
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtriage.recognition.protobuf import field, fields_of
from ocrtriage.recognition.traineddata import Layer

_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_CELL, _INPUT, _FORGET, _OUTPUT = range(4)
_ONNX_GATES = (_INPUT, _OUTPUT, _FORGET, _CELL)
_OWN_OPERATORS = "com.microsoft"
_OWN_VERSION = field(8, field(1, _OWN_OPERATORS), field(2, 1))
_LEAST_CHANNELS = 96  # a narrower layer gains no time
_LARGE_MATRIX = 1_000_000


def onnx_model(network: Layer) -> bytes:
    """Convert one of Tesseract's line networks to a serialised ONNX model.

    It takes a line as `x`, [1, 1, height, width], and gives probabilities, [frames, 1, labels].
    """
    try:
        _, (_, _, _, (window, features)), pool, (_, _, _, (column,)), *lstms, softmax = network.inner
        [weights], [final] = features.weights, softmax.weights
    except ValueError:
        raise ValueError("its network has an unknown shape") from None
    graph, (half_x, half_y) = _Graph(), window.sizes
    kernel = weights[:, :-1].reshape(-1, 1, 2 * half_x + 1, 2 * half_y + 1).transpose(0, 1, 3, 2)
    flow = graph.add("Conv", "x", kernel, weights[:, -1])
    flow = graph.add("MaxPool", flow, kernel_shape=pool.sizes[::-1], strides=pool.sizes[::-1])
    flow = graph.add(
        "Transpose", graph.add("Squeeze", graph.add("Tanh", flow), np.array([0])), perm=(1, 2, 0)
    )
    flow = graph.add("Transpose", graph.lstm(flow, column, last_only=True), perm=(1, 0, 2))
    for layer in lstms:
        flow = graph.add("Squeeze", graph.lstm(flow, layer), np.array([1]))
    flow = graph.add("Add", graph.add("MatMul", flow, final[:, :-1].T), final[:, -1])
    return graph.model(graph.add("Softmax", flow))


def quantised(
    model: bytes, labels: NDArray[Any], run_on_sample: Callable[[bytes, list[str]], list[NDArray[Any]]]
) -> bytes:
    """Return the model with integer pointwise convolutions and last layer, which halves its time.

    It gives only these `labels`. `run_on_sample` gives some of a model's values, by name, for a usual input.
    """
    whole, graph = fields_of(memoryview(model)), _Graph()
    old = fields_of(whole.pop(7)[0])
    constants = {str(fields_of(tensor)[8][0], "utf-8"): tensor for tensor in old.pop(5)}
    nodes = [_node(node, constants) for node in old.pop(1)]
    names = list({node.inputs[0] for node in nodes if node.weights is not None})
    # A message that is given twice is merged.
    probe = model + field(7, b"", *(field(12, field(1, name)) for name in names))
    usual, added = dict(zip(names, run_on_sample(probe, names), strict=True)), None
    for node, following in pairwise([*nodes, nodes[0]]):
        if node.weights is None:
            used = (field(5, constants.pop(name)) for name in node.inputs if name in constants)
            graph.fields += [field(1, node.message), *used] if node is not added else []
            continue
        flow, weights, sample = node.inputs[0], node.weights, usual[node.inputs[0]]
        added, bias = None, np.zeros(len(weights), np.float32)
        if following.operator == "Add":
            added, bias = (
                following,
                np.frombuffer(fields_of(constants[following.inputs[1]])[9][0], np.float32),
            )
        if sample.ndim == 4:  # a picture, with its channels first
            flow = graph.add("Transpose", flow, perm=(0, 2, 3, 1))
            flow = graph.product(flow, weights, bias, sample.mean((0, 2, 3)))
            flow = graph.add("Transpose", flow, perm=(0, 3, 1, 2))
        else:
            flow = graph.product(flow, weights[labels], bias[labels], sample.mean((0, 1)))
        graph.fields.append(field(1, field(1, flow), field(2, (added or node).output), field(4, "Identity")))
    old[12] = [_floats(nodes[-1].output)]
    old.pop(13, None)  # the shapes of its values
    head, rest = ([field(at, value) for at in part for value in part[at]] for part in (whole, old))
    return b"".join([*head, field(7, *graph.fields, *rest), _OWN_VERSION])


def properties(model: bytes) -> dict[str, str]:
    """Return a serialised ONNX model's metadata."""
    entries = map(fields_of, fields_of(memoryview(model))[14])
    return {str(entry[1][0], "utf-8"): str(b"".join(entry[2]), "utf-8") for entry in entries}


class _Node(NamedTuple):
    message: memoryview
    operator: str
    inputs: list[str]
    output: str
    weights: NDArray[Any] | None
    """A row for each output, if it is a product that is worth rounding."""


def _node(message: memoryview, constants: Mapping[str, memoryview]) -> _Node:
    """Parse a NodeProto, with its weights if it is a product large enough to quantise."""
    parts, weights = fields_of(message), None
    inputs, outputs, [operator] = ([str(name, "utf-8") for name in parts[at]] for at in (1, 2, 4))
    if len(inputs) == 2 and inputs[1] in constants:
        tensor = fields_of(constants[inputs[1]])
        sides = tensor[1]
        if operator == "Conv" and sides[2:] == [1, 1] and min(sides[:2]) >= _LEAST_CHANNELS:
            weights = np.frombuffer(tensor[9][0], np.float32).reshape(sides[:2])
        elif operator == "MatMul" and np.prod(sides) >= _LARGE_MATRIX:
            weights = np.frombuffer(tensor[9][0], np.float32).reshape(sides).T
    return _Node(message, operator, inputs, outputs[0], weights)


def _floats(name: str) -> bytes:
    """Declares an input or an output of any shape."""
    return field(1, name) + field(2, field(1, field(1, _TYPES["float32"])))


def _rounded(weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Quantise weights, and return them transposed, with a scale for each output.

    They get seven bits: a CPU without VNNI would overflow in eight.
    """
    scales = np.maximum(abs(weights).max(axis=1), 1e-9) / 63
    return np.round(weights.T / scales).astype(np.int8), scales


class _Graph:
    def __init__(self) -> None:
        self.fields: list[bytes] = []
        self._names = (f"t{number}" for number in count())

    def add(self, operator: str, *inputs: str | NDArray[Any], output: int = 0, **attributes: Any) -> str:
        """Append a node, and return the name of its output number `output`. Arrays become constants."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        outputs = [*[""] * output, next(self._names)]
        node = [
            *(field(1, name) for name in names),
            *(field(2, name) for name in outputs),
            field(4, operator),
        ]
        node += (field(5, _attribute(*pair)) for pair in attributes.items())
        self.fields.append(field(1, *node, field(7, _OWN_OPERATORS * operator.startswith("Dynamic"))))
        return outputs[-1]

    def product(self, flow: str, weights: NDArray[Any], bias: NDArray[Any], mean_input: NDArray[Any]) -> str:
        """Append a quantised matrix product of the tensor `flow`, and return its output's name.

        Rounding shifts each output's mean, which costs words unless the bias takes the shift back.
        """
        rounded, scales = _rounded(weights)
        bias = bias + weights @ mean_input - (mean_input @ rounded) * scales
        return self.add("DynamicQuantizeMatMul", flow, rounded, scales, "", bias)

    def lstm(self, flow: str, layer: Layer, *, last_only: bool = False) -> str:
        """Append a quantised LSTM, and return its output's name. `last_only` gives only the final state."""
        is_reversed = layer.kind == "RTLReversed"
        gates = (layer.inner[0] if is_reversed else layer).weights
        size, matrix = len(gates[0]), np.vstack([gates[gate] for gate in _ONNX_GATES])
        parts = (_rounded(part) for part in (matrix[:, : -size - 1], matrix[:, -size - 1 : -1]))
        (inner, inner_scales), (outer, outer_scales) = ((part[None], scales[None]) for part, scales in parts)
        bias = np.concatenate([matrix[:, -1], np.zeros(4 * size, np.float32)])[None]
        zeros = np.zeros((1, 4 * size), np.int8)
        return self.add(
            "DynamicQuantizeLSTM",
            *(flow, inner, outer, bias, "", "", "", "", inner_scales, zeros, outer_scales, zeros),
            output=last_only,
            hidden_size=size,
            direction="reverse" if is_reversed else "forward",
        )

    def model(self, output: str) -> bytes:
        ends = field(11, _floats("x")), field(12, _floats(output))
        versions = field(8, field(2, 17)), _OWN_VERSION
        return b"".join([field(1, 8), field(7, *self.fields, field(2, "line"), *ends), *versions])

    def _constant(self, values: NDArray[Any]) -> str:
        name, sides = next(self._names), (field(1, side) for side in values.shape)
        kind = field(2, _TYPES[values.dtype.name])
        self.fields.append(field(5, *sides, kind, field(8, name), field(9, values.tobytes())))
        return name


def _attribute(name: str, value: int | str | tuple[int, ...]) -> bytes:
    if isinstance(value, tuple):
        return b"".join([field(1, name), *(field(8, number) for number in value), field(20, 7)])
    number, kind = (4, 3) if isinstance(value, str) else (3, 2)
    return field(1, name) + field(number, value) + field(20, kind)
