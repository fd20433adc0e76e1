"""What OCR has still to do."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import READING_ORDER
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.catalog.ocr_results import BEST_OF_THE_PAGE, OF_THE_PAGE, OUTCOMES, RANK
from ocrtriage.language.tessdata import installed_languages, languages_of_installed_scripts
from ocrtriage.model.ocr import Doubt, OcrConfig, OcrStatus, PageState
from ocrtriage.model.results import Reason

_MARKED = "EXISTS (SELECT 1 FROM labels WHERE sha256 = a.sha256 AND page = p.number AND answer = 'complex')"
# The one place that says which pages are OCR's business. Overrides are already in `pages`.
_FLAGGED = f"""
    FROM contents a CROSS JOIN pages p ON p.analysis = a.id
    WHERE (a.ocr_page_count OR EXISTS (SELECT 1 FROM labels WHERE sha256 = a.sha256 AND answer = 'complex'))
      AND (p.needs_ocr OR {_MARKED})
"""
_BEST = f"SELECT min({RANK}) {OF_THE_PAGE}"
# The same settings would now read the page differently.
_SUPERSEDED = """CASE doubt
    WHEN 'outdated' THEN 1
    WHEN 'missing_language' THEN language = 'auto' AND missing_language IN (SELECT value FROM json_each(:own))
    WHEN 'missing_script' THEN language = 'auto' AND missing_language IN (SELECT value FROM json_each(:akin))
    ELSE 0 END"""
_WITH_THE_CONFIG = f"engine = :engine AND language = :language AND dpi = :dpi AND NOT {_SUPERSEDED}"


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
    unchecked: int = 0
    """Those that an earlier version verified. The next `ocr` run holds them to the present rules."""
    languages: dict[str, int] = field(default_factory=dict)
    """Here and below, the largest count is first."""
    missing_languages: dict[str, int] = field(default_factory=dict)
    """Pages that wait for a language's data."""
    doubts: dict[Doubt, int] = field(default_factory=dict)
    """Why pages are not verified."""


def flagged_contents(
    catalog: Catalog, config: OcrConfig, only: Collection[str] | None = None
) -> Iterator[FlaggedContent]:
    """Yield each distinct content with pages that need OCR, done or not, the latest arrivals first.

    Exhaust it before writing.
    """
    chosen = "" if only is None else "AND a.sha256 IN (SELECT value FROM json_each(:only))"
    arrival = "SELECT max(change_run) FROM locations WHERE analysis = a.id"
    rows = catalog.db.execute(
        f"""SELECT a.sha256, a.needed_password, a.media_type LIKE 'image/%',
                   p.number, p.reason, {_MARKED}, (SELECT doubt {BEST_OF_THE_PAGE}),
                   ({_BEST}), ({_BEST} AND {_WITH_THE_CONFIG}), ({_BEST} AND tier = 'cloud')
            {_FLAGGED} {chosen} ORDER BY ({arrival}) DESC, {READING_ORDER.format("a.id")}, p.number""",
        _parameters(config) | {"only": json.dumps(list(only or ()))},
    )
    for (sha256, protected, is_image), pages in groupby(rows, lambda row: row[:3]):
        states = [
            PageState(number, Reason(reason), bool(marked), *_outcomes(*ranks), doubt and Doubt(doubt))
            for _, _, _, number, reason, marked, doubt, *ranks in pages
        ]
        yield FlaggedContent(sha256, bool(protected), states, bool(is_image))


def contents_within(catalog: Catalog, places: Iterable[tuple[bytes, bytes]]) -> set[str]:
    """The hashes of the files and members in these places, each given as a URI and its prefix."""
    query = f"SELECT sha256 FROM locations WHERE {WITHIN} AND analysis NOT NULL"
    return {sha256 for place in places for (sha256,) in catalog.db.execute(query, bounds(*place))}


def pages_settled_for(catalog: Catalog, sha256: str, config: OcrConfig) -> set[int]:
    """The pages that need no new reading: any engine has verified them, or `config` has read them already."""
    rows = catalog.db.execute(
        "SELECT page FROM ocr_results WHERE sha256 = :sha256"
        f" AND (outcome = 'verified' OR outcome != 'failed' AND {_WITH_THE_CONFIG})",
        _parameters(config) | {"sha256": sha256},
    )
    return {page for (page,) in rows}


def _parameters(config: OcrConfig) -> dict[str, object]:
    read, akin = installed_languages(), languages_of_installed_scripts()
    return asdict(config) | {"own": json.dumps(read), "akin": json.dumps(akin)}


def _outcomes(*ranks: int | None) -> tuple[OcrStatus | None, OcrStatus | None, OcrStatus | None]:
    best, with_the_config, in_the_cloud = (None if rank is None else OUTCOMES[rank] for rank in ranks)
    return best, with_the_config, in_the_cloud


def backlog(catalog: Catalog) -> Backlog:
    """Count the pages that need OCR by their best outcome so far, their language and their doubt."""
    counts, read, missing, doubts = Counter[str](), Counter[str](), Counter[str](), Counter[Doubt]()
    rows = catalog.db.execute(
        "SELECT protected, outcome, assessed, page_language, missing_language, doubt, count(*)"
        f" FROM (SELECT a.needed_password protected, (SELECT id {BEST_OF_THE_PAGE}) id {_FLAGGED})"
        " LEFT JOIN ocr_results INDEXED BY ocr_results_summed USING (id) GROUP BY 1, 2, 3, 4, 5, 6"
    )
    for protected, outcome, assessed, language, wanted, doubt, count in rows:
        counts["pages"] += count
        counts[outcome or "waiting"] += count
        counts["waiting_protected"] += count if protected and not outcome else 0
        counts["unchecked"] += count if outcome == OcrStatus.VERIFIED and not assessed else 0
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


def count_pages(catalog: Catalog) -> int:
    """Count all pages, each distinct content once."""
    return catalog.count("SELECT total(page_count) FROM contents")
