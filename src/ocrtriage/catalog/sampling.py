"""The contents and pages that `review` and `audit` draw from. Orders are by hash, so that a seed repeats."""

from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.results import Verdict

# A mail's or a document's one page is only text.
_HAS_PAGES = "page_count AND (media_type = 'application/pdf' OR media_type LIKE 'image/%')"


class Candidate(NamedTuple):
    sha256: str
    verdict: Verdict
    confidence: float
    skipped_pages: int
    answered_pages: int
    protected: bool


def candidates(catalog: Catalog) -> list[Candidate]:
    """Every distinct content that has pages to look at."""
    rows = catalog.db.execute(
        "SELECT sha256, verdict, confidence, page_count - ocr_page_count,"
        " (SELECT count(*) FROM labels WHERE sha256 = a.sha256), needed_password"
        f" FROM contents a WHERE {_HAS_PAGES} ORDER BY sha256"
    )
    return [Candidate(sha256, Verdict(verdict), *rest) for sha256, verdict, *rest in rows]


def has_skipped_pages(catalog: Catalog, *, protected: bool) -> bool:
    """Whether any file that does, or does not, need a password has a page that an audit could draw."""
    query = (
        f"SELECT 1 FROM contents WHERE needed_password = ? AND {_HAS_PAGES} AND page_count > ocr_page_count"
    )
    return catalog.has_row(query, (protected,))


def skipped_pages(catalog: Catalog, sha256: str) -> list[int]:
    """The numbers of a content's pages that need no OCR."""
    rows = catalog.db.execute(
        "SELECT number FROM analyses a JOIN pages ON analysis = a.id WHERE sha256 = ? AND NOT needs_ocr"
        " ORDER BY number",
        (sha256,),
    )
    return [number for (number,) in rows]


def unanswered_pages(catalog: Catalog, sha256: str) -> dict[int, tuple[float, int]]:
    """Map each page with no review answer to the detector's confidence, and how early a layer decided."""
    rows = catalog.db.execute(
        "SELECT number, p.confidence, layer FROM analyses a JOIN pages p ON analysis = a.id WHERE sha256 = ?"
        " AND NOT EXISTS (SELECT 1 FROM labels WHERE sha256 = a.sha256 AND page = number) ORDER BY number",
        (sha256,),
    )
    return {number: (confidence, -layer) for number, confidence, layer in rows}


def page_count(catalog: Catalog, sha256: str) -> int:
    return catalog.count("SELECT page_count FROM analyses WHERE sha256 = ?", (sha256,))
