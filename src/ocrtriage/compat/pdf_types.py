"""A result in pdf-inspector's terms: four types of PDF, and its names for the reasons."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.pdf_info import PdfInfo
from ocrtriage.model.results import PageResult, Reason, Result, Verdict
from ocrtriage.model.thresholds import Thresholds


class PdfType(StrEnum):
    TEXT_BASED = "text_based"
    SCANNED = "scanned"
    IMAGE_BASED = "image_based"
    MIXED = "mixed"

    @property
    def has_text(self) -> bool:
        """Whether extraction is worth trying."""
        return self in (PdfType.TEXT_BASED, PdfType.MIXED)


class PdfError(OcrtriageError, ValueError):
    """The file cannot be read. The message begins as pdf-inspector's does."""


class PageOcrReasons(Struct, frozen=True):
    page: int
    reasons: list[str]


class Detection(PdfInfo, frozen=True, kw_only=True):
    pdf_type: PdfType
    confidence: float
    page_count: int
    pages_sampled: int
    """How many pages were read. All that follows is about those."""
    pages_with_text: int
    ocr_recommended: bool
    pages_needing_ocr: list[int]
    ocr_reasons_by_page: list[PageOcrReasons]
    has_encoding_issues: bool
    processing_time_ms: int
    result: Result
    """What `inspect` says, with its finer reasons and the evidence."""


def type_of(pages: Sequence[PageResult], limits: Thresholds) -> tuple[PdfType, float]:
    """Work out a PDF's type from its pages, with the confidence that pdf-inspector gives such a file."""
    with_text = sum(has_usable_text(page, limits) for page in pages) / len(pages)
    if not any(page.needs_ocr for page in pages):
        return PdfType.TEXT_BASED, round(with_text, 2)
    if with_text:
        return PdfType.MIXED, round(0.5 + 0.3 * with_text, 2)
    only_images = all(page.reason in (Reason.SCANNED, Reason.BLANK, Reason.PICTURE) for page in pages)
    if only_images and not any(page.evidence.chars for page in pages):
        return PdfType.SCANNED, 0.95
    return PdfType.IMAGE_BASED, 0.8


def has_usable_text(page: PageResult, limits: Thresholds) -> bool:
    """Whether the page has sound text, native or a good OCR layer. A picture on it may still need OCR."""
    if page.reason in (Reason.TEXT, Reason.GOOD_OCR_LAYER, Reason.IMAGE_TEXT):
        return True
    if page.reason is Reason.SCANNED or page.has_wrong_text:
        return False
    return page.evidence.chars >= limits.text_chars


def reason_name(page: PageResult) -> str:
    """pdf-inspector's nearest name for why a page needs OCR."""
    evidence = page.evidence
    if page.reason is Reason.BAD_OCR_LAYER:
        return "invisible_text_layer"
    if page.has_wrong_text:
        return "suspected_garbled_text"
    if page.reason is Reason.UNCERTAIN:
        return "scanned" if evidence.image_area else "vector_text" if evidence.path_segments else "no_text"
    return {Reason.VECTOR_TEXT: "vector_text", Reason.UNREADABLE: "no_text"}.get(page.reason, "scanned")


def error_for(result: Result) -> PdfError:
    """The error that pdf-inspector would raise for a file whose pages could not be classified."""
    assert result.error
    code, message = result.error.code, result.error.message
    if result.verdict is Verdict.ENCRYPTED:
        return PdfError("PDF is encrypted")
    if code in ("empty", "not_pdf"):
        cause = message.replace("not a PDF but ", "").replace("is not a PDF", "has no PDF header")
        return PdfError(f"Not a PDF: {cause}")
    if result.verdict is Verdict.CORRUPT:
        return PdfError("Invalid PDF structure")
    return PdfError(f"PDF parsing error: {message}")
