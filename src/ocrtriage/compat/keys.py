"""The JSON objects of both commands, with pdf-inspector's keys in its order."""

from msgspec import Raw

from ocrtriage.compat.calls import Processed
from ocrtriage.compat.pdf_types import Detection
from ocrtriage.model.ocr import OcrStatus, Reading
from ocrtriage.model.pdf_info import PdfInfo
from ocrtriage.model.results import TextSource
from ocrtriage.text.markdown.records import PageMarkdown

Keys = dict[str, object]

OCR_SCHEMA_VERSION = 1
_INFO = PdfInfo.__struct_fields__
_NEED = ("ocr_recommended", "pages_needing_ocr", "ocr_reasons_by_page")
_SOURCES = {
    TextSource.OWN: "native",
    TextSource.OCR: "ocr",
    TextSource.MERGED: "fused",
    TextSource.REPAIRED: "ocr",
}


def detected(found: Detection) -> Keys:
    """The JSON object of `detect-pdf`."""
    return {
        **_take(found, "pdf_type", "page_count", "pages_sampled", "pages_with_text"),
        "confidence": Raw(f"{found.confidence:.2f}"),
        **_take(found, *_INFO, *_NEED),
        "detection_time_ms": found.processing_time_ms,
    }


def analysed(found: Processed, *, sampled: bool) -> Keys:
    """The JSON object of `detect-pdf --analyze`."""
    return {
        **_head(found, sampled),
        **_take(found, *_NEED),
        **_layout(found),
        **_take(found, *_INFO),
        "detection_time_ms": found.processing_time_ms,
    }


def converted(found: Processed, *, sampled: bool, with_markdown: bool) -> Keys:
    """The JSON object of `pdf2md --json`."""
    keys = {
        **_head(found, sampled),
        "has_text": bool(found.pages_with_text and found.markdown),
        "processing_time_ms": found.processing_time_ms,
        "markdown_length": len((found.markdown or "").encode()),
        **_take(found, *_NEED),
        **_layout(found),
        **_take(found, "has_encoding_issues", *_INFO),
        "markdown": found.markdown or None,
    }
    left_out = () if with_markdown else ("has_text", "markdown_length", "markdown")
    return {key: value for key, value in keys.items() if key not in left_out}


def recognised(found: Processed, hosted_threshold: float) -> Keys:
    """The JSON object of `pdf2md --json --ocr`."""
    pages = [_ocr_page(found, page, hosted_threshold) for page in found.pages]
    timings = list(map(_timings, found.readings.values()))
    return {
        "schema_version": OCR_SCHEMA_VERSION,
        **_take(found, "page_count", "processing_time_ms"),
        "render_time_ms": sum(page["render_ms"] for page in timings),
        "ocr_time_ms": sum(page["ocr_ms"] for page in timings),
        "pages_recommended_for_ocr": found.pages_needing_ocr,
        "pages_routed_to_ocr": list(found.readings),
        "pages_recommending_hosted": [page["page"] for page in pages if page["hosted_recommended"]],
        "ocr_reasons_by_page": found.ocr_reasons_by_page,
        **_layout(found),
        "pages": pages,
        "markdown": found.markdown or None,
    }


def _ocr_page(found: Processed, page: PageMarkdown, hosted_threshold: float) -> Keys:
    """One page's object in `pdf2md --json --ocr`. Below `hosted_threshold`, hosted OCR is recommended."""
    reading = found.readings.get(page.page)
    read = reading.result if reading else None
    confidence = read.confidence if read and read.outcome not in (OcrStatus.EMPTY, OcrStatus.FAILED) else None
    weak = bool(page.warning) if confidence is None else confidence < hosted_threshold
    return {
        "page": page.page,
        "source": _SOURCES[page.source],
        "markdown": page.markdown,
        "ocr_model": {"name": read.engine} if read else None,
        "render_dpi": reading.dpi if reading else None,
        "ocr_confidence": confidence,
        "hosted_recommended": bool(read) and weak and found.result.page(page.page).needs_ocr,
        "timings": _timings(reading),
        "warnings": [page.warning] if page.warning else [],
    }


def _timings(reading: Reading | None) -> dict[str, int]:
    render, whole = (reading.render_seconds, reading.seconds) if reading else (0, 0)
    return {"render_ms": round(render * 1000), "ocr_ms": round((whole - render) * 1000)}


def _head(found: Detection, sampled: bool) -> Keys:
    return _take(found, "pdf_type", "page_count", *(["pages_sampled"] if sampled else []))


def _layout(found: Processed) -> Keys:
    return {"is_complex": found.is_complex_layout, **_take(found, "pages_with_tables", "pages_with_columns")}


def _take(record: object, *names: str) -> Keys:
    return {name: getattr(record, name) for name in names}
