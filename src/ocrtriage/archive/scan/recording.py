"""The second half of a scan: outcomes go into the catalog, and each content is classified once."""

import time
from collections import defaultdict

from ocrtriage.archive.scan.planning import ReusePolicy
from ocrtriage.archive.texts import store_extraction
from ocrtriage.catalog import locations, members, texts
from ocrtriage.catalog.analyses import stamp_of, store_result
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import files_by_id
from ocrtriage.catalog.locations import FileState, has_analysis
from ocrtriage.jobs.classify import Classified, ClassifyJob
from ocrtriage.jobs.native_text import Extraction
from ocrtriage.model.locations import ARCHIVED, Location
from ocrtriage.model.progress import Reporter
from ocrtriage.model.results import Problem, Result, Verdict
from ocrtriage.wording import printable, shown_path
from ocrtriage.workers.base import Outcome

COMMIT_SECONDS = 0.5
FAILURES_TOLD = 10
COMMIT_PAGES = 5000


def _is_archived(found: int | Result) -> bool:
    return isinstance(found, Result) and found.error is not None and found.error.code == ARCHIVED


class Recorder:
    """Collects workers' results, and commits them in batches."""

    def __init__(self, catalog: Catalog, reuse: ReusePolicy, reporter: Reporter) -> None:
        self.judged = 0
        self.in_members = False
        """Whether the scan has gone on from the sources' files to their members."""
        self._catalog, self._reuse, self._reporter = catalog, reuse, reporter
        self._unsaved: list[tuple[int, Classified]] = []
        self._unsaved_pages = 0
        self._saved_at = time.monotonic()
        self._classifiers: dict[str, int] = {}
        """For each content in progress, the location whose job classifies it."""
        self._claims: dict[int, str] = {}
        self._copies: defaultdict[str, list[FileState]] = defaultdict(list)
        """Files that wait for the result of a content in progress."""
        self._failures: dict[str, Result] = {}
        self._failures_told = 0

    def claim(self, job: ClassifyJob, sha256: str) -> bool:
        """Answer a worker that has hashed a file: whether its job is the one to classify that content."""
        if sha256 in self._failures or self._analysis_of(sha256):
            return False
        if self._classifiers.setdefault(sha256, job.location) != job.location:
            return False
        self._claims[job.location] = sha256
        return True

    def add(self, outcome: Outcome[ClassifyJob, Classified]) -> None:
        """Hold a job's outcome for the next commit, and tell the user if it failed."""
        location = outcome.job.location
        failure = Result(verdict=Verdict.FAILED, error=outcome.problem)
        finding = outcome.result or Classified(sha256=self._claims.get(location), result=failure)
        self._unsaved.append((location, finding))
        self._unsaved_pages += 1 + (finding.result.page_count if finding.result else 0)
        self._reporter.advance(1)
        result = finding.result
        if result and result.verdict is Verdict.FAILED and result.error and not _is_archived(result):
            self.tell_failure(outcome.job.place, result.error)

    def tell_failure(self, location: Location, problem: Problem) -> None:
        self._failures_told += 1
        if self._failures_told <= FAILURES_TOLD:
            self._reporter.say_fault(f"{shown_path(location)} FAILED: {printable(problem.message)}")

    def save_if_due(self) -> None:
        if self._unsaved_pages >= COMMIT_PAGES or time.monotonic() - self._saved_at >= COMMIT_SECONDS:
            self.save()

    def save(self) -> None:
        """Commit the outcomes that `add` has held, and pass the files that are done to the reporter."""
        batch, self._unsaved, self._unsaved_pages = self._unsaved, [], 0
        if batch:
            with self._catalog.transaction():
                settled = [done for location, finding in batch for done in self._record(location, finding)]
            self._reporter.saved(files_by_id(self._catalog, settled, containers=False))
        self._saved_at = time.monotonic()

    def finish(self) -> None:
        """Commit what is left. Duplicates that still wait fail: the file that stood for them has changed."""
        self.save()
        failure = Result.unclassified(
            Verdict.FAILED, "changed", "a copy of it changed while it was being classified"
        )
        for readings in self._copies.values():
            self._unsaved += [(reading.location, Classified(*reading[1:], failure)) for reading in readings]
        self._copies.clear()
        self.save()

    def _analysis_of(self, sha256: str) -> int | None:
        stamp = stamp_of(self._catalog, sha256)
        return stamp.id if stamp and self._reuse.serves(stamp) else None

    def _store(self, location: int, result: Result, text: Extraction | None) -> int:
        """Store a content's result unless a usable one is there, and return the analysis's id."""
        catalog, reuse, sha256 = self._catalog, self._reuse, str(result.sha256)
        earlier = stamp_of(catalog, sha256)
        if earlier and reuse.serves(earlier):
            return earlier.id
        analysis = store_result(catalog, result, reuse.fingerprint, reuse.run)
        if earlier or result.members:
            members.store_members(catalog, analysis, result.members)
        if self.in_members:
            members.inherit_encryption(catalog, analysis, location)
        # A reviewer's answer may have flagged a page, whose text is then extracted in another way.
        if text and not earlier and not any(flag for _, flag in texts.pages_to_extract(catalog, sha256)):
            store_extraction(catalog, sha256, text)
        return analysis

    def _record(self, location: int, finding: Classified) -> list[int]:
        """Record one job's finding, and return the locations that now have their result."""
        readings = [FileState(location, finding.marker, finding.sha256, finding.size)]
        sha256, reuse = finding.sha256 or "", self._reuse
        found: int | Result | None = finding.result
        if finding.result is None:
            found = self._analysis_of(sha256) or self._failures.get(sha256)
        elif finding.holds_for_copies:
            self.judged += 1
            found = self._store(location, finding.result, finding.extraction)
        if self._claims.pop(location, None) == sha256:
            del self._classifiers[sha256]
            if isinstance(found, Result):
                self._failures[sha256] = found
            readings += self._copies.pop(sha256, ())
        if found is None:
            self._copies[sha256] += readings
            return []
        for reading in readings:
            if _is_archived(found) and has_analysis(self._catalog, reading.location):
                continue  # it has not changed since it was classified, and its text can still be searched
            locations.record(self._catalog, reading, found, reuse.fingerprint, reuse.run)
        return [reading.location for reading in readings]
