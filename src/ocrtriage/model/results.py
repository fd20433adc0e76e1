"""What is said about a file and its pages."""

from enum import StrEnum

from msgspec import Struct, field

from ocrtriage.model.evidence import Evidence


class Verdict(StrEnum):
    SKIP = "SKIP"
    PARTIAL = "PARTIAL"
    OCR_REQUIRED = "OCR_REQUIRED"
    CORRUPT = "CORRUPT"
    ENCRYPTED = "ENCRYPTED"
    UNSUPPORTED = "UNSUPPORTED"
    FAILED = "FAILED"

    @property
    def judged(self) -> bool:
        """Whether the file's pages were read."""
        return self in (Verdict.SKIP, Verdict.PARTIAL, Verdict.OCR_REQUIRED)


class Reason(StrEnum):
    SCANNED = "scanned"
    IMAGE_TEXT = "image_text"
    VECTOR_TEXT = "vector_text"
    GARBLED_TEXT = "garbled_text"
    BAD_OCR_LAYER = "bad_ocr_layer"
    UNCERTAIN = "uncertain"
    UNREADABLE = "unreadable"
    TEXT = "text"
    GOOD_OCR_LAYER = "good_ocr_layer"
    BLANK = "blank"
    PICTURE = "picture"

    @property
    def needs_ocr(self) -> bool:
        return self not in _REASONS_AGAINST

    @property
    def has_text(self) -> bool:
        """Whether the page's words can be found without OCR."""
        return self in _USABLE_TEXT

    @property
    def meaning(self) -> str:
        """The reason in plain words."""
        return _MEANINGS[self]


_USABLE_TEXT = frozenset({Reason.TEXT, Reason.GOOD_OCR_LAYER})
_REASONS_AGAINST = _USABLE_TEXT | {Reason.BLANK, Reason.PICTURE}
_MEANINGS = {
    Reason.SCANNED: "a scan with no text behind it",
    Reason.IMAGE_TEXT: "a picture of text beside real text",
    Reason.VECTOR_TEXT: "text drawn as shapes",
    Reason.GARBLED_TEXT: "text that extracts as the wrong characters",
    Reason.BAD_OCR_LAYER: "a scan whose earlier OCR is wrong or incomplete",
    Reason.UNCERTAIN: "may hold text that cannot be extracted",
    Reason.UNREADABLE: "damaged, so some or all of it cannot be read",
    Reason.TEXT: "real text that extracts correctly",
    Reason.GOOD_OCR_LAYER: "a scan whose earlier OCR is good",
    Reason.BLANK: "blank",
    Reason.PICTURE: "a picture with no text",
}


class TextSource(StrEnum):
    OWN = "own"
    OCR = "ocr"
    MERGED = "merged"
    REPAIRED = "repaired"


class PageResult(Struct, frozen=True):
    number: int
    """Counted from 1."""
    reason: Reason
    confidence: float = 1.0
    """From 0.5, a toss-up, to 1. It orders pages by how likely they are right; it is no probability."""
    layer: int = 1
    """The stage that settled the page: 1 text, 2 image area, 3 pixels."""
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def needs_ocr(self) -> bool:
        return self.reason.needs_ocr

    @property
    def has_wrong_text(self) -> bool:
        """Whether what extraction gives for the page is, or may be, gibberish."""
        if self.reason is not Reason.UNCERTAIN:
            return self.reason in (Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER)
        evidence = self.evidence
        if evidence.fonts is not None:
            return bool(evidence.fonts.garbled_chars + evidence.fonts.unsettled_chars)
        return bool(evidence.lost_chars + evidence.doubtful_chars)


class Problem(Struct, frozen=True):
    """Why a file was not classified."""

    code: str
    message: str


class Member(Struct, frozen=True):
    """A file inside a file."""

    name: str
    sha256: str | None = None
    size: int | None = None
    result: "Result | None" = None


class Result(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    sha256: str | None = None
    """None when the file could not be read to its end."""
    size: int | None = None
    page_count: int = 0
    pages: tuple[PageResult, ...] = ()
    """In order. Every page, unless a sample was asked for."""
    damaged: bool = False
    """Pages or content were lost in repair."""
    needed_password: bool = False
    """It opened only with a password that the user gave."""
    pages_awaiting_probe: int = 0
    """Pages that are `uncertain` only because Tesseract's data is missing."""
    error: Problem | None = None
    media_type: str | None = None
    members: tuple[Member, ...] = ()
    """The files inside it. `verdict` covers them too, but `pages` are only the file's own."""
    well_formed: bool = False
    """As a PDF, it opened without repair and ends at its end marker. So it is as long as it was written."""

    @classmethod
    def unclassified(cls, verdict: Verdict, code: str, message: str) -> "Result":
        """A result with no pages, for a file that could not be classified."""
        return cls(verdict=verdict, error=Problem(code, message))

    @property
    def pages_needing_ocr(self) -> tuple[int, ...]:
        return tuple(page.number for page in self.pages if page.needs_ocr)

    @property
    def missing_languages(self) -> list[str]:
        """The languages whose data would settle the `pages_awaiting_probe`."""
        return sorted({name for page in self.pages for name in page.evidence.missing_languages})

    @property
    def confidence(self) -> float | None:
        """The least sure page's score."""
        return min((page.confidence for page in self.pages), default=None)

    def page(self, number: int) -> PageResult:
        if len(self.pages) == self.page_count and 1 <= number <= self.page_count:
            return self.pages[number - 1]
        for page in self.pages:
            if page.number == number:
                return page
        raise IndexError(f"page {number} was not classified: the file has {self.page_count}, counted from 1")
