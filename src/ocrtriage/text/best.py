"""Each page's best text: its own, the recognised, or both merged without doubles."""

import re
from collections import defaultdict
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
        return PageText(_FALSE_SPACE.sub("", recognition.text), Source.OCR)
    if all(word.twin for word in recognition.words):
        return PageText(own, Source.OWN)
    return PageText("\n".join(_merge(own.split("\n"), recognition.lines)), Source.MERGED)


def _merge(own: Sequence[str], recognised: Sequence[Line]) -> list[str]:
    """Put each new line after the own line that OCR read last before it."""
    own_words = [set(line.split()) for line in own]
    added_after: defaultdict[int, list[str]] = defaultdict(list)
    anchor = -1
    for line in recognised:
        if known := {word.text for word in line.words if word.twin}:
            # Of lines that match equally well, the nearest below the last.
            anchor = max(
                range(len(own)), key=lambda i: (len(known & own_words[i]), i > anchor, -abs(i - anchor))
            )
        if new := " ".join(word.text for word in line.words if not word.twin):
            added_after[anchor].append(_FALSE_SPACE.sub("", new))
    merged = added_after[-1]
    for index, text in enumerate(own):
        merged += [text, *added_after[index]]
    return merged
