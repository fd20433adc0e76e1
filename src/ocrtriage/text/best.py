"""Each page's best text: its own, the recognised, or both merged without doubles."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ocrtriage.model.ocr import Line, OcrResult, OcrStatus
from ocrtriage.model.results import Reason

_WRONG_OWN_TEXT = frozenset({Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER})
# Chinese and Japanese have no spaces, but engines put them between the "words" that they find.
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


class TextSource(StrEnum):
    OWN = "own"
    OCR = "ocr"
    MERGED = "merged"


class PageText(NamedTuple):
    text: str
    source: TextSource


def best_text(own: str, reason: Reason, ocr_result: OcrResult | None = None) -> PageText:
    """`own` is what the page gives to extraction, and `reason` is the detector's for the page.

    Native text that the detector called wrong gives way to a verified reading. In every other case it
    stays whole, and OCR adds the words that it lacks.
    """
    if ocr_result is None or not ocr_result.lines:
        return PageText(own, TextSource.OWN)
    if not own.strip() or (reason in _WRONG_OWN_TEXT and ocr_result.outcome is OcrStatus.VERIFIED):
        return PageText(without_false_spaces(ocr_result.text), TextSource.OCR)
    if all(word.native_match for word in ocr_result.words):
        return PageText(own, TextSource.OWN)
    return PageText("\n".join(_merge(own.split("\n"), ocr_result.lines)), TextSource.MERGED)


def without_false_spaces(text: str) -> str:
    return _FALSE_SPACE.sub("", text)


def additions(own: Sequence[str], recognised: Sequence[Line]) -> dict[int, list[Line]]:
    """The new words, by the index of the native text that OCR read last before them. -1 is the top."""
    own_words = [set(line.split()) for line in own]
    added_after: dict[int, list[Line]] = {}
    anchor = -1
    for line in recognised:
        if known := {word.text for word in line.words if word.native_match}:
            # Of lines that match equally well, the nearest below the last.
            anchor = max(
                range(len(own)), key=lambda i: (len(known & own_words[i]), i > anchor, -abs(i - anchor))
            )
        if new := tuple(word for word in line.words if not word.native_match):
            added_after.setdefault(anchor, []).append(Line(new, line.angle))
    return added_after


def _merge(own: Sequence[str], recognised: Sequence[Line]) -> list[str]:
    added = {
        anchor: [without_false_spaces(line.text) for line in lines]
        for anchor, lines in additions(own, recognised).items()
    }
    merged = added.get(-1, [])
    for index, text in enumerate(own):
        merged += [text, *added.get(index, ())]
    return merged
