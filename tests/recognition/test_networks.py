"""Tesseract's networks, read from its data and run in ONNX Runtime."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support.frames import frames_of

from ocrtriage.language.binding import data_file
from ocrtriage.recognition.decoding import decode, readings, text_of
from ocrtriage.recognition.frames import Alphabet, Frames
from ocrtriage.recognition.networks import ModelError, PaddleNetwork, TesseractNetwork, find_paddle_models
from ocrtriage.recognition.protobuf import field
from ocrtriage.recognition.traineddata import read_traineddata


def strip(text):
    font = ImageFont.truetype("DejaVuSans.ttf", 32)
    image = Image.new("L", (round(font.getlength(text)) + 30, 46), 255)
    ImageDraw.Draw(image).text((15, 4), text, font=font, fill=0)
    return np.asarray(image)


def read(path, text):
    return [token.text for token in decode(TesseractNetwork(path).frames(strip(text)))]


@pytest.mark.parametrize(("language", "text"), [("eng", "Rent of 1,250.00"), ("rus", "каждый человек")])
def test_a_line_is_read(language, text):
    assert read(data_file(language), text) == text.split()


def test_weights_in_double_precision_read_alike(tmp_path):
    """As `tessdata_best` stores them."""
    data, path = data_file("eng").read_bytes(), tmp_path / "best.traineddata"
    offsets = struct.unpack_from("<24q", data, 4)
    network, pending = data[offsets[17] : offsets[18]], [read_traineddata(data_file("eng")).network]
    while pending:
        pending += (layer := pending.pop()).inner
        for matrix in layer.weights:
            shape = struct.pack("<2i", *matrix.shape)
            start = network.rindex(b"\x85" + shape)
            rows, end = len(matrix), start + 10 + matrix.size
            stored = np.frombuffer(network, "i1", matrix.size, start + 10).reshape(matrix.shape)
            doubles = stored * np.frombuffer(network, "<f8", rows, end + 4)[:, None]
            network = (
                network[:start]
                + b"\x84"
                + shape
                + bytes(8)
                + doubles.tobytes()
                + network[end + 4 + 8 * rows :]
            )
    table = struct.pack("<24q", *offsets[:17], len(data), *offsets[18:])
    path.write_bytes(data[:4] + table + data[4 + len(table) :] + network)
    assert len(network) > 6 * (offsets[18] - offsets[17])
    assert read(path, "Rent of 1,250.00") == ["Rent", "of", "1,250.00"]


@pytest.mark.parametrize("size", [0, 3, 300, 200_000])
def test_damaged_data_is_named(tmp_path, size):
    (path := tmp_path / "eng.traineddata").write_bytes(data_file("eng").read_bytes()[:size])
    with pytest.raises(ModelError, match=r"eng\.traineddata cannot be loaded"):
        TesseractNetwork(path)


def test_a_character_may_take_several_labels():
    alphabet = Alphabet({(0,): "", (1,): " ", (2, 3): "港", (2, 2): "灯", (2, 3, 2): "台"}, 0)
    frames = Frames(np.eye(4, dtype=np.float32)[[0, 2, 0, 2, 0, 2, 3, 0]], alphabet, 0, 1)
    assert [token.text for token in decode(frames)] == ["灯", "港"]
    assert readings(frames) == ["灯港"] and frames.loss("灯港") < 0.01 < 10 < frames.loss("港灯")


def test_the_rivals_of_an_unsure_reading_come_likeliest_first():
    assert readings(frames_of("b", {"o": 0.3, "e": 0.6, "a": 0.1}, "at")) == ["beat", "boat", "baat"]


def test_eight_bits_and_shared_calls_read_as_the_model_itself_does(tmp_path):
    own, texts = find_paddle_models(None).recogniser, ["318.40", "4B7X-Q", "752.96", "Håkansson paid § 707"]
    (other := tmp_path / "rec.onnx").write_bytes(own.read_bytes() + field(6, "another model"))
    strips = list(map(strip, texts))
    rounded = PaddleNetwork(own, ideographs=False).frames_of_each(strips, [0] * 4)
    exact = list(map(PaddleNetwork(other, ideographs=False).frames, strips))
    assert [text_of(decode(frames)) for frames in rounded] == texts
    assert (
        0
        < max(abs(a.loss(text) - b.loss(text)) for text, a, b in zip(texts, rounded, exact, strict=True))
        < 0.5
    )
