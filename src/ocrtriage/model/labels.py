"""What checks the detector: reviewers' answers, and audits."""

from enum import StrEnum

from msgspec import Struct

from ocrtriage.model.evidence import Box, Evidence
from ocrtriage.model.results import Reason

AUDIT_METHOD = 1
"""Raise it when the audit comes to see misses that it did not: pages cleared before then count no more."""


class Answer(StrEnum):
    NEEDS_OCR = "needs_ocr"
    NO_OCR = "no_ocr"
    COMPLEX = "complex"
    """It needs OCR, and may go to the cloud."""

    @property
    def needs_ocr(self) -> bool:
        return self is not Answer.NO_OCR

    @property
    def meaning(self) -> str:
        return _ANSWERS[self]


_ANSWERS = {
    Answer.NEEDS_OCR: "needs OCR",
    Answer.NO_OCR: "needs no OCR",
    Answer.COMPLEX: "complex: needs OCR, and may go to the cloud",
}


class Label(Struct, frozen=True):
    answer: Answer
    answered_at: float


class Finding(StrEnum):
    CLEAR = "clear"
    FAINT = "faint"
    """No miss was seen, but OCR could not read most of the page."""
    MISS = "miss"
    UNCHECKED = "unchecked"


class PageCheck(Struct, frozen=True, omit_defaults=True):
    """What an audit saw on one page."""

    finding: Finding
    words: int = 0
    """Those that were read with confidence."""
    missing_words: int = 0
    excerpt: str = ""
    """The first of the missing words."""
    boxes: tuple[Box, ...] = ()
    """Where they stand."""
    error: str | None = None
    method: int = 0
    """The `AUDIT_METHOD` that made it."""

    @property
    def is_superseded(self) -> bool:
        """Whether an earlier audit method saw no miss here, where the present one may."""
        return self.method < AUDIT_METHOD and self.finding in (Finding.CLEAR, Finding.FAINT)


def reason_for(answer: Answer, detected: Reason, evidence: Evidence) -> Reason:
    """The reason to give a page that a reviewer answered: the detector's if it agrees, else the likeliest."""
    if answer.needs_ocr == detected.needs_ocr:
        return detected
    if answer.needs_ocr:
        if detected is Reason.GOOD_OCR_LAYER:
            return Reason.BAD_OCR_LAYER
        return Reason.SCANNED if evidence.image_area and not evidence.chars else Reason.UNCERTAIN
    # The detector gave up on a damaged or oversized page, so its count of characters may be too low.
    if evidence.chars or evidence.damaged or evidence.overrun:
        return Reason.GOOD_OCR_LAYER if detected is Reason.BAD_OCR_LAYER else Reason.TEXT
    return Reason.PICTURE if evidence.image_area or evidence.path_segments else Reason.BLANK
