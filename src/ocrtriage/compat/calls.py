"""`ocrtriage.detect_pdf_type` and `ocrtriage.process_pdf`."""

from collections.abc import Container, Sequence
from typing import Literal, get_args

from msgspec import field
from msgspec.structs import asdict, replace

from ocrtriage.api.inspection import PdfSource
from ocrtriage.compat.held import HeldPdf
from ocrtriage.compat.pdf_types import Detection
from ocrtriage.jobs.stand_in_step import Convert, Reading, Recognise
from ocrtriage.model.ocr import Line, OcrResult, OcrStatus
from ocrtriage.model.results import PageResult
from ocrtriage.settings import Settings
from ocrtriage.text.markdown.records import PageInput, PageMarkdown, joined

OcrMode = Literal["off", "auto", "force"]
_DEFAULTS = Settings()
# Each batch is sent the whole file, so there are only enough of them to keep the workers level.
_BATCHES_PER_WORKER = 4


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
    source: PdfSource,
    *,
    sample: int | None = None,
    passwords: Sequence[str] = (),
    isolate: bool = True,
    settings: Settings = _DEFAULTS,
) -> Detection:
    """Say whether a PDF is text-based, scanned, image-based or mixed. The arguments are `inspect`'s.

    Raises:
        PdfError: The file cannot be read. It is a ValueError, as pdf-inspector's errors are.
    """
    with HeldPdf(source, settings, passwords, isolate=isolate) as pdf:
        return pdf.detect(sample)


def process_pdf(
    source: PdfSource,
    pages: Container[int] | None = None,
    *,
    ocr: OcrMode | None = None,
    min_word_confidence: float = 0.0,
    page_markers: bool = False,
    compact: bool = False,
    sample: int | None = None,
    passwords: Sequence[str] = (),
    isolate: bool = True,
    settings: Settings = _DEFAULTS,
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
        passwords, isolate, settings: As for `inspect`.

    Raises:
        PdfError: The file cannot be read, or the OCR engine is missing.
        ValueError: An argument is out of range.
    """
    if ocr not in (None, *get_args(OcrMode)):
        raise ValueError("ocr must be off, auto or force")
    with HeldPdf(source, settings, passwords, isolate=isolate) as pdf:
        detection = pdf.detect(sample)
        if ocr is None and not detection.pdf_type.has_text:
            return Processed(**asdict(detection))
        if detection.pages_sampled < detection.page_count:
            detection = pdf.detect()
        chosen = chosen_pages(detection, pages)
        routed = [page.number for page in chosen if ocr == "force" or (ocr == "auto" and page.needs_ocr)]
        readings = _recognise(pdf, routed, min_word_confidence)
        ocr_results_by_page = {page: read.ocr_result for page, read in readings.items()}
        inputs = [PageInput(page, ocr_results_by_page.get(page.number)) for page in chosen]
        [converted] = pdf.run([Convert(inputs, compact)], list[PageMarkdown])
        return Processed(
            **asdict(replace(detection, processing_time_ms=pdf.elapsed_ms)),
            markdown=joined(converted, page_markers=page_markers),
            pages=converted,
            readings=readings,
        )


def chosen_pages(detection: Detection, pages: Container[int] | None) -> list[PageResult]:
    chosen = [page for page in detection.result.pages if pages is None or page.number in pages]
    if not chosen:
        raise ValueError(f"none of the selected pages exists: the file has {detection.page_count}")
    return chosen


def _recognise(pdf: HeldPdf, pages: Sequence[int], floor: float) -> dict[int, Reading]:
    settings, batches = pdf.settings, min(len(pages), pdf.workers * _BATCHES_PER_WORKER)
    steps = [
        Recognise(pages[first::batches], settings.language, settings.ocr_dpi, settings.ocr_min_confidence)
        for first in range(batches)
    ]
    found = {read.ocr_result.page: read for batch in pdf.run(steps, list[Reading]) for read in batch}
    return {
        page: replace(found[page], ocr_result=_sure_part(found[page].ocr_result, floor)) for page in pages
    }


def _sure_part(ocr_result: OcrResult, floor: float) -> OcrResult:
    lines = tuple(
        Line(words, line.angle)
        for line in ocr_result.lines
        if (words := tuple(word for word in line.words if word.confidence >= floor))
    )
    emptied = ocr_result.lines and not lines
    return replace(ocr_result, lines=lines, outcome=OcrStatus.EMPTY if emptied else ocr_result.outcome)
