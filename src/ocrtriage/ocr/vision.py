"""Read a page with a vision model, and keep of its answer only what the page's ink bears out."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from PIL.Image import Image

from ocrtriage.language.spelling import is_right_to_left, reordered
from ocrtriage.model.ocr import OcrConfig
from ocrtriage.ocr.answers import claims_in
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.local.line_reader import LineReader, ReadLine
from ocrtriage.ocr.local.page_lines import in_order
from ocrtriage.recognition.decoding import Token
from ocrtriage.recognition.marks import INK
from ocrtriage.recognition.prepared import Prepared
from ocrtriage.verification.corrections import corrected, is_weak
from ocrtriage.verification.transcript import InkLine, place

if TYPE_CHECKING:
    from ocrtriage.ocr.engines.vlm import VisionModel


class VisionEngine:
    """The local engine finds the lines and reads them. The model's answer then corrects that reading."""

    def __init__(self, name: str, local: LocalEngine, transcribe: Callable[[Image], str]) -> None:
        self.name, self.local, self._transcribe = name, local, transcribe

    def revise(
        self, image: Image, read: Sequence[ReadLine], page: Prepared, reader: LineReader
    ) -> list[ReadLine]:
        """Send the image to the model, turned upright, and correct the lines with its answer."""
        turns = Counter[int]()
        for line in read:
            turns[round(line.box.angle / 90) % 4] += len(line.text)
        turn = max(turns, key=turns.__getitem__, default=0)
        answer = self._transcribe(image.rotate(-90 * turn, expand=True))
        return with_answer(answer, read, page, reader)


def open_vision_engine(config: OcrConfig, heartbeat: Callable[[], None]) -> VisionEngine:
    local = open_engine("tesseract", config.language, None, config.models)
    assert isinstance(local, LocalEngine)
    return VisionEngine(config.engine, local, partial(_model_of(config).transcribe, heartbeat=heartbeat))


@cache
def _model_of(config: OcrConfig) -> "VisionModel":
    """The model's client, cached per process so that it counts failures from job to job."""
    from ocrtriage.ocr.engines.vlm import VisionModel

    return VisionModel(str(config.endpoint), str(config.vlm_model), config.prompt)


def with_answer(answer: str, read: Sequence[ReadLine], page: Prepared, reader: LineReader) -> list[ReadLine]:
    """Align a model's answer with the locally read lines, and correct their words where the ink allows."""
    read = in_order(read, page)
    words = [list(line.words) for line in read]
    placements = place(claims_in(answer), [_ink_line(line, page) for line in read])
    spans = []
    for number, span, claimed in placements:
        line, count = read[number], len(read[number].words)
        if is_right_to_left(line.text):
            span = range(count - span.stop, count - span.start)
            claimed = [_mirrored(token, line) for token in reversed(claimed)]
        spans.append((number, span, claimed))
    weak = is_weak((read[number].words[span.start : span.stop], claimed) for number, span, claimed in spans)
    for number, span, claimed in sorted(spans, key=lambda each: (-each[1].start, -each[1].stop)):
        line, place_of = read[number], slice(span.start, span.stop)
        frames = partial(reader.frames_at, line, span, (claimed[0].start, claimed[-1].end))
        words[number][place_of] = corrected(line.words[place_of], claimed, frames, weak)
    return [line._replace(words=own) for line, own in zip(read, words, strict=True)]


def _ink_line(line: ReadLine, page: Prepared) -> InkLine:
    """A line's words and which of its pixel columns have ink, mirrored if it is read right to left."""
    strip = line.box.strip(page.pixels)
    ink = strip[len(strip) // 5 : len(strip) - len(strip) // 5].min(axis=0) < INK
    if not is_right_to_left(line.text):
        return InkLine(line.words, ink, line.box.height)
    words = [word._replace(token=_mirrored(word.token, line)) for word in reversed(line.words)]
    return InkLine(words, ink[::-1], line.box.height)


def _mirrored(token: Token, line: ReadLine) -> Token:
    """Flip a token of a right-to-left line between the networks' order and reading order."""
    return Token(reordered(token.text), line.box.length - token.end, line.box.length - token.start, True)
