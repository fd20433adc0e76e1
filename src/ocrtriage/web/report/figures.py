"""The report's headline figures and charts, as data."""

from collections.abc import Iterator
from typing import NamedTuple

from ocrtriage.archive.audit.statement import Statement, outcome
from ocrtriage.archive.overview import GIVEN_TEXT, page_reasons, time_or_price
from ocrtriage.archive.status import Status
from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.open_pages import FileCounts
from ocrtriage.catalog.totals import Totals
from ocrtriage.model.ocr import Doubt, OcrStatus
from ocrtriage.model.records import DoubtfulPage
from ocrtriage.model.results import Reason, Verdict
from ocrtriage.wording import counted, percent, printable

_VERDICTS = {
    Verdict.SKIP: ("No page needs OCR", "good"),
    Verdict.PARTIAL: ("Some pages need OCR", "some"),
    Verdict.OCR_REQUIRED: ("No page has reliable text", "work"),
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
    pages, cost, found = status.totals.pages, status.cost, status.end_state.searchable_pages
    if not pages:
        return
    yield Tile("Searchable now", percent(found, pages), f"{found:,} of {counted(pages, 'page')}", "end-state")
    if cost.left.pages:
        yield Tile(
            "Still to read with OCR", counted(cost.left.pages, "page"), time_or_price(cost.left), "cost"
        )
    elif cost.needed.pages:
        yield Tile("Read with OCR", counted(cost.needed.pages, "page"), time_or_price(cost.needed), "cost")
    else:
        yield Tile("Still to read with OCR", "Nothing", "no page needs it", "cost")
    if saved := cost.saved.pages:
        note = f"{counted(saved, 'page')}: {time_or_price(cost.saved)}"
        yield Tile("OCR work saved", percent(saved, pages), note, "cost")
    if status.audit or can_audit:
        yield Tile("Pages skipped wrongly", *_audit_words(status.audit), "audit")


def _audit_words(audit: Statement | None) -> tuple[str, str]:
    """The tile's figure and note. The figure is the bound, since "no misses" alone would promise too much."""
    if audit is None:
        return "Not known", "no audit has been run"
    if audit.is_stale or not audit.checked:
        return "Not known", "the audit is out of date" if audit.is_stale else outcome(audit)
    if audit.most_misses > len(audit.misses):
        return f"Up to {audit.bound}", f"the audit found {outcome(audit)}"
    return f"{len(audit.misses):,} found" if audit.misses else "None", f"the audit found {outcome(audit)}"


def file_bars(totals: Totals) -> list[Bar]:
    """A bar for each verdict that has files. Those that were only partly checked get their own."""
    bars = []
    for verdict, tally in totals.verdicts.items():
        (label, tone), in_part = _VERDICTS[verdict], totals.partly_checked * (verdict is Verdict.PARTIAL)
        bars += [Bar(label, tally.files - in_part, tone), Bar("A part could not be checked", in_part, "idle")]
    return _drawn(bars)


def page_bars(totals: Totals) -> dict[str, list[Bar]]:
    """Bars of page counts by reason, under the title of each group that has any."""
    reasons = dict(page_reasons(totals))
    damaged = Bar(Reason.UNREADABLE.meaning, reasons.pop(Reason.UNREADABLE, 0), "bad")
    given = Bar(GIVEN_TEXT, sum(totals.reasons_given_text.values()), "calm")
    flagged = [Bar(reason.meaning, pages, "work") for reason, pages in reasons.items() if reason.needs_ocr]
    skipped = [
        Bar(reason.meaning, pages, "good") for reason, pages in reasons.items() if not reason.needs_ocr
    ]
    groups = {"Found to need OCR": [given, *flagged], "Skipped": skipped, "Beyond OCR": [damaged]}
    return {title: _drawn(bars) for title, bars in groups.items() if _drawn(bars)}


def ocr_bars(ocr: Backlog) -> list[Bar]:
    return _drawn(
        [
            Bar("read with confidence", ocr.verified, "good"),
            Bar("read with doubt", ocr.low_confidence, "some"),
            Bar("read, with nothing to add", ocr.empty, "calm"),
            Bar("read, and accepted in the file", ocr.accepted, "calm"),
            Bar("failed", ocr.failed, "bad"),
            Bar("waiting", ocr.waiting, "idle"),
        ]
    )


def doubt_row(page: DoubtfulPage, root: str) -> tuple[str, int, str]:
    """A doubtful page's path from `root` on, its number, and what is wrong with its reading."""
    why = Doubt(page.doubt).meaning if page.doubt else "OCR was unsure"
    if page.outcome == OcrStatus.LOW_CONFIDENCE:
        why += f" (confidence {page.confidence:.0%})"
    elif not page.doubt:
        why = "OCR failed" if page.outcome == OcrStatus.FAILED else "OCR found nothing to add"
    return printable(str(page.location).removeprefix(root)), page.page, why


def folder_cells(counts: FileCounts) -> list[str]:
    """Format a folder's counts. With no pages they are dashes, since a zero would read as good news."""
    texts = [f"{count:,}" for count in counts]
    return texts if counts.pages else [*texts[:2], *"\N{EN DASH}" * 3]


def _drawn(bars: list[Bar]) -> list[Bar]:
    return [bar for bar in bars if bar.number]
