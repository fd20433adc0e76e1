"""An audit's result, as it is published and put into words."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from ocrtriage.archive.audit.bound import most_misses, percent_above
from ocrtriage.archive.audit.run import AuditResult, latest_result
from ocrtriage.archive.exports.rows import timestamp
from ocrtriage.catalog.audits import AuditedPage
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.model.locations import path_text
from ocrtriage.wording import counted

_SAMPLES = (300, 3000, 30_000)
# With more of its sample gone, an audit has too little evidence left for its bound.
_MOST_GONE = 0.1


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
    gone_pages: int
    outdated: bool

    @property
    def bound(self) -> str:
        return percent_above(self.most_misses, self.population)

    @property
    def checked(self) -> int:
        return self.sample - len(self.unchecked)

    @property
    def has_lost_its_sample(self) -> bool:
        return self.gone_pages > _MOST_GONE * self.sample

    @property
    def is_stale(self) -> bool:
        return self.outdated or self.superseded_pages > 0 or self.has_lost_its_sample

    @property
    def day(self) -> str:
        return f"{datetime.fromisoformat(self.finished_at).astimezone():%Y-%m-%d}"


def statement_of(result: AuditResult) -> Statement:
    """Turn an audit's result into the record that `--json` and the report give."""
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
        gone_pages=result.gone,
        outdated=result.outdated,
    )


def latest_statement(catalog: Catalog) -> Statement | None:
    result = latest_result(catalog)
    return statement_of(result) if result else None


def outcome(audit: Statement) -> str:
    """Say in a few words what the audit found, such as "no misses in 300 pages checked"."""
    if not audit.checked:
        return "no page could be checked"
    misses = counted(len(audit.misses), "miss", "misses") if audit.misses else "no misses"
    return f"{misses} in {counted(audit.checked, 'page')} checked"


def headline(audit: Statement) -> str:
    return f"Out of date: {outcome(audit)}." if audit.is_stale else f"{outcome(audit).capitalize()}."


def in_short(audit: Statement) -> str:
    """Say in one sentence what the audit found, and what it cannot rule out."""
    if audit.is_stale:
        return f"The audit of {audit.day} is out of date. Its result was: {outcome(audit)}."
    if not audit.checked:
        return "The audit could not check any skipped page."
    found = f"An audit found {outcome(audit)}"
    if audit.most_misses == len(audit.misses):
        return f"{found}."
    pages = counted(audit.population, "skipped page")
    return f"{found}, and cannot rule out misses on up to {audit.bound} of the {pages}."


def limits(audit: Statement) -> Iterator[str]:
    """Yield sentences on what the sample cannot rule out, and what a larger one would."""
    if not audit.checked:
        yield "So the audit rules nothing out."
    elif audit.sample == audit.population and audit.unchecked:
        yield f"It drew every skipped page, and cannot rule out misses on {audit.most_misses:,} of them."
    elif audit.sample == audit.population:
        yield "The sample held every skipped page that the audit could draw."
    elif audit.most_misses == len(audit.misses):
        more = "no other" if audit.misses else "none"
        yield f"With 95% confidence, there is {more} among the {audit.population:,} pages that it drew from."
    else:
        sample = "So small a sample" if audit.sample < _SAMPLES[0] else "A sample of this size"
        yield (
            f"{sample} cannot rule out misses on up to {audit.most_misses:,} of the {audit.population:,}"
            f" skipped pages that it was drawn from ({audit.bound}, at 95% confidence)."
        )
        if larger := larger_sample(audit):
            yield _outlook(audit, larger)


def larger_sample(audit: Statement) -> int | None:
    """The next sample size worth suggesting, if there is one and the archive is still the same."""
    if audit.sample == audit.population or audit.is_stale:
        return None
    return next((min(size, audit.population) for size in _SAMPLES if size >= 2 * audit.sample), None)


def _outlook(audit: Statement, sample: int) -> str:
    """Say what bound a larger sample would give, with the same share of misses."""
    if sample == audit.population:
        return f"Checking all {sample:,} would settle it."
    found = round((len(audit.misses) + len(audit.unchecked)) * sample / audit.sample)
    bound = percent_above(most_misses(found, sample, audit.population), audit.population)
    condition = "the same share of misses" if found else "no miss"
    return f"A sample of {sample:,} with {condition} would bring that down to {bound}."


def remarks(audit: Statement) -> Iterator[str]:
    """Yield sentences that qualify the audit's headline."""
    if audit.dismissed:
        yield f"It reported {counted(len(audit.dismissed), 'more page')}, which a reviewer then cleared."
    if audit.unchecked:
        yield f"{counted(len(audit.unchecked), 'page')} drawn could not be checked, and may hide text."
    if audit.superseded_pages:
        yield "An earlier version made this audit, and overlooked some kinds of wrong text. Run it again."
    if audit.outdated:
        yield "Files have been classified since, and the audit says nothing about them."
    if audit.has_lost_its_sample:
        yield f"The archive no longer has {audit.gone_pages:,} of the {counted(audit.sample, 'page')} drawn."


def blind_spots(audit: Statement) -> Iterator[str]:
    """Yield sentences on what an audit cannot see."""
    yield "Handwriting, formulas, and faint or tiny print, on a page whose other text Tesseract reads."
    yield "Less than a line of text on a page, and scattered errors in names, code and East Asian scripts."
    yield "Files that could not be classified, and the quality of OCR on the pages that were flagged."
    if audit.locked_pages:
        yield f"{counted(audit.locked_pages, 'skipped page')} in files whose password it was not given."


def _page(page: AuditedPage) -> AuditPage:
    check = page.check or PageCheck(Finding.UNCHECKED)
    return AuditPage(path_text(page.uri), *page.key, check.missing_words, check.error)
