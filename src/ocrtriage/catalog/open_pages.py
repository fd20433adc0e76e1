"""Which files and pages a search still cannot answer for. Duplicates count each time."""

from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import OUTDATED_FILES
from ocrtriage.catalog.ocr_results import BEST_OF_THE_PAGE
from ocrtriage.catalog.replacements import IN_PLACE

_CAUSE = """CASE
    WHEN p.reason = 'unreadable' THEN 'damaged'
    WHEN r.id IS NULL THEN iif(a.needed_password, 'waiting_protected', 'waiting')
    WHEN r.outcome = 'verified' THEN iif(r.assessed, NULL, 'unchecked')
    WHEN r.doubt IN ('missing_language', 'missing_script') THEN 'missing_language'
    ELSE r.outcome END"""
# One row for each content and cause. Verified pages have none.
_FLAGGED = f"""flagged AS MATERIALIZED (
    SELECT a.id AS analysis, {_CAUSE} AS cause, count(*) AS pages
    FROM contents a CROSS JOIN pages p ON p.analysis = a.id
    LEFT JOIN ocr_results r INDEXED BY ocr_results_summed ON r.id = (SELECT id {BEST_OF_THE_PAGE})
    WHERE a.ocr_page_count AND p.needs_ocr GROUP BY 1, 2
    UNION ALL SELECT id, 'damaged', 0 FROM contents WHERE damaged AND page_count)"""
_IN_PLACES = "flagged CROSS JOIN locations l USING (analysis) WHERE NOT l.missing"


class Open(NamedTuple):
    files: int
    pages: int


class Homes(NamedTuple):
    """Files with recognised text, by where another program can find it."""

    in_place: int
    in_a_copy: int
    in_the_catalog: int


def open_pages(catalog: Catalog) -> dict[str | None, Open]:
    """Flagged pages by what keeps them open. Under None are those that OCR has verified."""
    query = f"WITH {_FLAGGED} SELECT cause, count(DISTINCT l.id), sum(pages) FROM {_IN_PLACES} GROUP BY 1"
    return {cause: Open(files, pages) for cause, files, pages in catalog.db.execute(query)}


def count_open_files(catalog: Catalog) -> int:
    """Those with an open page or with no pages read, and the containers that hold one."""
    (count,) = catalog.db.execute(
        f"""WITH RECURSIVE {_FLAGGED}, open (id) AS (
                SELECT l.id FROM {_IN_PLACES} AND cause NOT NULL
                UNION SELECT id FROM files WHERE NOT missing
                    AND (error_code NOT NULL OR verdict NOT IN ('SKIP', 'PARTIAL', 'OCR_REQUIRED'))
                UNION SELECT parent FROM locations WHERE parent AND change != 'deleted' AND NOT missing
                    AND analysis IS NULL AND verdict IS NULL
                UNION SELECT l.id FROM analyses a CROSS JOIN locations l ON l.analysis = a.id
                    WHERE member_count AND with_members IS NULL AND NOT missing
                UNION {OUTDATED_FILES}
                UNION SELECT parent FROM open CROSS JOIN locations USING (id) WHERE parent)
            SELECT count(*) FROM open CROSS JOIN files USING (id)"""
    ).fetchone()
    return int(count)


def count_homes(catalog: Catalog) -> Homes:
    rows = catalog.db.execute(
        f"""SELECT CASE
               WHEN (SELECT max(last_result) FROM replacements WHERE digest = a.sha256) >= coalesce((
                   SELECT max((SELECT id {BEST_OF_THE_PAGE}))
                   FROM pages p WHERE analysis = a.id AND needs_ocr), 0) THEN 0
               WHEN EXISTS (
                   SELECT 1 FROM replacements r
                   WHERE source = l.uri AND r.sha256 = a.sha256 AND backup IS NULL AND {IN_PLACE}) THEN 0
               WHEN EXISTS (
                   SELECT 1 FROM copies c WHERE source = l.uri AND member = l.member AND c.sha256 = a.sha256
                   AND digest IS NOT c.sha256 AND NOT orphaned) THEN 1
               ELSE 2 END, count(*)
           FROM analyses a CROSS JOIN locations l ON l.analysis = a.id
           WHERE NOT l.missing
             AND NOT EXISTS (SELECT 1 FROM replacements WHERE path = l.uri AND backup IS NULL)
             AND a.sha256 IN (
               SELECT digest FROM replacements UNION SELECT sha256 FROM copies WHERE digest IS NOT sha256
               UNION SELECT sha256 FROM ocr_results WHERE outcome IN ('verified', 'low_confidence'))
           GROUP BY 1"""
    )
    counts = dict(rows)
    return Homes(*(counts.get(home, 0) for home in range(len(Homes._fields))))
