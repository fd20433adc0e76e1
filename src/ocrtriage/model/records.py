"""What the catalog says about a file and its pages, with reviewers' answers applied."""

import os

from msgspec import Struct

from ocrtriage.model.labels import Answer
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Problem, Reason, TextSource, Verdict

WAITING = "waiting"


class Located(Struct, frozen=True):
    location: Location

    @property
    def path(self) -> str:
        """An absolute path or s3://bucket/key, with `!/` before the name of each member."""
        return os.fsdecode(bytes(self.location))


class SearchableCopy(Located, frozen=True):
    sha256: str | None
    """Of what was written. None for a copy of version 0.1.0 that has not been checked since."""
    original_sha256: str
    backup: Location | None = None
    """Where the original is, if the copy has taken its place."""


class FileRecord(Located, frozen=True):
    sha256: str | None
    size: int | None
    verdict: Verdict
    page_count: int
    pages_needing_ocr: tuple[int, ...]
    confidence: float | None
    damaged: bool
    needed_password: bool
    error: Problem | None
    judged_at: float
    """Seconds since 1970."""
    media_type: str | None
    member_count: int
    missing: bool
    """It lies in a place that has gone."""
    ocr_outcome: str | None = None
    """That of its worst page, or "waiting" until all that need OCR have been read."""
    ocr_engine: str | None = None
    language: str | None = None
    """Of the pages that OCR read. Here and above, several are joined by "+", the commonest first."""
    copy: SearchableCopy | None = None


class PageRecord(Located, frozen=True):
    sha256: str
    verdict: Verdict
    """The file's."""
    number: int
    reason: Reason
    confidence: float
    layer: int
    text: str | None = None
    """The best text, if it was asked for and is stored."""
    text_source: TextSource | None = None
    language: str | None = None
    """Known from OCR, or from `text`."""
    ocr_outcome: str | None = None
    """That of its best reading, or "waiting" if it needs OCR and has had none."""
    ocr_engine: str | None = None
    copy: SearchableCopy | None = None
    """The file's."""
    answer: Answer | None = None
    """A reviewer's, whether or not it agrees with the detector."""

    @property
    def page(self) -> int:
        return self.number

    @property
    def needs_ocr(self) -> bool:
        return self.reason.needs_ocr

    @property
    def reviewed(self) -> bool:
        return self.answer is not None


class DoubtfulPage(Located, frozen=True):
    """A page whose best reading is not verified."""

    sha256: str
    page: int
    outcome: str
    confidence: float
    doubt: str | None
    error: str | None
