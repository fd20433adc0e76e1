"""Open pages: those that a search still cannot answer for. Duplicates count each time.

Where a function takes `pages`, that is a table which holds `backlog.ocr_pages`.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from ocrtriage.catalog.backlog import IS_OPEN, counted_files
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.doubtful_pages import doubtful_pages
from ocrtriage.catalog.files import IS_OUTDATED, WAITING_FILES
from ocrtriage.catalog.replacements import IN_PLACE
from ocrtriage.catalog.totals import UNUSUAL, unusual_files
from ocrtriage.model.locations import Location
from ocrtriage.model.records import DoubtfulPage

DOUBTED = ("failed", "empty", "low_confidence", "missing_language")
"""The causes of the pages that OCR has tried and not verified."""
_COUNTED = counted_files()
_UNEXTRACTABLE = """FROM page_texts t INDEXED BY page_texts_with_errors CROSS JOIN analyses a USING (sha256)
    CROSS JOIN pages p ON p.analysis = a.id AND number = t.page
    WHERE t.error NOT NULL AND NOT needs_ocr AND NOT (needed_password AND a.sha256 NOT IN extracted)"""
# What keeps a content open apart from its `ocr_pages`, with the number of pages.
_OTHER_CAUSES = f"""
    SELECT id AS analysis, 'damaged' AS cause, 0 AS pages FROM analyses a WHERE {UNUSUAL} AND damaged
        AND page_count AND NOT EXISTS (SELECT 1 FROM tallies WHERE analysis = a.id AND reason = 'unreadable')
    UNION ALL SELECT id, 'protected', page_count - ocr_page_count FROM analyses WHERE {UNUSUAL}
        AND needed_password AND page_count > ocr_page_count AND sha256 NOT IN extracted
    UNION ALL SELECT a.id, 'unextractable', count(*) {_UNEXTRACTABLE} GROUP BY 1"""


class OpenCount(NamedTuple):
    """How many files and pages one cause keeps from being searchable."""

    files: int
    pages: int
    distinct_pages: int


class UnfinishedFile(NamedTuple):
    """A file that one cause keeps open."""

    cause: str
    location: Location
    pages: list[int]
    """Empty if the cause lies in the file as a whole."""
    error: str | None


class FileCounts(NamedTuple):
    files: int = 0
    unclassified: int = 0
    pages: int = 0
    pages_for_ocr: int = 0
    open_pages: int = 0


class TextWhereabouts(NamedTuple):
    """Files with recognised text, by where another program can find it."""

    in_place: int
    in_a_copy: int
    in_the_catalog: int


def open_pages(catalog: Catalog, pages: str) -> dict[str, OpenCount]:
    """Count the pages that are not searchable, by cause. Under "verified" are those that OCR has verified."""
    rows = catalog.db.execute(
        f"""SELECT cause, sum(copies), sum(copies * pages), sum(distinct_pages) FROM (
                SELECT state AS cause, copies, count(*) AS pages, sum(is_distinct) AS distinct_pages
                FROM {pages} WHERE copies AND state != 'accepted' GROUP BY analysis, state
                UNION ALL SELECT cause, count(*), pages, pages
                FROM ({_OTHER_CAUSES}) CROSS JOIN locations l USING (analysis)
                WHERE {_COUNTED} GROUP BY analysis, cause)
            GROUP BY 1"""
    )
    return {cause: OpenCount(*counts) for cause, *counts in rows}


def open_files(catalog: Catalog, pages: str, causes: Collection[str]) -> Iterator[UnfinishedFile]:
    """Yield each file that one of these causes keeps open, by cause and path."""
    rows = catalog.db.execute(
        f"""SELECT cause, uri, member, number, error FROM (
                SELECT analysis, state AS cause, number,
                    (SELECT error FROM ocr_results WHERE id = result AND state != 'damaged') AS error
                FROM {pages}
                UNION ALL SELECT analysis, 'unextractable', page, t.error {_UNEXTRACTABLE}
                UNION ALL SELECT analysis, cause, NULL, NULL FROM ({_OTHER_CAUSES})
                WHERE cause != 'unextractable')
            CROSS JOIN locations l USING (analysis)
            WHERE cause IN ({", ".join("?" * len(causes))}) AND {_COUNTED} ORDER BY 1, 2, 3, 4""",
        list(causes),
    )
    for (cause, uri, member), group in groupby(rows, lambda row: row[:3]):
        found = list(group)
        yield UnfinishedFile(
            cause, Location.stored(uri, member), [row[3] for row in found if row[3]], found[0][4]
        )


def most_doubtful(catalog: Catalog, pages: str, limit: int) -> list[DoubtfulPage]:
    """The worst of the doubtful pages, without those that are damaged or in an image's PDF."""
    catalog.db.execute("DROP TABLE IF EXISTS temp.doubted")
    catalog.db.execute("CREATE TEMP TABLE doubted (uri, member, number, PRIMARY KEY (uri, member, number))")
    catalog.db.execute(
        f"INSERT OR IGNORE INTO doubted SELECT uri, member, number FROM {pages}"
        f" CROSS JOIN locations l USING (analysis) WHERE state IN {DOUBTED} AND {_COUNTED}"
    )

    def is_open(page: DoubtfulPage) -> bool:
        query = "SELECT 1 FROM doubted WHERE (uri, member, number) = (?, ?, ?)"
        return catalog.has_row(query, (page.location.uri, page.location.chain, page.page))

    return list(islice(filter(is_open, doubtful_pages(catalog)), limit))


