"""Ask each tool which pages need OCR, with its own defaults. Pages count from 1, and a refusal raises."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # pymupdf4llm loads ONNX Runtime
os.environ["OMP_THREAD_LIMIT"] = "1"

Detector = Callable[[str], set[int]]


def ocrtriage(path: str, **settings: object) -> set[int]:
    from ocrtriage import Settings, inspect

    result = inspect(path, isolate=False, settings=Settings(**settings))
    if not result.verdict.judged:
        raise ValueError(result.verdict)
    return set(result.pages_needing_ocr)


def pdf_inspector_fast(path: str) -> set[int]:
    import pdf_inspector

    return set(pdf_inspector.detect_pdf(path).pages_needing_ocr)


def pdf_inspector_pages(path: str) -> set[int]:
    import pdf_inspector

    return {page.page + 1 for page in pdf_inspector.extract_pages_markdown(path).pages if page.needs_ocr}


def liteparse(path: str) -> set[int]:
    from liteparse import LiteParse

    return {page.page_number for page in LiteParse(quiet=True).is_complex(path) if page.needs_ocr}


def pymupdf4llm(path: str) -> set[int]:
    """The decision that `to_markdown` makes for each page."""
    import pymupdf
    from pymupdf4llm.helpers.document_layout import make_ocr_decision
    from pymupdf4llm.ocr import OCRMode

    with pymupdf.open(path) as document:
        return {page.number + 1 for page in document if make_ocr_decision(page, OCRMode.SELECT_KEEP_OLD)[0]}


def pdf_oxide(path: str) -> set[int]:
    from pdf_oxide import PdfDocument

    return {index + 1 for index in json.loads(PdfDocument(path).classify_document())["pages_needing_ocr"]}


def ocrmypdf_skip_text(path: str) -> set[int]:
    from ocrmypdf.pdfinfo import PdfInfo

    return {page.pageno + 1 for page in PdfInfo(Path(path), max_workers=1).pages if not page.has_text}


def recipe(path: str) -> set[int]:
    from comparison.recipe import pages_for_ocr

    return pages_for_ocr(path)


_PEERS = (
    pdf_inspector_fast,
    pdf_inspector_pages,
    liteparse,
    pymupdf4llm,
    pdf_oxide,
    ocrmypdf_skip_text,
    recipe,
)
DEFAULT: dict[str, Detector] = {
    "ocrtriage": ocrtriage,
    "ocrtriage_depth2": partial(ocrtriage, depth=2),
} | {peer.__name__: peer for peer in _PEERS}
DETECTORS = DEFAULT | {"ocrtriage_cross_check": partial(ocrtriage, cross_check=True)}
