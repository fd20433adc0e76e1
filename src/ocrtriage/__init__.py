"""Find the PDF pages that need OCR."""

from ocrtriage.errors import OcrtriageError
from ocrtriage.results import PageResult, Reason, Result, Verdict
from ocrtriage.settings import Settings, load_settings
from ocrtriage.version import __version__
from ocrtriage.workflows.inspection import inspect

__all__ = [
    "OcrtriageError",
    "PageResult",
    "Reason",
    "Result",
    "Settings",
    "Verdict",
    "__version__",
    "inspect",
    "load_settings",
]