def counts_by_file(catalog: Catalog, pages: str) -> Iterator[tuple[bytes, FileCounts]]:
    """Yield each existing file's URI and page counts. A member has its outermost file's URI."""
    rows = catalog.db.execute(
        f"""WITH sums AS MATERIALIZED (
                SELECT analysis, sum(for_ocr) AS for_ocr, sum(open) AS open FROM (
                    SELECT analysis, state != 'damaged' AS for_ocr, {IS_OPEN} AS open FROM {pages}
                    UNION ALL SELECT analysis, 0, pages FROM ({_OTHER_CAUSES}))
                GROUP BY 1)
            SELECT uri, verdict NOT IN ('SKIP', 'PARTIAL', 'OCR_REQUIRED'), page_count,
                coalesce(for_ocr, 0), coalesce(open, 0)
            FROM files l LEFT JOIN sums USING (analysis) WHERE {_COUNTED}"""
    )
    return ((uri, FileCounts(1, *counts)) for uri, *counts in rows)


def count_open_files(catalog: Catalog, pages: str) -> int:
    """Count the files that have an open page or could not be read, and their containers."""
    unread = unusual_files("error_code NOT NULL OR NOT page_count OR member_count")
    return catalog.count(
        f"""WITH RECURSIVE open AS MATERIALIZED (
                SELECT id, parent FROM locations l WHERE {_COUNTED} AND analysis IN (
                    SELECT analysis FROM {pages} WHERE {IS_OPEN}
                    UNION ALL SELECT analysis FROM ({_OTHER_CAUSES})
                    UNION ALL SELECT id FROM analyses a WHERE {IS_OUTDATED})
                UNION ALL SELECT id, parent FROM {unread} WHERE NOT missing AND (error_code NOT NULL
                    OR verdict NOT IN ('SKIP', 'PARTIAL', 'OCR_REQUIRED')
                    OR member_count AND (SELECT with_members FROM locations WHERE id = l.id) IS NULL)),
            containers (id) AS (
                SELECT parent FROM open WHERE parent
                UNION SELECT parent FROM locations WHERE id IN ({WAITING_FILES}) AND parent AND NOT missing
                UNION SELECT parent FROM containers CROSS JOIN locations USING (id) WHERE parent)
            SELECT count(DISTINCT id) FROM (
                SELECT id FROM open
                UNION ALL SELECT id FROM containers CROSS JOIN files l USING (id) WHERE {_COUNTED})"""
    )


def count_text_whereabouts(catalog: Catalog, pages: str, gone: Sequence[bytes]) -> TextWhereabouts:
    """Count the files whose OCR text is in the file itself, in a copy, or only in the catalog.

    The copies in the output folders that are `gone` do not count.
    """
    rows = catalog.db.execute(
        f"""SELECT CASE
               WHEN (SELECT max(last_result) FROM replacements WHERE digest = l.sha256) >= latest THEN 0
               WHEN EXISTS (
                   SELECT 1 FROM replacements r
                   WHERE source = l.uri AND r.sha256 = l.sha256 AND backup IS NULL AND {IN_PLACE}) THEN 0
               WHEN EXISTS (
                   SELECT 1 FROM copies c WHERE source = l.uri AND member = l.member AND c.sha256 = l.sha256
                   AND digest IS NOT c.sha256 AND NOT orphaned AND c.marker NOT NULL
                   AND c.folder NOT IN ({", ".join("?" * len(gone))})) THEN 1
               WHEN has_text THEN 2 END, count(*)
           FROM (
               SELECT analysis, coalesce(max(result * needs_ocr), 0) AS latest,
                   max(outcome IN ('verified', 'low_confidence')) AS has_text
               FROM {pages} WHERE copies AND (result OR has_our_text OR protected) GROUP BY 1)
           CROSS JOIN locations l USING (analysis) WHERE {_COUNTED} GROUP BY 1""",
        gone,
    )
    counts: dict[int | None, int] = dict(rows)
    return TextWhereabouts(*(counts.get(home, 0) for home in range(len(TextWhereabouts._fields))))
