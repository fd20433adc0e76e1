"""Read the line network and its alphabet out of one of Tesseract's `.traineddata` files."""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Places in the file's table of contents.
_NETWORK, _CHARACTERS, _RECODER = 17, 21, 22
_CONTAINERS = ("Series", "RTLReversed", "XYTranspose")
_HAS_LEARNING_RATES, _IS_QUANTISED, _HAS_ADAM_SUMS = 64, 1, 4
_GATES = 4


class Layer(NamedTuple):
    kind: str
    """Tesseract's name for it."""
    sizes: tuple[int, ...] = ()
    weights: tuple[NDArray[np.float32], ...] = ()
    """A row for each output, with its bias last. An LSTM has its cell, input, forget and output gates'."""
    inner: tuple["Layer", ...] = ()


class TrainedData(NamedTuple):
    network: Layer
    blank: int
    """The label of a frame that shows no new character."""
    characters: dict[tuple[int, ...], str]
    """By the labels that spell each. A Chinese, Japanese or Korean one takes several."""


def read_traineddata(path: Path) -> TrainedData:
    """Read a file's line network and alphabet.

    Raises OSError, or ValueError if it is damaged or has no network of a known kind.
    """
    data = path.read_bytes()
    try:
        offsets = struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}q", data, 4)
        if min(offsets[_NETWORK], offsets[_CHARACTERS], offsets[_RECODER]) < 0:
            raise ValueError("it has no line network")
        reader = _Reader(data, offsets[_NETWORK])
        network = reader.layer()
        reader.text()
        blank = reader.take("4i")[3]
        count, *rows = data[offsets[_CHARACTERS] : offsets[_RECODER]].decode().split("\n")
        spellings = [" ", "", "", *(row.partition(" ")[0] for row in rows[3 : int(count)])]
        reader, characters = _Reader(data, offsets[_RECODER]), dict[tuple[int, ...], str]()
        for spelling in spellings[: reader.take("I")[0]]:
            characters.setdefault(reader.take(f"{reader.take('bi')[1]}i"), spelling)
    except (struct.error, IndexError) as error:
        raise ValueError("it is damaged") from error
    return TrainedData(network, blank, characters)


class _Reader:
    def __init__(self, data: bytes, at: int) -> None:
        self._data, self._at = data, at

    def take(self, layout: str) -> tuple[Any, ...]:
        """Unpack the next little-endian values by a `struct` format, and move past them."""
        values = struct.unpack_from(f"<{layout}", self._data, self._at)
        self._at += struct.calcsize(f"<{layout}")
        return values

    def text(self) -> str:
        return bytes(self.take(f"{self.take('I')[0]}s")[0]).decode()

    def layer(self) -> Layer:
        """Read the next layer, with those inside it."""
        self.take("b")
        kind = self.text()
        training, _, flags, *_ = self.take("2b4i")
        self.text()
        if kind in _CONTAINERS:
            inner = tuple(self.layer() for _ in range(self.take("I")[0]))
            if flags & _HAS_LEARNING_RATES:
                self._array("<f4", self.take("I")[0])
            return Layer(kind, inner=inner)
        if kind in ("Input", "Convolve", "Maxpool"):
            return Layer(kind, self.take("5i" if kind == "Input" else "2i"))
        if kind in ("LSTM", "SummLSTM"):
            self.take("i")
            return Layer(kind, weights=tuple(self._weights(training == 1) for _ in range(_GATES)))
        if kind in ("Tanh", "Softmax"):
            return Layer(kind, weights=(self._weights(training == 1),))
        raise ValueError(f"its network has a layer of the kind {kind!r}")

    def _weights(self, in_training: bool) -> NDArray[np.float32]:
        """Read a weight matrix as floats, and skip any state that training left after it."""
        [mode] = self.take("B")
        if mode & _IS_QUANTISED:
            matrix = self._matrix("i1")
            return matrix * self._array("<f8", self.take("I")[0]).astype(np.float32)[:, None]
        matrix = self._matrix("<f8")
        for _ in range(in_training * (2 if mode & _HAS_ADAM_SUMS else 1)):
            self._matrix("<f8")
        return matrix

    def _matrix(self, kind: str) -> NDArray[np.float32]:
        rows, columns = self.take("2i")
        return self._array(kind, 1 + rows * columns)[1:].reshape(rows, columns).astype(np.float32)

    def _array(self, kind: str, count: int) -> NDArray[Any]:
        values = np.frombuffer(self._data, kind, count, self._at)
        self._at += values.nbytes
        return values
