"""The catalog in numbers."""

from collections import Counter

from msgspec import Struct

from ocrtriage.catalog import blocks
from ocrtriage.catalog.blocks import BLOCK, EVERY_BLOCK, FAMILIES, Row
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.results import Reason, Verdict

_MEMBERS = f"SELECT count(*) FROM files WHERE id {BLOCK} AND parent AND {{scope}}"
_GIVEN_TEXT = f"""
    SELECT count(*) FROM analyses a CROSS JOIN pages p ON p.analysis = a.id
    WHERE a.id {BLOCK} AND EXISTS (SELECT 1 FROM replacements WHERE digest = a.sha256) AND NOT needs_ocr
      AND (EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = a.sha256 AND page = number) OR EXISTS (
          SELECT 1 FROM replacements, json_each(changed_pages) WHERE digest = a.sha256 AND value = number))
      AND EXISTS (SELECT 1 FROM locations WHERE analysis = a.id AND {{scope}})
"""
_PARTLY_CHECKED = f"""
    WITH RECURSIVE {FAMILIES}, holds_flagged (id) AS (
        SELECT parent FROM families CROSS JOIN locations l USING (id)
        CROSS JOIN analyses a ON a.id = l.analysis WHERE parent AND ocr_page_count
        UNION SELECT parent FROM holds_flagged CROSS JOIN locations USING (id) WHERE parent)
    SELECT count(*) FROM families CROSS JOIN files f USING (id)
    WHERE (member_count OR damaged) AND NOT ocr_page_count AND verdict = 'PARTIAL'
      AND {{scope}} AND f.id NOT IN holds_flagged
"""


class Tally(Struct):
    files: int = 0
    pages: int = 0
    pages_needing_ocr: int = 0

    def add(self, files: int, pages: int, pages_needing_ocr: int) -> None:
        self.files += files
        self.pages += pages
        self.pages_needing_ocr += pages_needing_ocr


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
        """Against OCRing every page of every file."""
        return self.pages - self.distinct_pages_needing_ocr - self.pages_given_text

    @property
    def unclassified(self) -> int:
        return sum(tally.files for verdict, tally in self.verdicts.items() if not verdict.judged)


def count_totals(catalog: Catalog, run: int | None = None) -> Totals:
    """Of the files that are there, or of those that one run listed."""
    scope = "NOT missing" if run is None else f"seen_run = {run:d}"

    def summed(query: str, groups: int) -> list[Row]:
        if run is None:
            return blocks.summed(catalog, query, groups)
        return catalog.db.execute(query, EVERY_BLOCK).fetchall()

    verdicts = {verdict: Tally() for verdict in Verdict}
    copies = f"(SELECT analysis, count(*) AS n FROM locations WHERE analysis {BLOCK} AND {scope} GROUP BY 1)"
    others = [0, 0, 0, 0]
    for verdict, files, pages, flagged, *rest in summed(
        "SELECT verdict, sum(n), sum(n * page_count), sum(n * ocr_page_count), sum(ocr_page_count),"
        " sum(n - 1), sum(n * damaged), sum(n * pages_awaiting_probe)"
        f" FROM {copies} CROSS JOIN analyses ON id = analysis GROUP BY verdict",
        1,
    ):
        verdicts[verdict] = Tally(files, pages, flagged)
        others = [before + more for before, more in zip(others, rest, strict=True)]
    for verdict, files in summed(
        f"SELECT verdict, count(*) FROM locations"
        f" WHERE analysis IS NULL AND id {BLOCK} AND verdict NOT NULL AND {scope} GROUP BY 1",
        1,
    ):
        verdicts[verdict].files += files
    containers = 0
    for own, whole, files, pages, flagged in summed(
        "SELECT a.verdict, f.verdict, count(*), sum(a.page_count), sum(a.ocr_page_count)"
        " FROM analyses a CROSS JOIN files f ON f.analysis = a.id"
        f" WHERE a.id {BLOCK} AND a.member_count AND {scope} GROUP BY 1, 2",
        2,
    ):
        containers += files
        verdicts[own].add(-files, -pages, -flagged)
        verdicts[whole].add(files, pages, flagged)
    unsupported: list[Row] = []
    if verdicts[Verdict.UNSUPPORTED].files:
        unsupported += summed(
            "SELECT coalesce(media_type, iif(error_code = 'empty', 'empty', 'unknown')), count(*),"
            " sum(error_code IS 'missing_extra')"
            f" FROM files WHERE id {BLOCK} AND verdict = 'UNSUPPORTED' AND {scope} GROUP BY 1",
            1,
        )
    unsupported.sort(key=lambda row: (-row[1], row[0]))
    reasons, layers = Counter[Reason](), Counter[int]()
    for reason, layer, pages in summed(
        f"SELECT reason, layer, sum(pages) FROM locations CROSS JOIN tallies USING (analysis)"
        f" WHERE id {BLOCK} AND {scope} GROUP BY 1, 2",
        2,
    ):
        reasons[Reason(reason)] += pages
        layers[layer] += pages

    def count(query: str) -> int:
        return sum(number for (number,) in summed(query.format(scope=scope), 0))

    return Totals(
        files=sum(tally.files for tally in verdicts.values()),
        pages=sum(tally.pages for tally in verdicts.values()),
        pages_needing_ocr=sum(tally.pages_needing_ocr for tally in verdicts.values()),
        distinct_pages_needing_ocr=others[0],
        pages_given_text=count(_GIVEN_TEXT),
        duplicates=others[1],
        damaged=others[2],
        partly_checked=count(_PARTLY_CHECKED) if containers or others[2] else 0,
        pages_awaiting_probe=others[3],
        members=count(_MEMBERS) if containers else 0,
        containers=containers,
        unsupported={media_type: files for media_type, files, _ in unsupported},
        awaiting_extra=sum(files for _, _, files in unsupported),
        verdicts=verdicts,
        reasons={reason: reasons[reason] for reason in Reason},
        layers={layer: layers[layer] for layer in (1, 2, 3)},
    )


def count_missing(catalog: Catalog) -> int:
    query = "SELECT count(*) FROM locations WHERE missing AND NOT excluded"
    return int(catalog.db.execute(query).fetchone()[0])
