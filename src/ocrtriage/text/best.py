"""Each page's best text: its own, the recognised, or both merged without doubles."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ocrtriage.recognition import Line, Outcome, Recognition
from ocrtriage.results import Reason

_WRONG_OWN_TEXT = frozenset({Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER})
# Chinese and Japanese have no spaces, but engines put them between the "words" that they find.
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


class Source(StrEnum):
    OWN = "own"
    OCR = "ocr"
    MERGED = "merged"


class PageText(NamedTuple):
    text: str
    source: Source


def best_text(own: str, reason: Reason, recognition: Recognition | None = None) -> PageText:
    """`own` is what the page gives to extraction, and `reason` is the detector's for the page.

    Own text that the detector called wrong gives way to a verified reading. In every other case it
    stays whole, and OCR adds the words that it lacks.
    """
    if recognition is None or not recognition.lines:
        return PageText(own, Source.OWN)
    if not own.strip() or (reason in _WRONG_OWN_TEXT and recognition.outcome is Outcome.VERIFIED):
        return PageText(without_false_spaces(recognition.text), Source.OCR)
    if all(word.twin for word in recognition.words):
        return PageText(own, Source.OWN)
    return PageText("\n".join(_merge(own.split("\n"), recognition.lines)), Source.MERGED)


def without_false_spaces(text: str) -> str:
    return _FALSE_SPACE.sub("", text)


def additions(own: Sequence[str], recognised: Sequence[Line]) -> dict[int, list[Line]]:
    """The new words, by the index of the own text that OCR read last before them. -1 is the top."""
    own_words = [set(line.split()) for line in own]
    added_after: dict[int, list[Line]] = {}
    anchor = -1
    for line in recognised:
        if known := {word.text for word in line.words if word.twin}:
            # Of lines that match equally well, the nearest below the last.
            anchor = max(
                range(len(own)), key=lambda i: (len(known & own_words[i]), i > anchor, -abs(i - anchor))
            )
        if new := tuple(word for word in line.words if not word.twin):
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
