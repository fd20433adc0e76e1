"""Find the PDF pages that need OCR."""

from ocrtriage.results import PageResult, Reason, Result, Verdict

__all__ = ["PageResult", "Reason", "Result", "Verdict"]
