"""Over stand-ins for the two macOS modules that the engine imports."""

import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from PIL import Image

from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.ocr.engines.apple import AppleVision
from ocrtriage.ocr.quality import assess, with_chances


@pytest.fixture
def request_(monkeypatch):
    vision = MagicMock()
    request = vision.VNRecognizeTextRequest.alloc().init()
    request.supportedRecognitionLanguagesAndReturnError_.return_value = (["en-US", "de-DE", "zh-Hans"], None)
    request.results.return_value = []
    vision.VNImageRequestHandler.alloc().initWithData_options_().performRequests_error_.return_value = True
    monkeypatch.setitem(sys.modules, "Vision", vision)
    monkeypatch.setitem(sys.modules, "objc", MagicMock())
    request.handler = vision.VNImageRequestHandler.alloc().initWithData_options_()
    return request


def observation(text, x, y, width, height):
    box = SimpleNamespace(origin=SimpleNamespace(x=x, y=y), size=SimpleNamespace(width=width, height=height))
    return SimpleNamespace(text=lambda: text, confidence=lambda: 0.5, boundingBox=lambda: box)


def test_lines_become_words_measured_from_the_top_left(request_):
    engine = AppleVision("eng+deu")
    request_.results.return_value = [observation("Dear Madam", 0.1, 0.8, 0.5, 0.1)]
    (line,) = engine.read(Image.new("L", (1000, 500)))
    assert [(w.text, w.confidence, round(w.x), round(w.y), w.width, w.height) for w in line.words] == [
        ("Dear", 0.9, 200, 75, 200, 50),
        ("Madam", 0.9, 475, 75, 250, 50),
    ]
    request_.setRecognitionLanguages_.assert_called_with(["en-US", "de-DE"])
    request_.setRecognitionLevel_.assert_called_with(0)


@pytest.mark.parametrize("answer", [False, (False, "out of memory")])
def test_a_failure_is_no_empty_page(request_, answer):
    request_.handler.performRequests_error_.return_value = answer
    with pytest.raises(PageError, match="Vision failed"):
        AppleVision().read(Image.new("L", (100, 50)))


def test_chinese_is_named_first_and_auto_leaves_the_language_to_vision(request_):
    AppleVision().read(Image.new("L", (100, 50)))
    request_.setAutomaticallyDetectsLanguage_.assert_called_with(True)
    request_.setRecognitionLanguages_.assert_not_called()
    AppleVision("eng+chi_sim")
    request_.setRecognitionLanguages_.assert_called_with(["zh-Hans", "en-US"])


@pytest.mark.parametrize(
    ("text", "outcome"),
    [("The board met on Monday", "verified"), ("Tbe hoarcl rnet om Mondav", "low_confidence")],
)
def test_at_its_usual_confidence_the_words_decide(request_, text, outcome):
    request_.results.return_value = [observation(text, 0.1, 0.8, 0.5, 0.1)]
    lines = with_chances(AppleVision("eng").read(Image.new("L", (1000, 500))))
    assert assess(1, "apple", lines, 0.6, 0).outcome == outcome


def test_the_first_word_of_a_right_to_left_line_lies_on_the_right(request_):
    request_.results.return_value = [observation("مرحبا بالعالم", 0.1, 0.8, 0.5, 0.1)]
    [line] = AppleVision("eng").read(Image.new("L", (1000, 500)))
    assert line.text == "مرحبا بالعالم" and line.words[0].x > line.words[1].x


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
