"""What `replace` or `restore` will do, or has done."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ocrtriage.model.locations import Location, Remark


@dataclass
class ReplaceReport:
    files: list[Location] = field(default_factory=list)
    """The PDFs that are exchanged."""
    images: list[Location] = field(default_factory=list)
    """The images that get a PDF beside them, or lose it."""
    current: int = 0
    """Files that were replaced earlier, and have nothing to gain."""
    left_alone: list[Remark] = field(default_factory=list)
    failed: list[Remark] = field(default_factory=list)
    stopped: str | None = None
    """Why the rest was not tried."""

    def before_the_work(self) -> "ReplaceReport":
        """Start a run's report from its plan: with what that left out, and no file done yet."""
        return ReplaceReport(current=self.current, left_alone=[*self.left_alone], failed=[*self.failed])

    @property
    def finished(self) -> bool:
        return not (self.failed or self.stopped)


Confirm = Callable[[ReplaceReport], object]
"""Hears the plan if there is anything to do, and may raise to stop it."""
