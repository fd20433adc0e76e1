"""L3 for an earlier OCR layer: read some of the rows that it lies on, and look their words up in it."""

import re
from collections.abc import Iterator, Sequence

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.agreement import count_found, fold, reads_script, script_of, sure_words
from ocrtriage.detect.pixels.line_ocr import LineOcr, LineOcrFor
from ocrtriage.detect.pixels.picture_check import CoveredRow
from ocrtriage.detect.pixels.raster import LineBox, PageRaster
from ocrtriage.detect.pixels.views import LineCutter
from ocrtriage.model.evidence import Pixels

_WORD = re.compile(rf"\S{{{tuning.WORD_MIN_CHARS},}}")
_HAS_LETTERS = re.compile(r"[A-Za-z].*[A-Za-z]")
# A change of case, a digit or a stray sign in the middle of a word.
_ODD_JOINT = re.compile(r"[a-z][A-Z\d]|\d[A-Za-z]{3}|[A-Z]{2}[a-z]{2}|\w[,;!*^~|{}<>«»]+[A-Za-z]|\w[{}^~|«»]")
_STRAY_SIGNS = re.compile(r"(?<=[A-Za-z])[*^~|{}<>«»]+(?=[A-Za-z])")


class OcrLayerChecker:
    """A layer is not read if it is mostly made of words from layers of the same file that passed."""

    def __init__(self, line_ocr: LineOcrFor) -> None:
        self._line_ocr = line_ocr
        self._usual_oddity = tuning.USUAL_ODDITY
        self._known: set[str] = set()

    def check(self, raster: PageRaster, covered: Sequence[CoveredRow], pixels: Pixels) -> None:
        text = raster.canvas.text()
        line_ocr = self._line_ocr(text)
        if line_ocr is None:
            pixels.layer_unchecked = True
            return
        words = _WORD.findall(text.lower())
        pixels.layer_oddity = _oddity(text)
        odd = pixels.layer_oddity > self._usual_oddity or raster.analysis.odd_text
        familiar = sum(map(self._known.__contains__, words))
        if not odd and familiar >= tuning.FAMILIAR_SHARE * max(len(words), tuning.FAMILIAR_MIN_WORDS):
            return
        usual = tuning.LAYER_LATER_WORDS if self._known else tuning.LAYER_FIRST_WORDS
        _read(raster, text, covered, line_ocr, tuning.LAYER_ODD_WORDS if odd else usual, pixels)
        to_pass = max(tuning.LAYER_PASS_SHARE * pixels.layer_words, pixels.layer_words_unsure, 1)
        if pixels.layer_words_found >= to_pass and len(self._known) < tuning.MAX_KNOWN_WORDS:
            self._known.update(words)
        if pixels.layer_words_found >= max(pixels.layer_words, tuning.LAYER_ODD_WORDS):  # odd, but rightly so
            allowed = min(tuning.USUAL_ODDITY_GAIN * pixels.layer_oddity, tuning.MAX_USUAL_ODDITY)
            self._usual_oddity = max(self._usual_oddity, allowed)


def _oddity(text: str) -> float:
    words = list(filter(_HAS_LETTERS.search, _WORD.findall(text)))
    odd = sum(1 for word in words if _ODD_JOINT.search(word))
    return round(max(odd - tuning.ODD_WORDS_FORGIVEN, 0) / max(len(words), tuning.ODDITY_MIN_WORDS), 3)


def _read(
    raster: PageRaster,
    text: str,
    covered: Sequence[CoveredRow],
    line_ocr: LineOcr,
    wanted: int,
    pixels: Pixels,
) -> None:
    """Count the words read, and those of them that the text has. Each missing one calls for more."""
    folded = fold(_STRAY_SIGNS.sub("þ", text))  # they part a word for those who search it
    known_script = reads_script(line_ocr.languages, script_of(text))
    cutter = LineCutter(raster)
    for step, place in enumerate(_spread_over(covered)):
        read = line_ocr.read(cutter.cut(_line_of(place), place.region))
        read = read[:-1] or read  # the last word may be cut in two
        sure = sure_words(read)
        if known_script:
            long_words = sum(len(fold(word.text)) >= tuning.WORD_MIN_CHARS for word in read)
            pixels.layer_words_unsure += long_words - len(sure)
        else:
            sure = [word for word in sure if len(word) >= tuning.FOREIGN_WORD_MIN_CHARS and word.isalpha()]
        pixels.layer_words += len(sure)
        pixels.layer_words_found += count_found(sure, folded)
        if _has_read_enough(pixels, wanted, step + 1) or (
            not known_script and step and not pixels.layer_words
        ):
            break


def _has_read_enough(pixels: Pixels, wanted: int, lines: int) -> bool:
    sure, found, unsure = pixels.layer_words, pixels.layer_words_found, pixels.layer_words_unsure
    missing = sure - found
    clearly_bad = missing >= tuning.LAYER_STOP_MISSES + found // tuning.LAYER_STOP_FOUND_A_MISS
    illegible = unsure >= tuning.LAYER_STOP_UNSURE + tuning.LAYER_STOP_UNSURE_A_WORD * sure
    if clearly_bad or illegible or (not missing and lines >= wanted):
        return True
    return sure >= wanted + tuning.LAYER_WORDS_A_MISS * missing + unsure // tuning.LAYER_UNSURE_A_WORD


def _spread_over(covered: Sequence[CoveredRow]) -> Iterator[CoveredRow]:
    """Long rows from all over the page."""
    longest = sorted(covered, key=lambda place: -place.row.letters)
    least = longest[0].row.letters // tuning.LAYER_LONG_ROW_RATIO if longest else 0
    longest = [
        place
        for index, place in enumerate(longest)
        if place.row.letters >= least or index < tuning.LAYER_MAX_LINES
    ]
    longest.sort(key=lambda place: place.row.y0)
    steps = range(tuning.LAYER_MAX_LINES if longest else 0)
    shares = ((tuning.LAYER_FIRST_ROW + tuning.LAYER_ROW_STEP * step) % 1 for step in steps)
    for index in dict.fromkeys(int(len(longest) * share) for share in shares):
        yield longest[index]


def _line_of(place: CoveredRow) -> LineBox:
    """The text that lies on a row says which way it reads."""
    row, span, _ = place
    backwards = (row.x1 - row.x0) * (span.x1 - span.x0) + (row.y1 - row.y0) * (span.y1 - span.y0) < 0
    ends = (row.x1, row.y1, row.x0, row.y0) if backwards else (row.x0, row.y0, row.x1, row.y1)
    return LineBox(*ends, tuning.LAYER_LINE_HEIGHT * row.height).shortened()
