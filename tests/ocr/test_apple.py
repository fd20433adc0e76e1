"""The real ocrmac runs here, over stand-ins for the two macOS modules that it imports."""

import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from PIL import Image

from ocrtriage.ocr.engines import EngineError
from ocrtriage.ocr.engines.apple import AppleVision


@pytest.fixture
def request_(monkeypatch):
    vision = MagicMock()
    request = vision.VNRecognizeTextRequest.alloc().init()
    request.supportedRecognitionLanguagesAndReturnError_.return_value = (["en-US", "de-DE"], None)
    request.results.return_value = []
    vision.VNImageRequestHandler.alloc().initWithData_options_().performRequests_error_.return_value = True
    monkeypatch.setitem(sys.modules, "Vision", vision)
    monkeypatch.setitem(sys.modules, "objc", MagicMock())
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / ".tools" / "ocrmac")
    yield request
    for name in ("ocrmac", "ocrmac.ocrmac"):
        sys.modules.pop(name, None)


def observation(text, x, y, width, height):
    box = SimpleNamespace(origin=SimpleNamespace(x=x, y=y), size=SimpleNamespace(width=width, height=height))
    return SimpleNamespace(text=lambda: text, confidence=lambda: 0.5, boundingBox=lambda: box)


def test_lines_become_words_measured_from_the_top_left(request_):
    engine = AppleVision("eng+deu")
    request_.results.return_value = [observation("Dear Madam", 0.1, 0.8, 0.5, 0.1)]
    (line,) = engine.read(Image.new("L", (1000, 500)))
    assert [(w.text, w.confidence, round(w.x), round(w.y), w.width, w.height) for w in line.words] == [
        ("Dear", 0.5, 200, 75, 200, 50),
        ("Madam", 0.5, 475, 75, 250, 50),
    ]
    request_.setRecognitionLanguages_.assert_called_with(["en-US", "de-DE"])
    request_.setRecognitionLevel_.assert_called_with(0)


@pytest.mark.parametrize(
    ("language", "message"), [("jpn", "on this Mac does not read jpn"), ("lat", "read lat")]
)
def test_a_missing_language_is_named_at_the_start(request_, language, message):
    with pytest.raises(EngineError, match=message):
        AppleVision(language)


@pytest.mark.skipif(sys.platform == "darwin", reason="it does run here")
def test_elsewhere_it_says_that_it_needs_a_mac():
    with pytest.raises(EngineError, match="only on macOS"):
        AppleVision()
