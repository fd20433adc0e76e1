"""What is done to a page of a copy, and with which words."""

from collections.abc import Sequence
from enum import StrEnum

from ocrtriage.model.ocr import Line, NativeMatch, OcrResult
from ocrtriage.model.results import Reason
from ocrtriage.ocr.native_match import Glyph

_STRAY_CHARACTERS = 20


class Mode(StrEnum):
    """From the gentlest."""

    SKIP = "skip"
    """Add a text layer, and leave what is there."""
    REDO = "redo"
    """Take out the hidden text first."""
    FORCE = "force"
    """Replace the page with a picture of it: the only way to be rid of wrong text that is drawn."""


def mode_for(reason: Reason, ocr_result: OcrResult, glyphs: Sequence[Glyph]) -> Mode:
    if reason not in (Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER):
        return Mode.SKIP
    hidden = sum(glyph.hidden for glyph in glyphs)
    confirmed = sum(len(word.text) for word in ocr_result.words if word.native_match is NativeMatch.VISIBLE)
    wrong_and_drawn = len(glyphs) - hidden - confirmed
    if reason is Reason.GARBLED_TEXT:
        return Mode.REDO if hidden and wrong_and_drawn <= _STRAY_CHARACTERS else Mode.FORCE
    # Some scanners put their OCR under the picture as ordinary text, where `redo` does not look.
    return Mode.FORCE if wrong_and_drawn > max(hidden, _STRAY_CHARACTERS) else Mode.REDO


def lines_to_add(ocr_result: OcrResult, mode: Mode) -> list[Line]:
    """The recognised words, less those that the page will still have of its own."""
    kept = {Mode.SKIP: set(NativeMatch), Mode.REDO: {NativeMatch.VISIBLE}, Mode.FORCE: set()}[mode]
    lines = (
        Line(tuple(w for w in line.words if w.native_match not in kept), line.angle)
        for line in ocr_result.lines
    )
    return [line for line in lines if line.words]
