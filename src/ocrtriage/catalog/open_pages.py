"""Open pages: those that a search still cannot answer for. Duplicates count each time."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import IS_OUTDATED
from ocrtriage.catalog.ocr_results import BEST_OF_THE_PAGE
from ocrtriage.catalog.replacements import IN_PLACE
from ocrtriage.model.locations import Location

_CAUSE = """CASE
    WHEN p.reason = 'unreadable' THEN 'damaged'
    WHEN r.id IS NULL THEN iif(a.needed_password, 'waiting_protected', 'waiting')
    WHEN r.outcome = 'verified' THEN iif(r.assessed, NULL, 'unchecked')
    WHEN r.doubt IN ('missing_language', 'missing_script') THEN 'missing_language'
    ELSE r.outcome END"""
_WITH_RESULTS = f"""contents a CROSS JOIN pages p ON p.analysis = a.id
    LEFT JOIN ocr_results r INDEXED BY ocr_results_summed ON r.id = (SELECT id {BEST_OF_THE_PAGE})"""
_UNEXTRACTABLE = """FROM contents a CROSS JOIN page_texts t INDEXED BY page_texts_with_errors USING (sha256)
    CROSS JOIN pages p ON p.analysis = a.id AND number = t.page WHERE t.error NOT NULL AND NOT needs_ocr"""
# One row for each content and cause, with its number of pages. Verified pages have no cause.
_FLAGGED = f"""flagged AS MATERIALIZED (
    SELECT a.id AS analysis, {_CAUSE} AS cause, count(*) AS pages FROM {_WITH_RESULTS}
    WHERE a.ocr_page_count AND p.needs_ocr GROUP BY 1, 2
    UNION ALL SELECT id, 'damaged', 0 FROM contents a WHERE damaged AND page_count
        AND NOT EXISTS (SELECT 1 FROM tallies WHERE analysis = a.id AND reason = 'unreadable')
    UNION ALL SELECT id, 'protected', page_count - ocr_page_count FROM contents a
        WHERE needed_password AND page_count > ocr_page_count AND sha256 NOT IN extracted
    UNION ALL SELECT a.id, 'unextractable', count(*) {_UNEXTRACTABLE} GROUP BY 1)"""
SKIPPED_CAUSES = ("protected", "unextractable")
"""They keep pages open that need no OCR."""


class OpenCount(NamedTuple):
    """How many files and pages one cause keeps from being searchable."""

    files: int
    pages: int
    distinct_pages: int


class TriedPages(NamedTuple):
    """A file's pages that OCR or extraction has tried, and that one cause keeps open."""

    cause: str
    location: Location
    pages: list[int]
    error: str | None


class FileCounts(NamedTuple):
    files: int = 0
    unclassified: int = 0
    pages: int = 0
    pages_needing_ocr: int = 0
    open_pages: int = 0


class TextWhereabouts(NamedTuple):
    """Files with recognised text, by where another program can find it."""

    in_place: int
    in_a_copy: int
    in_the_catalog: int


def open_pages(catalog: Catalog) -> dict[str, OpenCount]:
    """Count the pages that are not searchable, by cause. Under "verified" are those that OCR has verified."""
    rows = catalog.db.execute(
        f"""WITH {_FLAGGED}, copied AS MATERIALIZED (
                SELECT cause, pages,
                    (SELECT count(*) FROM locations WHERE analysis = f.analysis AND NOT missing) AS copies
                FROM flagged f)
            SELECT cause, sum(copies), sum(copies * pages), sum(pages) FROM copied WHERE copies GROUP BY 1"""
    )
    return {cause or "verified": OpenCount(*counts) for cause, *counts in rows}


def tried_pages(catalog: Catalog) -> Iterator[TriedPages]:
    """Yield the pages that OCR or extraction has tried without success, grouped by cause and file."""
    rows = catalog.db.execute(
        f"""SELECT {_CAUSE} AS cause, uri, member, p.number, r.error
            FROM {_WITH_RESULTS} CROSS JOIN locations l ON l.analysis = a.id
            WHERE a.ocr_page_count AND p.needs_ocr AND r.outcome != 'verified' AND cause != 'damaged'
              AND NOT l.missing
            UNION ALL SELECT 'unextractable', uri, member, page, error
            FROM (SELECT analysis, page, t.error {_UNEXTRACTABLE}) CROSS JOIN locations USING (analysis)
            WHERE NOT missing ORDER BY 1, 2, 3, 4"""
    )
    for (cause, uri, member), group in groupby(rows, lambda row: row[:3]):
        pages = list(group)
        yield TriedPages(cause, Location.stored(uri, member), [row[3] for row in pages], pages[0][4])


def counts_by_file(catalog: Catalog) -> Iterator[tuple[bytes, FileCounts]]:
    """Yield each existing file's URI and page counts. A member has its outermost file's URI."""
    rows = catalog.db.execute(
        f"""WITH {_FLAGGED}, open AS MATERIALIZED (
                SELECT analysis, sum(pages) AS pages FROM flagged WHERE cause NOT NULL GROUP BY 1)
            SELECT uri, verdict NOT IN ('SKIP', 'PARTIAL', 'OCR_REQUIRED'), page_count, ocr_page_count,
                coalesce(open.pages, 0)
            FROM files LEFT JOIN open USING (analysis) WHERE NOT missing"""
    )
    return ((uri, FileCounts(1, *counts)) for uri, *counts in rows)


def count_open_files(catalog: Catalog) -> int:
    """Count the files that have an open page or could not be read, and their containers."""
    return catalog.count(
        f"""WITH RECURSIVE {_FLAGGED}, open (id) AS (
                SELECT l.id FROM locations l LEFT JOIN analyses a ON a.id = analysis
                WHERE NOT missing AND CASE
                    WHEN analysis IS NULL AND l.verdict IS NULL THEN parent AND change != 'deleted'
                    WHEN coalesce(a.error_code, l.error_code) NOT NULL OR ({IS_OUTDATED}) THEN TRUE
                    WHEN analysis IN (SELECT analysis FROM flagged WHERE cause NOT NULL) THEN TRUE
                    ELSE coalesce(iif(member_count, with_members, coalesce(a.verdict, l.verdict)), '')
                        NOT IN ('SKIP', 'PARTIAL', 'OCR_REQUIRED') END
                UNION SELECT parent FROM open CROSS JOIN locations USING (id) WHERE parent)
            SELECT count(*) FROM open CROSS JOIN files USING (id) WHERE NOT missing"""
    )


def count_text_whereabouts(catalog: Catalog) -> TextWhereabouts:
    """Count the files whose OCR text is in the file itself, in a copy, or only in the catalog."""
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
             AND EXISTS (
               SELECT 1 FROM replacements WHERE digest = a.sha256
               UNION ALL SELECT 1 FROM ocr_results
               WHERE sha256 = a.sha256 AND outcome IN ('verified', 'low_confidence')
               UNION ALL SELECT 1 FROM copies WHERE sha256 = a.sha256 AND digest IS NOT sha256)
           GROUP BY 1"""
    )
    counts: dict[int, int] = dict(rows)
    return TextWhereabouts(*(counts.get(home, 0) for home in range(len(TextWhereabouts._fields))))
