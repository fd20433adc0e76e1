"""What the catalog says about a file and its pages, with reviewers' answers applied."""

from msgspec import Struct

from ocrtriage.model.locations import Location
from ocrtriage.model.results import Problem, Reason, Verdict


class FileRecord(Struct, frozen=True):
    location: Location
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


class PageRecord(Struct, frozen=True):
    location: Location
    sha256: str
    verdict: Verdict
    """The file's."""
    number: int
    reason: Reason
    confidence: float
    layer: int
