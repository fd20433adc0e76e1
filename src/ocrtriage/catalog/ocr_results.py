"""Recognised text, and the record of pages that left the machine."""

import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import Line, OcrConfig, OcrResult, OcrStatus, Reading, Tier

OUTCOMES = tuple(OcrStatus)
RANK = f"CASE outcome {' '.join(f'WHEN {o.value!r} THEN {rank}' for rank, o in enumerate(OUTCOMES))} END"
# Engines' confidences don't compare, and a page went to the cloud because that was expected to do better.
_BEST_FIRST = f"page, {RANK}, tier = 'cloud' DESC, confidence DESC, id DESC"
_RECENT_PAGES = 500
LAST_PAGE = 1 << 62
_decode_lines = msgspec.json.Decoder(tuple[Line, ...]).decode


class Upload(NamedTuple):
    sha256: str
    page: int
    location: Location
    destination: str
    sent_at: float


def store_ocr_result(
    catalog: Catalog, sha256: str, ocr_result: OcrResult, config: OcrConfig, tier: Tier, seconds: float
) -> None:
    """Within a transaction."""
    catalog.db.execute(
        "REPLACE INTO ocr_results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(sha256, ocr_result.page, config.engine, config.language, config.dpi, tier.value),
            *(ocr_result.outcome.value, ocr_result.confidence, ocr_result.error, seconds, time.time()),
            *(ocr_result.text, zlib.compress(msgspec.json.encode(ocr_result.lines))),
        ),
    )
    catalog.db.execute("INSERT OR IGNORE INTO unindexed VALUES (?)", (sha256,))


def best_result_ids(catalog: Catalog, sha256: str, first: int = 1, last: int = LAST_PAGE) -> dict[int, int]:
    """For each of these pages that was read, its best result."""
    query = (
        f"SELECT page, id FROM ocr_results WHERE sha256 = ? AND page BETWEEN ? AND ? ORDER BY {_BEST_FIRST}"
    )
    best: dict[int, int] = {}
    for page, result in catalog.db.execute(query, (sha256, first, last)):
        best.setdefault(page, result)
    return best


def pages_settled_for(catalog: Catalog, sha256: str, config: OcrConfig) -> set[int]:
    """Those that any engine has verified, or that this one has read as it is set up."""
    rows = catalog.db.execute(
        "SELECT page FROM ocr_results WHERE sha256 = ? AND (outcome = 'verified'"
        " OR outcome != 'failed' AND engine = ? AND language = ? AND dpi = ?)",
        (sha256, config.engine, config.language, config.dpi),
    )
    return {page for (page,) in rows}


def load_ocr_result(catalog: Catalog, result: int) -> OcrResult:
    query = "SELECT page, engine, outcome, confidence, error, lines FROM ocr_results WHERE id = ?"
    page, engine, outcome, confidence, error, lines = catalog.db.execute(query, (result,)).fetchone()
    return OcrResult(
        page=page,
        engine=engine,
        outcome=OcrStatus(outcome),
        confidence=confidence,
        error=error,
        lines=_decode_lines(zlib.decompress(lines)),
    )


def load_reading(catalog: Catalog, result: int) -> Reading:
    (language,) = catalog.db.execute("SELECT language FROM ocr_results WHERE id = ?", (result,)).fetchone()
    return Reading(load_ocr_result(catalog, result), language=language)


def seconds_a_page(catalog: Catalog, engine: str) -> float | None:
    """The engine's recent pace on this archive."""
    query = (
        "SELECT avg(seconds) FROM (SELECT seconds FROM ocr_results WHERE engine = ? AND outcome != 'failed'"
        " ORDER BY id DESC LIMIT ?)"
    )
    seconds: float | None = catalog.db.execute(query, (engine, _RECENT_PAGES)).fetchone()[0]
    return seconds


def record_upload(catalog: Catalog, sha256: str, page: int, location: Location, destination: str) -> None:
    row = (sha256, page, bytes(location), destination, time.time())
    with catalog.transaction():
        catalog.db.execute("INSERT INTO uploads VALUES (NULL, ?, ?, ?, ?, ?)", row)


def iter_uploads(catalog: Catalog) -> Iterator[Upload]:
    rows = catalog.db.execute("SELECT sha256, page, uri, destination, sent_at FROM uploads ORDER BY id")
    return (Upload(sha256, page, Location(uri), where, when) for sha256, page, uri, where, when in rows)
