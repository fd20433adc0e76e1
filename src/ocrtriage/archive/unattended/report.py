"""What a run has done, and the naming of its faults."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.file_faults import FileFault, WorkStep, mark_told, untold_faults
from ocrtriage.wording import counted, named_pages, printable, shown_path

_FAULTS_NAMED = 100
"""At a time. The report has the rest."""
_FAULTS_KEPT = 1000
_CONSEQUENCES = {
    WorkStep.SCAN: "cannot be searched in full",
    WorkStep.OCR: "could not be read",
    WorkStep.COPY: "has no up-to-date copy",
    WorkStep.REPLACE: "was not replaced",
    WorkStep.INDEX: "cannot be searched in full",
}


@dataclass
class RunReport:
    files_listed: int = 0
    """By the last scan."""
    pages_read: int = 0
    copies_written: int = 0
    files_replaced: int = 0
    """With the images that got a PDF beside them."""
    pages_uploaded: int = 0
    faults: int = 0
    """How many faults were reported. Files that were only left alone do not count."""
    messages: list[str] = field(default_factory=list)
    """The latest thousand lines that named a fault, or a file that was left alone."""
    stopped: bool = False
    """It ended early, at `until` or when it was asked to."""
    handed_over: bool = False
    """It only passed `first` on to a run that was under way."""

    @property
    def finished(self) -> bool:
        """Whether no fault was named."""
        return not self.faults

    def add_earlier(self, earlier: "RunReport") -> None:
        """Count in what the same command did before its settings changed."""
        for name, count in earlier.counts().items():
            setattr(self, name, getattr(self, name) + count)

    def counts(self) -> Counter[str]:
        names = ("pages_read", "copies_written", "files_replaced", "faults")
        return Counter({name: getattr(self, name) for name in names})


class Announcer:
    """Tells the user of each file's fault once for good, and of a wider problem once while it lasts."""

    def __init__(self, catalog: Catalog, report: RunReport, say: Callable[[str], None]) -> None:
        self._catalog, self._report, self._say = catalog, report, say
        self._earlier: set[str] = set()
        self.problems: list[str] = []
        """The wider problems that this round has met."""

    def name_new_faults(self) -> None:
        """Report the stored faults that the user has not been told of, and mark them as told."""
        faults = untold_faults(self._catalog)
        self.name(faults)
        mark_told(self._catalog)

    def name(self, faults: Sequence[FileFault]) -> None:
        """Report the first hundred of these faults, and count those that are failures in the run's report."""
        for fault in faults[:_FAULTS_NAMED]:
            self._line(fault_text(fault))
        if rest := len(faults[_FAULTS_NAMED:]):
            self._line(f"and {counted(rest, 'more fault')}, which `status --html` lists")
        self._report.faults += sum(not fault.left_alone for fault in faults)

    def name_problem(self, message: str) -> None:
        """Report and count a new problem that holds up many files, such as a lost share or a full disk."""
        if message not in self.problems:
            self.problems.append(message)
            if message not in self._earlier:
                self._line(message)
                self._report.faults += 1

    def end_round(self, *, finished: bool) -> None:
        """Start a new list of problems. One that a `finished` round did not meet may be reported again."""
        self._earlier = set(self.problems) if finished else self._earlier.union(self.problems)
        self.problems = []

    def _line(self, text: str) -> None:
        self._report.messages = [*self._report.messages[1 - _FAULTS_KEPT :], text]
        self._say(text)


def fault_text(fault: FileFault) -> str:
    pages = f", {named_pages(fault.pages)}," if fault.pages else ""
    return f"{shown_path(fault.location)}{pages} {_CONSEQUENCES[fault.step]}: {printable(fault.message)}"
