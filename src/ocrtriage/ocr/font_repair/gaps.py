"""Words that are set so tightly that PDFium gives no space between them. OCR joins many of them too."""

import ctypes
from collections.abc import Sequence
from itertools import pairwise

import pypdfium2 as pdfium

from ocrtriage.language.identify import is_word
from ocrtriage.model.ocr import WrongRun
from ocrtriage.ocr.native import NativeWord, part_of

_WORD_GAP = 0.07  # of the font's height, beyond the word's narrower gaps. Kerning adds less.
_SHORTEST_PAIR = 4


def parted_words(
    page: pdfium.PdfPage, words: Sequence[NativeWord], languages: Sequence[str]
) -> tuple[list[NativeWord], list[WrongRun]]:
    """Split words at wide gaps, where that gives real words. Returns all words, and the changed runs."""
    text = page.get_textpage()
    parted: list[NativeWord] = []
    runs: list[WrongRun] = []
    for item in words:
        spans = _spans(text, item) if not is_word(item.word.text, languages) else []
        answers = [is_word(item.word.text[start:stop], languages) for start, stop in spans]
        if len(spans) > 1 and answers.count(True) > 2 * answers.count(False):
            parted += (part_of(item, start, stop, page, text) for start, stop in spans)
            runs.append(item.run)
        else:
            parted.append(item)
    return parted, runs


def _spans(text: pdfium.PdfTextPage, item: NativeWord) -> list[tuple[int, int]]:
    """The (start, stop) of a word's pieces between wide gaps. Empty unless it runs left to right."""
    run, length = item.run, len(item.word.text)
    if length < _SHORTEST_PAIR or run.stop - run.start != length or run.stop > text.count_chars():
        return []
    boxes = [text.get_charbox(index, loose=True) for index in range(run.start, run.stop)]
    starts = [_origin(text, index) for index in range(run.start, run.stop)]  # a j's box starts before that
    if starts != sorted(starts):
        return []
    gaps = [start - box[2] for box, start in zip(boxes, starts[1:], strict=False)]
    least = max(0, sorted(gaps)[len(gaps) // 3]) + _WORD_GAP * (boxes[0][3] - boxes[0][1])
    return list(pairwise([0, *(index for index, gap in enumerate(gaps, 1) if gap > least), length]))


def _origin(text: pdfium.PdfTextPage, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.raw.FPDFText_GetCharOrigin(text, index, x, y)
    return x.value
