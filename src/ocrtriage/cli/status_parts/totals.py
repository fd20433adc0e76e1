from collections.abc import Iterator

from msgspec.structs import asdict

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import count_waiting
from ocrtriage.catalog.totals import Totals, count_missing, count_totals
from ocrtriage.cli import summary
from ocrtriage.cli.terminal import counted, table
from ocrtriage.settings import Settings

ORDER = 10


class WholeCatalog(Totals, frozen=True, kw_only=True):
    waiting: int
    """Files that are listed and not yet classified. They are in no other count."""
    missing: int
    """Files in places that have gone. They are in no other count either."""


def gather(catalog: Catalog, settings: Settings) -> WholeCatalog:
    return WholeCatalog(
        waiting=count_waiting(catalog), missing=count_missing(catalog), **asdict(count_totals(catalog))
    )


def lines(totals: WholeCatalog, settings: Settings) -> Iterator[str]:
    waiting = f", and {totals.waiting:,} waiting to be judged" if totals.waiting else ""
    missing = f" Another {totals.missing:,} lay in a place that has gone." if totals.missing else ""
    yield f"The catalog has {counted(totals.files, 'file')}{waiting}.{missing}"
    yield ""
    yield from summary.verdict_table(totals)
    yield ""
    yield from summary.fact_table(summary.total_facts(totals, settings))
    flagged = sorted(
        ((pages, reason) for reason, pages in totals.reasons.items() if pages and reason.needs_ocr),
        reverse=True,
    )
    if flagged:
        yield ""
        yield "Why pages need OCR:"
        yield from table([(f"{pages:,}", reason, reason.meaning) for pages, reason in flagged], "><<")
