"""What an export is asked for."""

from dataclasses import dataclass, field

from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings


@dataclass(frozen=True)
class ExportOptions:
    verdicts: tuple[Verdict, ...] = ()
    """Empty means all."""
    pages: bool = False
    """One record a page, instead of one a file."""
    text: bool = False
    settings: Settings = field(default_factory=Settings)
    overwrite: bool = False
    markdown: bool = False
    since: str | None = None
    """A change token."""
