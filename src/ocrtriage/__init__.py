"""Find the PDF pages that need OCR."""

from ocrtriage.api.inspection import inspect
from ocrtriage.compat.calls import detect_pdf_type, process_pdf
from ocrtriage.compat.pdf_types import PdfError, PdfType
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.results import PageResult, Reason, Result, Verdict
from ocrtriage.settings import Settings, load_settings
from ocrtriage.version import __version__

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
