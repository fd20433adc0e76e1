"""An audit: draw skipped pages at random, read each in full, and bound the share that was missed."""

import secrets
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby
from random import Random

from msgspec import Struct

from ocrtriage.archive.audit.bound import most_misses
from ocrtriage.archive.protection import check_can_read_here, pages_job_for_broker
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import audits, sampling
from ocrtriage.catalog.audits import Audit, AuditedPage
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import PageKey
from ocrtriage.catalog.runs import latest_runs
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.audit import KIND, AuditJob
from ocrtriage.jobs.running import open_runner
from ocrtriage.model.labels import Answer, Finding, PageCheck
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import AUDIT_ENGINE, open_engine
from ocrtriage.settings import Settings, load_passwords

_SUPERSEDED = PageCheck(Finding.UNCHECKED, error="an earlier version checked it, less strictly")


class AuditResult(Struct, frozen=True, kw_only=True):
    audit: Audit
    sample: int
    misses: list[AuditedPage]
    dismissed: list[AuditedPage]
    """Found by the audit, and then answered "doesn't need OCR"."""
    unchecked: list[AuditedPage]
    """With the faint pages, and those that only an earlier method cleared."""
    faint: int
    superseded: int
    gone: int
    outdated: bool

    @property
    def most_misses(self) -> int:
        """The 95% upper bound on missed pages. A page that could not be checked counts as a miss."""
        return most_misses(len(self.misses) + len(self.unchecked), self.sample, self.audit.population)


def run_audit(
    catalog: Catalog,
    settings: Settings,
    sample: int,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> AuditResult | None:
    """Read a random sample of skipped pages in full, and return the findings.

    An interrupted audit with the same options is resumed. Returns None if no page is skipped.
    """
    with recorded(catalog, "audit") as ending:
        if not settings.broker:
            open_engine(AUDIT_ENGINE, settings.language)
        if audit := _interrupted(catalog, settings, sample, seed):
            reporter.say("Going on with the audit that was interrupted.")
        elif not (audit := _start(catalog, settings, sample, seed)):
            return None
        pages = audits.audited_pages(catalog, audit)
        waiting = [page.key for page in pages if page.check is None or page.check.is_superseded]
        if settings.broker:
            check_can_read_here(catalog, _still_there(catalog, waiting), settings, audit.language)
        jobs = (
            AuditJob(sha256, places_of(catalog, sha256), (page,), audit.language, audit.dpi)
            for sha256, page in waiting
        )
        reporter.start("Reading skipped pages", len(waiting), "pages")
        with open_runner(KIND, settings, partial(pages_job_for_broker, catalog), reporter=reporter) as runner:
            for outcome in runner.run(jobs):
                error = outcome.problem.message if outcome.problem else None
                check = outcome.result or PageCheck(Finding.UNCHECKED, error=error)
                audits.store_check(catalog, audit, PageKey(outcome.job.sha256, *outcome.job.pages), check)
                reporter.advance()
        result = _result(catalog, audits.finish_audit(catalog, audit))
        ending.is_complete = not result.unchecked
        ending.counts = {"pages_checked": result.sample - len(result.unchecked), "misses": len(result.misses)}
        finish_writing(catalog)
    return result


def latest_result(catalog: Catalog) -> AuditResult | None:
    """The findings of the last audit that finished, if any did."""
    audit = audits.latest_audit(catalog, finished=True)
    return _result(catalog, audit) if audit else None


def draw(sizes: Sequence[int], sample: int, seed: int) -> Iterator[tuple[int, int]]:
    """Draw a uniform sample from groups of these sizes, as sorted pairs of a group and an index in it."""
    starts = [0, *accumulate(sizes)]
    for drawn in sorted(Random(seed).sample(range(starts[-1]), min(sample, starts[-1]))):
        group = bisect_right(starts, drawn) - 1
        yield group, drawn - starts[group]


def _still_there(catalog: Catalog, pages: Sequence[PageKey]) -> Iterator[str]:
    return (sha256 for sha256, _ in pages if places_of(catalog, sha256))


def _interrupted(catalog: Catalog, settings: Settings, sample: int, seed: int | None) -> Audit | None:
    """The unfinished audit to resume, if it has these options and the archive has not changed since."""
    last = audits.latest_audit(catalog, finished=False)
    if last is None or last.finished_at is not None or audits.archive_changed_since(catalog, last):
        return None
    same_config = (last.language, last.dpi) == (settings.language, settings.ocr_dpi)
    same_size = len(audits.audited_pages(catalog, last)) == min(sample, last.population)
    return last if same_config and same_size and seed in (None, last.seed) else None


def _start(catalog: Catalog, settings: Settings, sample: int, seed: int | None) -> Audit | None:
    """Draw and store a new audit's sample. None if no page is skipped."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    unlocked = bool(load_passwords(settings))
    pages = []
    with catalog.snapshot():
        everything = sampling.candidates(catalog)
        contents = [content for content in everything if unlocked or not content.protected]
        sizes = [content.skipped_pages for content in contents]
        locked = sum(content.skipped_pages for content in everything) - sum(sizes)
        for group, places in groupby(draw(sizes, sample, seed), lambda pair: pair[0]):
            sha256 = contents[group].sha256
            numbers, uri = sampling.skipped_pages(catalog, sha256), bytes(places_of(catalog, sha256)[0])
            pages += [(PageKey(sha256, numbers[place]), uri) for _, place in places]
        scans = latest_runs(catalog)
    if not pages:
        if locked:
            raise OcrtriageError("Every skipped page is in a password-protected file. Give --password-file.")
        return None
    audit = Audit(
        0, time.time(), None, scans[0].id, seed, sum(sizes), locked, settings.language, settings.ocr_dpi
    )
    return audits.start_audit(catalog, audit, pages)


def _result(catalog: Catalog, audit: Audit) -> AuditResult:
    """Sort an audit's stored pages by finding, with reviewers' later answers taken into account."""
    stored = audits.audited_pages(catalog, audit)
    superseded = {page.key for page in stored if page.check and page.check.is_superseded}
    pages = [page._replace(check=_SUPERSEDED) if page.key in superseded else page for page in stored]
    found = {kind: [page for page in pages if page.check and page.check.finding is kind] for kind in Finding}
    return AuditResult(
        audit=audit,
        sample=len(pages),
        misses=[page for page in found[Finding.MISS] if page.answer is not Answer.NO_OCR],
        dismissed=[page for page in found[Finding.MISS] if page.answer is Answer.NO_OCR],
        unchecked=found[Finding.UNCHECKED] + found[Finding.FAINT],
        faint=len(found[Finding.FAINT]),
        superseded=len(superseded),
        gone=sum(page.is_gone for page in pages),
        outdated=audits.archive_changed_since(catalog, audit),
    )
