"""Find the PDF pages that need OCR."""

from ocrtriage.errors import OcrtriageError
from ocrtriage.pdf_types import PdfError, PdfType
from ocrtriage.results import PageResult, Reason, Result, Verdict
from ocrtriage.settings import Settings, load_settings
from ocrtriage.version import __version__
from ocrtriage.workflows.inspection import inspect
from ocrtriage.workflows.stand_in.calls import detect_pdf_type, process_pdf

__all__ = [
    "OcrtriageError",
    "PageResult",
    "PdfError",
    "PdfType",
    "Reason",
    "Result",
    "Settings",
    "Verdict",
    "__version__",
    "detect_pdf_type",
    "inspect",
    "load_settings",
    "process_pdf",
]
