"""The report's headline figures and charts, as data."""

from collections.abc import Iterator
from typing import NamedTuple

from ocrtriage.archive.audit.statement import Statement, outcome
from ocrtriage.archive.status import Status
from ocrtriage.catalog.ocr_work import Backlog
from ocrtriage.catalog.open_pages import FileCounts
from ocrtriage.catalog.totals import Totals
from ocrtriage.model.results import Verdict
from ocrtriage.wording import counted, percent, rough_duration, rough_price

_VERDICTS = {
    Verdict.SKIP: ("No page needs OCR", "good"),
    Verdict.PARTIAL: ("Some pages need OCR", "some"),
    Verdict.OCR_REQUIRED: ("No page has usable text", "work"),
    Verdict.CORRUPT: ("Broken", "bad"),
    Verdict.ENCRYPTED: ("Locked with a password", "bad"),
    Verdict.UNSUPPORTED: ("Of a kind that is not checked", "idle"),
    Verdict.FAILED: ("Not checked this time", "bad"),
}


class Tile(NamedTuple):
    label: str
    figure: str
    note: str
    section: str


class Bar(NamedTuple):
    label: str
    number: int
    tone: str


def tiles(status: Status, can_audit: bool) -> Iterator[Tile]:
    """Yield the headline figures. There are none without pages, since a share of nothing would mislead."""
    pages, left, found = status.totals.pages, status.cost.left, status.end_state.searchable_pages
    if not pages:
        return
    of_all = f"{found:,} of {counted(pages, 'page')} checked"
    yield Tile("Searchable now", percent(found, pages), of_all, "end-state")
    if left.pages:
        time = f"{rough_duration(left.seconds)} locally"
        yield Tile("Still to read with OCR", counted(left.pages, "page"), time, "cost")
        yield Tile("Cost to finish", "Free locally", f"or {rough_price(left.price)} in the cloud", "cost")
    else:
        read = f"OCR has read {counted(status.ocr.pages, 'page')}" if status.ocr.pages else "no page needs it"
        yield Tile("Still to read with OCR", "Nothing", read, "cost")
    if status.audit or can_audit:
        yield Tile("Audit of skipped pages", *_audit_words(status.audit), "audit")


def _audit_words(audit: Statement | None) -> tuple[str, str]:
    if audit is None:
        return "Not run yet", "so nobody knows if text was missed"
    if audit.is_stale:
        return "Out of date", f"on {audit.day}: {outcome(audit)}"
    if not audit.checked:
        return "No result", outcome(audit)
    misses, _, sample = outcome(audit).partition(" in ")
    return misses.capitalize(), f"in {sample}" + (
        f", and {len(audit.unchecked):,} could not be" if audit.unchecked else ""
    )


def file_bars(totals: Totals) -> list[Bar]:
    bars = []
    for verdict, tally in totals.verdicts.items():
        (label, tone), in_part = _VERDICTS[verdict], totals.partly_checked * (verdict is Verdict.PARTIAL)
        bars += [Bar(label, tally.files - in_part, tone), Bar("A part could not be checked", in_part, "idle")]
    return _drawn(bars)


def page_bars(totals: Totals) -> dict[str, list[Bar]]:
    groups: dict[str, list[Bar]] = {"Found to need OCR": [], "Skipped": []}
    for reason, pages in sorted(totals.reasons.items(), key=lambda item: -item[1]):
        title, tone = ("Found to need OCR", "work") if reason.needs_ocr else ("Skipped", "good")
        groups[title] += _drawn([Bar(reason.meaning, pages, tone)])
    return {title: bars for title, bars in groups.items() if bars}


def ocr_bars(ocr: Backlog) -> list[Bar]:
    return _drawn(
        [
            Bar("read with confidence", ocr.verified, "good"),
            Bar("read with doubt", ocr.low_confidence, "some"),
            Bar("read, with nothing to add", ocr.empty, "calm"),
            Bar("failed", ocr.failed, "bad"),
            Bar("waiting", ocr.waiting, "idle"),
        ]
    )


def folder_cells(counts: FileCounts) -> list[str]:
    """Format a folder's counts. With no pages they are dashes, since a zero would read as good news."""
    texts = [f"{count:,}" for count in counts]
    return texts if counts.pages else [*texts[:2], *"\N{EN DASH}" * 3]


def _drawn(bars: list[Bar]) -> list[Bar]:
    return [bar for bar in bars if bar.number]
