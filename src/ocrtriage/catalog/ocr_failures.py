"""Flagged pages that OCR has tried, and that still have no dependable text."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.ocr_results import OUTCOMES, RANK
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrStatus


class OcrFailure(NamedTuple):
    outcome: OcrStatus
    location: Location
    pages: list[int]
    error: str | None


def ocr_failures(catalog: Catalog) -> Iterator[OcrFailure]:
    """By each page's best outcome, once for each distinct content."""
    rows = catalog.db.execute(
        f"SELECT min({RANK}) AS best, sha256, page, error FROM ocr_results r"
        " CROSS JOIN contents a USING (sha256) JOIN pages p ON p.analysis = a.id AND p.number = r.page"
        " WHERE p.needs_ocr GROUP BY sha256, page HAVING best != ? ORDER BY best, sha256, page",
        (OUTCOMES.index(OcrStatus.VERIFIED),),
    )
    for (best, sha256), group in groupby(rows, lambda row: row[:2]):
        pages = list(group)
        yield OcrFailure(
            OUTCOMES[best], locations_of(catalog, sha256)[0], [row[2] for row in pages], pages[0][3]
        )
