"""`ocrtriage.detect_pdf_type` and `ocrtriage.process_pdf`."""

from collections.abc import Container, Mapping, Sequence
from typing import Literal, get_args

from msgspec import field
from msgspec.structs import asdict, replace

from ocrtriage.api.arguments import FileSource
from ocrtriage.compat.pdf_types import Detection, PdfError
from ocrtriage.compat.session import PdfSession, open_session, results_of
from ocrtriage.model.ocr import OcrResult, OcrStatus, Reading
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.ocr.engines import EngineError
from ocrtriage.settings import DEFAULTS, Settings, ocr_config_of, overridden
from ocrtriage.text.markdown.records import PageInput, PageMarkdown, joined

OcrMode = Literal["off", "auto", "force"]


class Processed(Detection, frozen=True, kw_only=True):
    markdown: str | None = None
    """None when the file has no usable text, and `ocr` was not given."""
    pages: list[PageMarkdown] = field(default_factory=list)
    readings: dict[int, Reading] = field(default_factory=dict)
    """For each page that went to OCR."""

    @property
    def pages_with_tables(self) -> list[int]:
        return [page.page for page in self.pages if page.has_table]

    @property
    def pages_with_columns(self) -> list[int]:
        return [page.page for page in self.pages if page.has_columns]

    @property
    def is_complex_layout(self) -> bool:
        return any(page.has_table or page.has_columns for page in self.pages)


def detect_pdf_type(
    source: FileSource,
    *,
    sample: int | None = None,
    passwords: Sequence[str] = (),
    isolate: bool = True,
    settings: Settings = DEFAULTS,
) -> Detection:
    """Say whether a PDF is text-based, scanned, image-based or mixed. The arguments are `inspect`'s.

    Raises:
        PdfError: The file cannot be read. It is a ValueError, as pdf-inspector's errors are.
    """
    with open_session(source, settings, passwords, isolate=isolate) as pdf:
        return pdf.detect(sample)


def process_pdf(
    source: FileSource,
    pages: Container[int] | None = None,
    *,
    ocr: OcrMode | None = None,
    language: str | None = None,
    min_word_confidence: float = 0.0,
    page_markers: bool = False,
    compact: bool = False,
    sample: int | None = None,
    passwords: Sequence[str] = (),
    isolate: bool = True,
    settings: Settings = DEFAULTS,
) -> Processed:
    """Detect a PDF's type, and give its Markdown. A page that still needs OCR has a visible marker.

    Args:
        source: A path, the PDF's bytes, or a binary file.
        pages: The pages to convert, counted from 1. The type is always the whole file's.
        ocr: "auto" recognises the pages that need it, "force" all, and "off" none. Unless it is
            given, a scanned or image-based file stops before extraction.
        min_word_confidence: Recognised words that the engine is less sure of, from 0 to 1, are dropped.
        page_markers: Put `<!-- Page N -->` before each page.
        compact: Shorten filler such as dot leaders.
        sample: Stop if this many evenly spread pages have no usable text. A file that is converted
            has every page classified.
        language, passwords, isolate, settings: As for `inspect`.

    Raises:
        PdfError: The file cannot be read, or the OCR engine is missing.
        ValueError: An argument is out of range.
    """
    if ocr not in (None, *get_args(OcrMode)):
        raise ValueError("ocr must be off, auto or force")
    settings = overridden(settings, language=language)
    with open_session(source, settings, passwords, isolate=isolate) as pdf:
        detection = pdf.detect(sample)
        if ocr is None and not detection.pdf_type.has_text:
            return Processed(**asdict(detection))
        if detection.pages_sampled < detection.page_count:
            detection = pdf.detect()
        chosen = chosen_pages(detection, pages)
        routed = {p.number: p.reason for p in chosen if ocr == "force" or (ocr == "auto" and p.needs_ocr)}
        readings = _recognise(pdf, routed, min_word_confidence)
        inputs = [PageInput(p, readings[p.number].result if p.number in readings else None) for p in chosen]
        batches = results_of(pdf.session.markdown(pdf.target, inputs, compact=compact))
        converted = sorted((page for batch in batches for page in batch), key=lambda page: page.page)
        return Processed(
            **asdict(replace(detection, processing_time_ms=pdf.elapsed_ms)),
            markdown=joined(converted, page_markers=page_markers),
            pages=converted,
            readings=readings,
        )


def chosen_pages(detection: Detection, pages: Container[int] | None) -> list[PageResult]:
    """The classified pages among `pages`, or all. Raises if there is none."""
    chosen = [page for page in detection.result.pages if pages is None or page.number in pages]
    if not chosen:
        raise ValueError(f"none of the selected pages exists: the file has {detection.page_count}")
    return chosen


def _recognise(pdf: PdfSession, pages: Mapping[int, Reason], floor: float) -> dict[int, Reading]:
    """OCR these pages, and drop words whose confidence is below `floor`.

    Raises PdfError if the engine stops.
    """
    try:
        readings = pdf.session.recognise(pdf.target, pages, ocr_config_of(pdf.session.settings))
    except EngineError as error:
        raise PdfError(f"OCR error: {error}") from None
    return {page: replace(read, result=_sure_part(read.result, floor)) for page, read in readings.items()}


def _sure_part(ocr_result: OcrResult, floor: float) -> OcrResult:
    """The reading without the words whose confidence is below `floor`."""
    lines = tuple(
        replace(line, words=words)
        for line in ocr_result.lines
        if (words := tuple(word for word in line.words if word.confidence >= floor))
    )
    emptied = ocr_result.lines and not lines
    return replace(ocr_result, lines=lines, outcome=OcrStatus.EMPTY if emptied else ocr_result.outcome)
