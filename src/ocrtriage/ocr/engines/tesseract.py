"""Tesseract itself, for the audit: its decoder and its confidences owe nothing to those of `ocr`."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ocrtriage.language.binding import TessApi, TessdataError
from ocrtriage.language.identify import UNLISTED
from ocrtriage.language.names import AUTO, ENGLISH
from ocrtriage.language.spelling import as_typed
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.ocr.local.engine import EngineOutput, LocalEngine, Signs
from ocrtriage.ocr.local.line_reader import ReadLine
from ocrtriage.recognition.prepared import Prepared
from ocrtriage.recognition.word_boxes import joined

_WORD_LEVEL, _BORDER, _DPI_A_LINE_PIXEL, _LOADED = "5", 8, 6, 16


class Tesseract(LocalEngine):
    """Reads each line with libtesseract. `LocalEngine` still finds the lines and chooses their languages."""

    def __init__(self, language: str = AUTO) -> None:
        super().__init__("tesseract", language, second_opinion=False)
        self._named = None if language == AUTO else language

    def _output(self, page: Prepared, read: list[ReadLine], signs: Signs) -> EngineOutput:
        lines = (
            OcrLine(tuple(self._words(page, line)), line.box.angle, self._named or line.language)
            for line in read
        )
        return EngineOutput([line for line in lines if line.words])

    def _words(self, page: Prepared, line: ReadLine) -> Iterator[OcrWord]:
        """Read one line's image with Tesseract, and yield its words with their boxes on the prepared page."""
        languages = [line.language, ENGLISH] if self.models.needs_english(line.language) else [line.language]
        api = _start(self._named or "+".join(languages))
        strip, found = np.pad(line.box.strip(page.pixels), _BORDER, constant_values=255), list[OcrWord]()
        for layout in ("SINGLE_LINE", "RAW_LINE"):  # the first passes over lone figures, and some Arabic
            if not found:
                api.show(strip.tobytes(), strip.shape[1], len(strip), _DPI_A_LINE_PIXEL * line.box.height)
                if (table := api.table(layout)) is None:
                    raise PageError("Tesseract could not read the page")
                found = _words_in(*table)
        for word in found:
            part = line.box.part(word.x - _BORDER - word.width / 2, word.x - _BORDER + word.width / 2)
            yield OcrWord(as_typed(word.text), word.confidence, part.x, part.y, word.width, word.height)


def _words_in(table: str, text: str) -> list[OcrWord]:
    """Parse Tesseract's TSV `table` into words. The spaces in `text` rejoin Thai and Korean syllables."""
    words, place = list[OcrWord](), 0
    for cells in (row.split("\t") for row in table.split("\n")):
        if cells[0] == _WORD_LEVEL and as_typed(spelling := cells[11].strip()):
            left, top, width, height, confidence = map(float, cells[6:11])
            word = OcrWord(spelling, confidence / 100, left + width / 2, top + height / 2, width, height)
            is_syllable = UNLISTED.search(spelling) and not "\u3040" <= spelling[0] <= "\u9fff"
            words.append(
                joined(words.pop(), word)
                if words and is_syllable and text.startswith(spelling, place)
                else word
            )
            place = max(place, text.find(spelling, place) + len(spelling))
    return words


@lru_cache(_LOADED)
def _start(language: str) -> TessApi:
    """Load Tesseract for single lines in these languages, joined by `+`. Raises EngineError."""
    try:
        return TessApi(
            language.split("+"), "SINGLE_LINE", tessedit_do_invert="0", preserve_interword_spaces="1"
        )
    except TessdataError as error:
        raise EngineError(str(error)) from None
