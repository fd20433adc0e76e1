"""The pages that need OCR or have had it, and how far each has come.

A page that `replace` gave text stays among them, with its reading, so that success lowers no count.
"""

from collections import Counter

from msgspec import Struct, field

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_OF_THE_PAGE
from ocrtriage.model.ocr import Doubt, OcrStatus

CHANGED_PAGES = """changed_pages (sha256, page) AS (
    SELECT digest, value FROM replacements, json_each(replacements.changed_pages)
    UNION SELECT digest, page FROM changed_pages CROSS JOIN replacements USING (sha256))"""
"""A recursive table of the pages that `replace` worked on, by the copy's hash. A copy may have a copy."""
_OCR_PAGES = """
    WITH RECURSIVE {changed_pages},
    -- One copy stands for its original, once no file has that.
    first_copies AS (
        SELECT min(digest) FROM replacements
        WHERE EXISTS (SELECT 1 {files_with} = digest)
          AND NOT EXISTS (SELECT 1 {files_with} = replacements.sha256)
        GROUP BY sha256),
    chosen AS (
        SELECT analysis, number, reason, needs_ocr, FALSE AS changed
        -- The key is one number, since NOT IN would search a list of pairs from end to end.
        FROM pages INDEXED BY flagged_pages WHERE needs_ocr AND analysis << 32 | number NOT IN (
            SELECT id << 32 | page FROM changed_pages CROSS JOIN analyses USING (sha256))
        UNION ALL SELECT analysis, number, reason, needs_ocr, TRUE
        FROM changed_pages c CROSS JOIN analyses a USING (sha256)
        CROSS JOIN pages ON analysis = a.id AND number = c.page)
    SELECT p.analysis, number, reason, needs_ocr, a.needed_password AS protected,
        r.id AS result, outcome, assessed, page_language, missing_language, doubt,
        (SELECT count(*) FROM locations l WHERE analysis = a.id AND {scope}) AS copies,
        NOT changed OR a.sha256 IN first_copies AS is_distinct,
        changed AND (NOT needs_ocr OR coalesce(outcome IN ('verified', 'low_confidence'), TRUE))
            AS has_our_text,
        CASE
            WHEN reason = 'unreadable' THEN 'damaged'
            WHEN NOT needs_ocr THEN CASE
                WHEN outcome IS NOT 'verified' OR (a.needed_password AND a.sha256 NOT IN extracted)
                    OR EXISTS (SELECT 1 FROM page_texts INDEXED BY page_texts_with_errors
                    WHERE sha256 = a.sha256 AND page = number AND error NOT NULL) THEN 'accepted'
                ELSE iif(assessed, 'verified', 'unchecked') END
            WHEN r.id IS NULL THEN iif(a.needed_password, 'waiting_protected', 'waiting')
            WHEN outcome = 'verified' THEN iif(assessed, 'verified', 'unchecked')
            WHEN doubt IN ('missing_language', 'missing_script') THEN 'missing_language'
            ELSE outcome END AS state
    FROM chosen p CROSS JOIN contents a ON a.id = p.analysis
    LEFT JOIN ocr_results r INDEXED BY ocr_results_summed ON r.id = (SELECT id {best})"""
IS_OPEN = "state NOT IN ('verified', 'accepted')"
"""Holds for a row of `ocr_pages` whose page a search still cannot answer for."""


class Backlog(Struct):
    """Pages of distinct content, by their best outcome."""

    pages: int = 0
    """The sum of the next six."""
    verified: int = 0
    low_confidence: int = 0
    empty: int = 0
    failed: int = 0
    waiting: int = 0
    accepted: int = 0
    """`replace` gave them text, which passed a scan or a review, and no verified reading is stored."""
    damaged: int = 0
    """OCR cannot mend these, so `progress` has them in no other count."""
    waiting_protected: int = 0
    """Those of the waiting pages that are in password-protected files."""
    unchecked: int = 0
    """Those that an earlier version verified. The next `ocr` run holds them to the present rules."""
    languages: dict[str, int] = field(default_factory=dict)
    """Here and below, the largest count is first."""
    missing_languages: dict[str, int] = field(default_factory=dict)
    """Pages that wait for a language's data."""
    doubts: dict[Doubt, int] = field(default_factory=dict)
    """Why pages are not verified."""


