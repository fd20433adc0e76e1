"""Find the PDF pages that need OCR."""

from ocrtriage.errors import OcrtriageError
from ocrtriage.results import PageResult, Reason, Result, Verdict
from ocrtriage.settings import Settings, load_settings
from ocrtriage.workflows.inspection import inspect

__version__ = "0.1.0"

__all__ = [
    "OcrtriageError",
    "PageResult",
    "Reason",
    "Result",
    "Settings",
    "Verdict",
    "inspect",
    "load_settings",
]
