"""Recognised text, and the record of pages that left the machine."""

import time
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.revisions import mark_changed
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import Doubt, OcrConfig, OcrLine, OcrResult, OcrStatus, Tier
from ocrtriage.model.results import Reason

OUTCOMES = tuple(OcrStatus)
RANK = f"CASE outcome {' '.join(f'WHEN {o.value!r} THEN {rank}' for rank, o in enumerate(OUTCOMES))} END"
# Engines' confidences don't compare, and a page was last sent away because that was expected to do better.
# Confidence does not show a wrong language.
BEST_FIRST = f"""{RANK}, CASE tier WHEN 'cloud' THEN id ELSE 0 END DESC, doubt IS 'outdated',
    coalesce(doubt IN ('missing_language', 'missing_script', 'other_language'), 0),
    confidence DESC, id DESC"""
OF_THE_PAGE = "FROM ocr_results WHERE sha256 = a.sha256 AND page = p.number"
BEST_OF_THE_PAGE = f"{OF_THE_PAGE} ORDER BY {BEST_FIRST} LIMIT 1"
_RECENT_PAGES = 500
LAST_PAGE = 1 << 62
# Fields of an `OcrResult`, and their columns. Any other but `lines` goes in `details`.
_COLUMNS = {
    name: name for name in ("page", "engine", "outcome", "confidence", "error", "missing_language", "doubt")
}
_COLUMNS["language"] = "page_language"
_decode_lines = msgspec.json.Decoder(tuple[OcrLine, ...]).decode


class Upload(NamedTuple):
    """The record of one page that was sent to a remote engine."""

    sha256: str
    page: int
    location: Location
    destination: str
    sent_at: float


def store_ocr_result(
    catalog: Catalog, sha256: str, ocr_result: OcrResult, config: OcrConfig, tier: Tier, seconds: float
) -> None:
    """Store a page's reading, in place of one made with the same settings. Call it in a transaction.

    A vision model's result takes in the words of the page's best one so far, which may lose `verified`.
    """
    page = ocr_result.page
    if config.vlm_model and (best := best_result_ids(catalog, sha256, page, page)):
        from ocrtriage.ocr.earlier_words import with_earlier_words

        ocr_result = with_earlier_words(ocr_result, load_ocr_result(catalog, best[page]))
        if ocr_result.doubt is Doubt.UNCHECKED_WORDS:  # a reviewer sent a verified page, with good reason
            withdraw_verified(catalog, sha256, [page], Doubt.UNREAD_WRITING)
    values = _columns(ocr_result) | {
        "sha256": sha256,
        "engine": config.engine,
        "language": config.language,
        "dpi": config.dpi,
        "tier": tier.value,
        "seconds": seconds,
        "recognised_at": time.time(),
        "assessed": True,
    }
    columns, places = ", ".join(values), ", ".join("?" * len(values))
    catalog.db.execute(f"REPLACE INTO ocr_results ({columns}) VALUES ({places})", tuple(values.values()))
    mark_changed(catalog, sha256)


def store_words(catalog: Catalog, result: int, ocr_result: OcrResult) -> None:
    """Replace the lines and details of a stored result, but not its outcome. Call it in a transaction."""
    query = "UPDATE ocr_results SET lines = :lines, details = :details WHERE id = :id RETURNING sha256"
    [(sha256,)] = catalog.db.execute(query, _columns(ocr_result) | {"id": result})
    mark_changed(catalog, sha256)


def _columns(ocr_result: OcrResult) -> dict[str, object]:
    """Map an OCR result to the values of its columns in `ocr_results`."""
    details = asdict(ocr_result)
    return {column: details.pop(field) for field, column in _COLUMNS.items()} | {
        "text": ocr_result.text,
        "lines": zlib.compress(msgspec.json.encode(details.pop("lines"))),
        "details": msgspec.json.encode(details).decode(),
    }


def best_result_ids(catalog: Catalog, sha256: str, first: int = 1, last: int = LAST_PAGE) -> dict[int, int]:
    """Map each page from `first` to `last` that OCR has read to the id of its best result."""
    query = (
        f"SELECT page, id FROM ocr_results WHERE sha256 = ? AND page BETWEEN ? AND ? "
        f"ORDER BY page, {BEST_FIRST}"
    )
    best: dict[int, int] = {}
    for page, result in catalog.db.execute(query, (sha256, first, last)):
        best.setdefault(page, result)
    return best


def outcomes_by(catalog: Catalog, sha256: str, engine: str) -> dict[int, OcrStatus]:
    """Map each page that this engine has tried to the best outcome that it got."""
    query = f"SELECT page, min({RANK}) FROM ocr_results WHERE sha256 = ? AND engine = ? GROUP BY page"
    return {page: OUTCOMES[rank] for page, rank in catalog.db.execute(query, (sha256, engine))}


def load_ocr_result(catalog: Catalog, result: int) -> OcrResult:
    query = f"SELECT lines, details, {', '.join(_COLUMNS.values())} FROM ocr_results WHERE id = ?"
    lines, details, *values = catalog.db.execute(query, (result,)).fetchone()
    fields = msgspec.json.decode(details) | dict(zip(_COLUMNS, values, strict=True))
    ocr_result = msgspec.convert(fields, OcrResult, str_keys=True)
    return replace(ocr_result, lines=_decode_lines(zlib.decompress(lines)))


def unassessed_results(catalog: Catalog, sha256: str | None) -> list[tuple[int, str, Reason | None]]:
    """List the results that no `ocr` has held to the present rules, of one content or of all.

    Each comes as its id, its `language` setting, and why its page needs OCR.
    """
    rows = catalog.db.execute(
        "SELECT r.id, r.language, p.reason FROM ocr_results r LEFT JOIN analyses a USING (sha256)"
        " LEFT JOIN pages p ON p.analysis = a.id AND p.number = r.page"
        f" WHERE NOT assessed {'AND sha256 = :sha256' if sha256 else ''}",
        {"sha256": sha256},
    )
    return [(result, language, reason and Reason(reason)) for result, language, reason in rows]


def store_assessment(catalog: Catalog, result: int, ocr_result: OcrResult) -> None:
    """Store a result's new outcome, language and doubt, but not its words. Call it in a transaction."""
    [(sha256,)] = catalog.db.execute("SELECT sha256 FROM ocr_results WHERE id = ?", (result,))
    mark_changed(catalog, sha256)
    catalog.db.execute(
        "UPDATE ocr_results SET outcome = ?, page_language = ?, doubt = ?, assessed = 1 WHERE id = ?",
        (ocr_result.outcome, ocr_result.language, ocr_result.doubt, result),
    )


def withdraw_verified(catalog: Catalog, sha256: str, pages: Iterable[int], doubt: Doubt) -> None:
    """Downgrade these pages' verified results to low confidence. Call it in a transaction."""
    catalog.db.executemany(
        "UPDATE ocr_results SET outcome = 'low_confidence', doubt = ?"
        " WHERE sha256 = ? AND page = ? AND outcome = 'verified'",
        ((doubt, sha256, page) for page in pages),
    )
    mark_changed(catalog, sha256)


def seconds_a_page(catalog: Catalog, engine: str) -> float | None:
    """The engine's mean time for a page, over its most recent results in this catalog."""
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


def has_protected_results(catalog: Catalog) -> bool:
    """Whether OCR text of any password-protected file is stored."""
    return catalog.has_row(
        "SELECT 1 FROM contents a WHERE needed_password"
        " AND EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = a.sha256)"
    )
