"""What OCR has still to do."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_FIRST, OUTCOMES, RANK
from ocrtriage.language.tessdata import installed_languages, languages_of_installed_scripts
from ocrtriage.model.ocr import Doubt, OcrConfig, PageState
from ocrtriage.model.results import Reason

_MARKED = "EXISTS (SELECT 1 FROM labels WHERE sha256 = a.sha256 AND page = p.number AND answer = 'complex')"
# The one place that says which pages are OCR's business. Overrides are already in `pages`.
_FLAGGED = f"""
    FROM contents a CROSS JOIN pages p ON p.analysis = a.id
    WHERE (a.ocr_page_count OR a.sha256 IN (SELECT sha256 FROM labels WHERE answer = 'complex'))
      AND (p.needs_ocr OR {_MARKED})
"""
_OF_THE_PAGE = "FROM ocr_results WHERE sha256 = a.sha256 AND page = p.number"
_BEST = f"SELECT min({RANK}) {_OF_THE_PAGE}"
_BEST_ID = f"SELECT id {_OF_THE_PAGE} ORDER BY {BEST_FIRST} LIMIT 1"
# The same settings would now read the page differently.
_SUPERSEDED = """CASE doubt
    WHEN 'outdated' THEN 1
    WHEN 'missing_language' THEN language = 'auto' AND missing_language IN (SELECT value FROM json_each(?))
    WHEN 'missing_script' THEN language = 'auto' AND missing_language IN (SELECT value FROM json_each(?))
    ELSE 0 END"""


class FlaggedContent(NamedTuple):
    sha256: str
    protected: bool
    """It opens only with a password."""
    pages: list[PageState]
    is_image: bool


class Backlog(Struct):
    """Flagged pages of distinct content, by their best outcome."""

    pages: int = 0
    verified: int = 0
    low_confidence: int = 0
    empty: int = 0
    failed: int = 0
    waiting: int = 0
    waiting_protected: int = 0
    """Those of the waiting pages that are in password-protected files."""


class Languages(Struct):
    """Flagged pages of distinct content, by what their best readings say. The largest count is first."""

    read: dict[str, int]
    missing: dict[str, int]
    """Pages that wait for a language's data."""
    doubts: dict[Doubt, int]


def flagged_contents(catalog: Catalog, config: OcrConfig) -> Iterator[FlaggedContent]:
    """Each distinct content with pages that need OCR, done or not. Finish with it before writing."""
    readable = installed_languages(), languages_of_installed_scripts()
    rows = catalog.db.execute(
        f"""SELECT a.sha256, a.needed_password, a.media_type LIKE 'image/%',
                   p.number, p.reason, {_MARKED}, ({_BEST}),
                   ({_BEST} AND engine = ? AND language = ? AND dpi = ? AND NOT {_SUPERSEDED}),
                   ({_BEST} AND tier = 'cloud')
            {_FLAGGED} ORDER BY a.id, p.number""",
        (config.engine, config.language, config.dpi, *map(json.dumps, readable)),
    )
    for (sha256, protected, is_image), pages in groupby(rows, lambda row: row[:3]):
        states = [
            PageState(number, Reason(reason), bool(marked), *(r if r is None else OUTCOMES[r] for r in ranks))
            for _, _, _, number, reason, marked, *ranks in pages
        ]
        yield FlaggedContent(sha256, bool(protected), states, bool(is_image))


def backlog(catalog: Catalog) -> Backlog:
    counts: Counter[str] = Counter()
    query = f"SELECT ({_BEST}), a.needed_password, count(*) {_FLAGGED} GROUP BY 1, 2"
    for rank, protected, count in catalog.db.execute(query):
        counts["pages"] += count
        counts["waiting" if rank is None else OUTCOMES[rank].value] += count
        counts["waiting_protected"] += count if protected and rank is None else 0
    return Backlog(**counts)


def languages(catalog: Catalog) -> Languages:
    read, missing, doubts = Counter[str](), Counter[str](), Counter[Doubt]()
    for language, wanted, doubt, count in catalog.db.execute(
        "SELECT page_language, missing_language, doubt, count(*) FROM ocr_results"
        f" WHERE id IN (SELECT ({_BEST_ID}) {_FLAGGED}) GROUP BY 1, 2, 3"
    ):
        if wanted or language:
            (missing if wanted else read)[wanted or language] += count
        if doubt:
            doubts[Doubt(doubt)] += count
    return Languages(dict(read.most_common()), dict(missing.most_common()), dict(doubts.most_common()))


def count_pages(catalog: Catalog) -> int:
    """Of distinct content."""
    return int(catalog.db.execute("SELECT total(page_count) FROM contents").fetchone()[0])
