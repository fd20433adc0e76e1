"""Restate one of Tesseract's line networks as an ONNX model.

The model is written field by field, which takes milliseconds and spares every install the `onnx` package.
"""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocrtriage.recognition.traineddata import Layer

_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_CELL, _INPUT, _FORGET, _OUTPUT = range(4)
_ONNX_GATES = (_INPUT, _OUTPUT, _FORGET, _CELL)
_OWN_OPERATORS = "com.microsoft"


def onnx_model(network: Layer) -> bytes:
    """It takes a line as `x`, [1, 1, height, width], and gives probabilities, [frames, 1, labels]."""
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


class _Graph:
    def __init__(self) -> None:
        self._fields: list[bytes] = []
        self._names = (f"t{number}" for number in count())

    def add(self, operator: str, *inputs: str | NDArray[Any], output: int = 0, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        outputs = [*[""] * output, next(self._names)]
        node = [
            *(_field(1, name) for name in names),
            *(_field(2, name) for name in outputs),
            _field(4, operator),
        ]
        node += (_field(5, _attribute(*pair)) for pair in attributes.items())
        self._fields.append(_field(1, *node, _field(7, _OWN_OPERATORS * operator.startswith("Dynamic"))))
        return outputs[-1]

    def lstm(self, flow: str, layer: Layer, *, last_only: bool = False) -> str:
        """In eight bits, of which the weights take seven: a CPU without VNNI would overflow otherwise."""
        is_reversed = layer.kind == "RTLReversed"
        gates = (layer.inner[0] if is_reversed else layer).weights
        size, matrix = len(gates[0]), np.vstack([gates[gate] for gate in _ONNX_GATES])
        parts = matrix[:, : -size - 1], matrix[:, -size - 1 : -1]
        bias = np.concatenate([matrix[:, -1], np.zeros(4 * size, np.float32)])[None]
        scales = [np.maximum(abs(part).max(axis=1), 1e-9)[None] / 63 for part in parts]
        rounded = [
            np.round(p.T / scale).astype(np.int8)[None] for p, scale in zip(parts, scales, strict=True)
        ]
        zeros = np.zeros((1, 4 * size), np.int8)
        return self.add(
            "DynamicQuantizeLSTM",
            *(flow, *rounded, bias, "", "", "", "", scales[0], zeros, scales[1], zeros),
            output=last_only,
            hidden_size=size,
            direction="reverse" if is_reversed else "forward",
        )

    def model(self, output: str) -> bytes:
        floats = _field(2, _field(1, _field(1, _TYPES["float32"])))
        ends = _field(11, _field(1, "x"), floats), _field(12, _field(1, output), floats)
        versions = _field(8, _field(2, 17)), _field(8, _field(1, _OWN_OPERATORS), _field(2, 1))
        return b"".join([_field(1, 8), _field(7, *self._fields, _field(2, "line"), *ends), *versions])

    def _constant(self, values: NDArray[Any]) -> str:
        name, sides = next(self._names), (_field(1, side) for side in values.shape)
        kind = _field(2, _TYPES[values.dtype.name])
        self._fields.append(_field(5, *sides, kind, _field(8, name), _field(9, values.tobytes())))
        return name


def _attribute(name: str, value: int | str | tuple[int, ...]) -> bytes:
    if isinstance(value, tuple):
        return b"".join([_field(1, name), *(_field(8, number) for number in value), _field(20, 7)])
    number, kind = (4, 3) if isinstance(value, str) else (3, 2)
    return _field(1, name) + _field(number, value) + _field(20, kind)


def _field(number: int, *parts: int | str | bytes) -> bytes:
    """One field of a protocol buffer."""
    if isinstance(parts[0], int):
        return _varint(number << 3) + _varint(parts[0])
    data = b"".join(part.encode() if isinstance(part, str) else bytes(part) for part in parts)
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
