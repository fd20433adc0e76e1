"""The catalog in numbers."""

from collections import Counter

from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.results import Reason, Verdict

_GIVEN_TEXT = """
    SELECT count(*) FROM analyses a CROSS JOIN pages p ON p.analysis = a.id
    WHERE a.sha256 IN (SELECT digest FROM replacements) AND NOT needs_ocr
      AND (EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = a.sha256 AND page = number) OR EXISTS (
          SELECT 1 FROM replacements, json_each(changed_pages) WHERE digest = a.sha256 AND value = number))
      AND EXISTS (SELECT 1 FROM locations WHERE analysis = a.id AND {scope})
"""
_PARTLY_CHECKED = """
    WITH RECURSIVE holds_flagged (id) AS (
        SELECT parent FROM files WHERE parent AND ocr_page_count
        UNION SELECT parent FROM holds_flagged CROSS JOIN locations USING (id) WHERE parent)
    SELECT count(*) FROM files WHERE (member_count OR damaged) AND NOT ocr_page_count AND verdict = 'PARTIAL'
      AND {scope} AND id NOT IN holds_flagged
"""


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
    pages_given_text: int
    """Distinct pages of replaced files that need no OCR because they have had it."""
    duplicates: int
    """Files beyond the first with each content."""
    damaged: int
    partly_checked: int
    """PARTIAL files that are so only because a part of them could not be checked. No page needs OCR."""
    pages_awaiting_probe: int
    members: int
    """Files that lie inside others."""
    containers: int
    unsupported: dict[str, int]
    """Files by media type, the commonest first."""
    awaiting_extra: int
    """Those of them that the Tika extra would read."""
    verdicts: dict[Verdict, Tally]
    reasons: dict[Reason, int]
    """Pages."""
    layers: dict[int, int]
    """Pages, by the layer that settled them."""

    @property
    def pages_saved(self) -> int:
        """How many pages need not be read, compared with running OCR on every page of every file."""
        return self.pages - self.distinct_pages_needing_ocr - self.pages_given_text

    @property
    def unclassified(self) -> int:
        return sum(tally.files for verdict, tally in self.verdicts.items() if not verdict.judged)


def count_totals(catalog: Catalog, run: int | None = None) -> Totals:
    """Count the files that are there and their pages, or only those that one scan listed."""
    db, scope = catalog.db, "NOT missing" if run is None else f"seen_run = {run:d}"
    verdicts, members, containers = {verdict: Tally() for verdict in Verdict}, 0, 0
    for verdict, files, pages, flagged, inner, outer in db.execute(
        "SELECT verdict, count(*), sum(page_count), sum(ocr_page_count), sum(parent > 0),"
        f" sum(member_count > 0) FROM files WHERE {scope} GROUP BY 1"
    ):
        verdicts[verdict] = Tally(files, pages, flagged)
        members, containers = members + inner, containers + outer
    sums = db.execute(
        "SELECT total(ocr_page_count), total(n - 1), total(n * damaged), total(n * pages_awaiting_probe)"
        f" FROM (SELECT analysis, count(*) AS n FROM locations WHERE {scope} GROUP BY 1)"
        " CROSS JOIN analyses ON id = analysis"
    )
    distinct_flagged, duplicates, damaged, awaiting = map(int, sums.fetchone())
    unsupported = db.execute(
        "SELECT coalesce(media_type, iif(error_code = 'empty', 'empty', 'unknown')), count(*),"
        " sum(error_code IS 'missing_extra')"
        f" FROM files WHERE verdict = 'UNSUPPORTED' AND {scope} GROUP BY 1 ORDER BY 2 DESC, 1"
    ).fetchall()
    reasons, layers = Counter[Reason](), Counter[int]()
    for reason, layer, pages in db.execute(
        "SELECT reason, layer, sum(pages) FROM locations CROSS JOIN tallies USING (analysis)"
        f" WHERE {scope} GROUP BY 1, 2"
    ):
        reasons[Reason(reason)] += pages
        layers[layer] += pages
    return Totals(
        files=sum(tally.files for tally in verdicts.values()),
        pages=sum(tally.pages for tally in verdicts.values()),
        pages_needing_ocr=sum(tally.pages_needing_ocr for tally in verdicts.values()),
        distinct_pages_needing_ocr=distinct_flagged,
        pages_given_text=catalog.count(_GIVEN_TEXT.format(scope=scope)),
        duplicates=duplicates,
        damaged=damaged,
        partly_checked=catalog.count(_PARTLY_CHECKED.format(scope=scope)) if containers or damaged else 0,
        pages_awaiting_probe=awaiting,
        members=members,
        containers=containers,
        unsupported={media_type: files for media_type, files, _ in unsupported},
        awaiting_extra=sum(files for _, _, files in unsupported),
        verdicts=verdicts,
        reasons={reason: reasons[reason] for reason in Reason},
        layers={layer: layers[layer] for layer in (1, 2, 3)},
    )


def count_missing(catalog: Catalog) -> int:
    query = "SELECT count(*) FROM locations WHERE missing AND NOT excluded"
    return catalog.count(query)
