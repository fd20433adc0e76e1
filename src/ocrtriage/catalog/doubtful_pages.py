"""The pages that OCR has tried and not verified."""

from collections.abc import Iterator

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_OF_THE_PAGE, RANK
from ocrtriage.model.locations import Location
from ocrtriage.model.records import DoubtfulPage


def doubtful_pages(catalog: Catalog) -> Iterator[DoubtfulPage]:
    """Yield every file's unverified OCR pages: failed ones, then empty ones, then by rising confidence."""
    rows = catalog.db.execute(
        f"""SELECT uri, member, a.sha256, p.number, outcome, r.confidence, doubt, error
            FROM analyses a CROSS JOIN pages p ON p.analysis = a.id
            CROSS JOIN ocr_results r ON r.id = (SELECT id {BEST_OF_THE_PAGE})
            CROSS JOIN files f ON f.analysis = a.id
            WHERE (p.needs_ocr OR outcome = 'low_confidence') AND outcome != 'verified'
            ORDER BY {RANK} DESC, r.confidence, uri, member, p.number"""
    )
    return (DoubtfulPage(Location.stored(uri, member), *rest) for uri, member, *rest in rows)
