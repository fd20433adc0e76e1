"""The catalog in numbers."""

from collections import Counter

from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.results import Reason, Verdict


class Tally(Struct):
    files: int = 0
    pages: int = 0
    pages_needing_ocr: int = 0


class Totals(Struct, frozen=True, kw_only=True):
    """Every copy of a content counts, except where a name says `distinct`."""

    files: int
    pages: int
    pages_needing_ocr: int
    distinct_pages_needing_ocr: int
    duplicates: int
    """Files beyond the first with each content."""
    damaged: int
    pages_awaiting_probe: int
    verdicts: dict[Verdict, Tally]
    reasons: dict[Reason, int]
    """Pages."""
    layers: dict[int, int]
    """Pages, by the layer that settled them."""

    @property
    def pages_saved(self) -> int:
        """Against OCRing every page of every file."""
        return self.pages - self.distinct_pages_needing_ocr

    def money_saved(self, price_per_1000_pages: float) -> float:
        return self.pages_saved * price_per_1000_pages / 1000


def count_totals(catalog: Catalog, run: int | None = None) -> Totals:
    """Of the whole catalog, or of the files that one run listed."""
    db, scope = catalog.db, "TRUE" if run is None else f"seen_run = {run:d}"
    verdicts = {verdict: Tally() for verdict in Verdict}
    copies = f"(SELECT analysis, count(*) AS n FROM locations WHERE analysis NOT NULL AND {scope} GROUP BY 1)"
    others = [0, 0, 0, 0]
    for verdict, files, pages, flagged, *rest in db.execute(
        "SELECT verdict, sum(n), sum(n * page_count), sum(n * ocr_page_count), sum(ocr_page_count),"
        " sum(n - 1), sum(n * damaged), sum(n * pages_awaiting_probe)"
        f" FROM {copies} CROSS JOIN analyses ON id = analysis GROUP BY verdict"
    ):
        verdicts[verdict] = Tally(files, pages, flagged)
        others = [before + more for before, more in zip(others, rest, strict=True)]
    for verdict, files in db.execute(
        f"SELECT verdict, count(*) FROM locations"
        f" WHERE analysis IS NULL AND verdict NOT NULL AND {scope} GROUP BY 1"
    ):
        verdicts[verdict].files += files
    reasons, layers = Counter[Reason](), Counter[int]()
    for reason, layer, pages in db.execute(
        f"SELECT reason, layer, sum(pages) FROM locations CROSS JOIN tallies USING (analysis)"
        f" WHERE {scope} GROUP BY 1, 2"
    ):
        reasons[Reason(reason)] += pages
        layers[layer] += pages
    return Totals(
        files=sum(tally.files for tally in verdicts.values()),
        pages=sum(tally.pages for tally in verdicts.values()),
        pages_needing_ocr=sum(tally.pages_needing_ocr for tally in verdicts.values()),
        distinct_pages_needing_ocr=others[0],
        duplicates=others[1],
        damaged=others[2],
        pages_awaiting_probe=others[3],
        verdicts=verdicts,
        reasons={reason: reasons[reason] for reason in Reason},
        layers={layer: layers[layer] for layer in (1, 2, 3)},
    )
