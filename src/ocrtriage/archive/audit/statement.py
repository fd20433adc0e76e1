"""An audit's result, as it is published and put into words."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from ocrtriage.archive.audit.bound import percent_above
from ocrtriage.archive.audit.run import AuditResult, latest_result
from ocrtriage.archive.exports.rows import timestamp
from ocrtriage.catalog.audits import AuditedPage
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.model.locations import path_text
from ocrtriage.wording import counted


class AuditPage(Struct):
    path: str
    sha256: str
    page: int
    missing_words: int
    error: str | None


class Statement(Struct, kw_only=True):
    """An audit, as `--json` gives it."""

    finished_at: str
    seed: int
    language: str
    dpi: int
    population: int
    sample: int
    most_misses: int
    upper_bound: float
    misses: list[AuditPage]
    dismissed: list[AuditPage]
    unchecked: list[AuditPage]
    faint_pages: int
    superseded_pages: int
    locked_pages: int
    outdated: bool

    @property
    def bound(self) -> str:
        return percent_above(self.most_misses, self.population)

    @property
    def day(self) -> str:
        return f"{datetime.fromisoformat(self.finished_at).astimezone():%Y-%m-%d}"


def statement_of(result: AuditResult) -> Statement:
    audit, most = result.audit, result.most_misses
    return Statement(
        finished_at=timestamp(audit.finished_at or 0),
        seed=audit.seed,
        language=audit.language,
        dpi=audit.dpi,
        population=audit.population,
        sample=result.sample,
        most_misses=most,
        upper_bound=most / audit.population,
        misses=list(map(_page, result.misses)),
        dismissed=list(map(_page, result.dismissed)),
        unchecked=list(map(_page, result.unchecked)),
        faint_pages=result.faint,
        superseded_pages=result.superseded,
        locked_pages=audit.locked,
        outdated=result.outdated,
    )


def latest_statement(catalog: Catalog) -> Statement | None:
    result = latest_result(catalog)
    return statement_of(result) if result else None


def headline(audit: Statement) -> str:
    found = f"{len(audit.misses):,} of {counted(audit.sample, 'skipped page')} had text that was missed"
    if audit.sample == audit.population:
        return f"{found}. No skipped page was left out of the sample."
    return (
        f"{found}. With 95% confidence, at most {audit.bound} of all {audit.population:,} did"
        f" ({counted(audit.most_misses, 'page')})."
    )


def remarks(audit: Statement) -> Iterator[str]:
    """What qualifies the headline."""
    if audit.dismissed:
        yield f"It reported {counted(len(audit.dismissed), 'more page')}, which a reviewer then cleared."
    if audit.unchecked:
        yield f"{counted(len(audit.unchecked), 'page')} could not be checked. Each counts as a miss."
    if audit.superseded_pages:
        yield "An earlier version made this audit, and overlooked some kinds of wrong text. Run it again."
    if audit.outdated:
        yield "Files have been classified since, and the audit says nothing of those verdicts."


def blind_spots(audit: Statement) -> Iterator[str]:
    yield "Handwriting, formulas, and faint or tiny print, on a page whose other text Tesseract reads."
    yield "Less than a line of text on a page, and scattered errors in names, code and East Asian scripts."
    yield "Files that could not be classified, and the quality of OCR on the pages that were flagged."
    if audit.locked_pages:
        yield f"{counted(audit.locked_pages, 'skipped page')} in files whose password it was not given."


def _page(page: AuditedPage) -> AuditPage:
    check = page.check or PageCheck(Finding.UNCHECKED)
    return AuditPage(path_text(page.uri), *page.key, check.missing_words, check.error)