def image_pdfs(run: int | None) -> str:
    """Build a query for the PDFs that `replace` put beside images: each one's id, and its image's hash.

    Both files must be there, or be among those that one scan listed.
    """
    listed = "NOT l.missing" if run is None else f"l.seen_run = {run:d}"
    return f"""SELECT DISTINCT l.id, r.sha256 FROM replacements r
        CROSS JOIN locations l ON l.uri = r.path AND l.parent = 0
        WHERE backup IS NULL AND l.analysis AND {listed}
          AND l.sha256 IN (SELECT digest FROM replacements WHERE path = r.path)
          AND EXISTS (SELECT 1 FROM locations l
              WHERE uri = r.source AND parent = 0 AND analysis AND sha256 = r.sha256 AND {listed})"""


def counted_files(run: int | None = None) -> str:
    """Build the condition on a location `l` that it is there, or that one scan listed it.

    An image and its PDF count once, as the image.
    """
    pdfs = f"SELECT id FROM ({image_pdfs(run)})"
    if run is not None:
        return f"l.seen_run = {run:d} AND l.id NOT IN ({pdfs})"
    # Naming only the id lets a count stay within an index.
    return f"l.id NOT IN (SELECT id FROM locations WHERE missing UNION ALL {pdfs})"


def ocr_pages(run: int | None = None) -> str:
    """Build a subquery with a row for each page of each content that needs OCR or has had it.

    `copies` counts the content's files. `state` is 'verified', a key of `advice.FOR_PAGES`, or 'accepted'
    for a page that counts as a skipped one does. A page is not distinct if another content has it too.
    """
    scope = counted_files(run)
    files_with = f"FROM analyses c CROSS JOIN locations l ON analysis = c.id WHERE {scope} AND c.sha256"
    parts = {"changed_pages": CHANGED_PAGES, "best": BEST_OF_THE_PAGE}
    return f"({_OCR_PAGES.format(scope=scope, files_with=files_with, **parts)})"


def saved_ocr_pages(catalog: Catalog, run: int | None = None) -> str:
    """Put `ocr_pages` in a temporary table, so that several counts can share it. Returns its name."""
    listed = (
        "" if run is None else f"WHERE analysis IN (SELECT analysis FROM locations WHERE seen_run = {run:d})"
    )
    catalog.db.execute("DROP TABLE IF EXISTS temp.ocr_pages")
    catalog.db.execute(f"CREATE TEMP TABLE ocr_pages AS SELECT * FROM {ocr_pages(run)} {listed}")
    return "temp.ocr_pages"


def backlog(catalog: Catalog, pages: str | None = None) -> Backlog:
    """Count the pages that are flagged now. `pages` names a table that holds `ocr_pages`."""
    return _count(catalog, f"{pages or ocr_pages()} WHERE needs_ocr", with_damaged=True)


def progress(catalog: Catalog, pages: str) -> Backlog:
    """Count the pages that need OCR or have had it."""
    return _count(catalog, f"{pages} WHERE is_distinct", with_damaged=False)


def _count(catalog: Catalog, rows: str, *, with_damaged: bool) -> Backlog:
    """Count the `ocr_pages` in `rows`, an SQL table and condition, by outcome, language and doubt."""
    counts, read, missing, doubts = Counter[str](), Counter[str](), Counter[str](), Counter[Doubt]()
    for state, outcome, language, wanted, doubt, count in catalog.db.execute(
        "SELECT state, outcome, page_language, iif(needs_ocr, missing_language, NULL),"
        f" iif(needs_ocr, doubt, NULL), count(*) FROM {rows} GROUP BY 1, 2, 3, 4, 5"
    ):
        if state in ("damaged", "waiting_protected", "unchecked"):
            counts[state] += count
        if state == "damaged" and not with_damaged:
            continue
        counts["pages"] += count
        if state == "accepted" and outcome != OcrStatus.VERIFIED:
            outcome = state
        counts[outcome or "waiting"] += count
        if wanted or language:
            (missing if wanted else read)[wanted or language] += count
        if doubt:
            doubts[Doubt(doubt)] += count
    return Backlog(
        **counts,
        languages=dict(read.most_common()),
        missing_languages=dict(missing.most_common()),
        doubts=dict(doubts.most_common()),
    )
