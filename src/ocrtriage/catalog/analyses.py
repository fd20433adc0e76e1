"""What was found in each distinct content.

Overrides are applied here, as rows are written. So `pages.reason`, `pages.needs_ocr`, the tallies
and the views `files` and `contents` always give the verdict in force, and no reader applies them.
"""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.erasure import erase_extracted, erase_pages
from ocrtriage.catalog.members import roll_up_around
from ocrtriage.catalog.revisions import mark_changed, queue_for_indexing
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import PageResult, Problem, Reason, Result, Verdict
from ocrtriage.model.verdicts import verdict_for, while_members_wait

# A migration puts one of these before the fingerprint of a content that is now read differently.
OUTDATED, OUTDATED_AND_LOCKED = "outdated:", "outdated:locked:"
_encode = msgspec.json.Encoder().encode
decode_evidence = msgspec.json.Decoder(Evidence).decode
# Looked up once, since the coordinator's time for each page is what limits a large run.
_STORED = {reason: (reason.value, int(reason.needs_ocr)) for reason in Reason}
_AWAITED = """
    FROM analyses a CROSS JOIN pages p ON p.analysis = a.id,
        json_each(CAST(p.evidence AS TEXT), '$.missing_languages') language
    WHERE a.pages_awaiting_probe
"""


class Stamp(NamedTuple):
    """The row that says when and how a content was classified, without its pages."""

    id: int
    size: int
    fingerprint: str
    run: int
    judged_at: float
    verdict: str
    error_code: str | None
    media_type: str | None


def stamp_of(catalog: Catalog, sha256: str) -> Stamp | None:
    """Look up when and how a content was classified. None if it never was."""
    query = f"SELECT {', '.join(Stamp._fields)} FROM analyses WHERE sha256 = ?"
    row = catalog.db.execute(query, (sha256,)).fetchone()
    return Stamp(*row) if row else None


def media_type_of(catalog: Catalog, sha256: str) -> str | None:
    stamp = stamp_of(catalog, sha256)
    return stamp.media_type if stamp else None


def stamps_of_size(catalog: Catalog, size: int, limit: int) -> dict[str, Stamp]:
    """The most recently classified contents of this size in bytes, by hash."""
    rows = catalog.db.execute(
        f"SELECT sha256, {', '.join(Stamp._fields)} FROM analyses WHERE size = ? ORDER BY id DESC LIMIT ?",
        (size, limit),
    )
    return {row[0]: Stamp(*row[1:]) for row in rows}


def store_result(catalog: Catalog, result: Result, fingerprint: str, run: int) -> int:
    """Save the detector's result in place of any earlier one, within a transaction. Returns its id."""
    in_force = with_overrides(catalog, result)
    flagged, error = in_force.pages_needing_ocr, result.error
    values = {
        "sha256": result.sha256,
        "size": result.size,
        "fingerprint": fingerprint,
        "run": run,
        "judged_at": time.time(),
        "verdict": in_force.verdict.value,
        "unsettled_verdict": while_members_wait(in_force.verdict).value,
        "page_count": result.page_count,
        "ocr_page_count": len(flagged),
        "confidence": result.confidence,
        "damaged": result.damaged,
        "well_formed": result.well_formed,
        "needed_password": result.needed_password,
        "pages_awaiting_probe": result.pages_awaiting_probe,
        "error_code": error and error.code,
        "error_message": error and error.message,
        "media_type": result.media_type,
        "pages_needing_ocr": _encode(flagged).decode(),
    }
    columns, places = ", ".join(values), ", ".join("?" * len(values))
    if earlier := stamp_of(catalog, str(result.sha256)):
        analysis = earlier.id
        is_read_anew = earlier.fingerprint.startswith(OUTDATED) and fingerprint != earlier.fingerprint
        if is_read_anew and result.media_type != "application/pdf":
            erase_extracted(catalog, str(result.sha256))
        _erase_text_read_without_fields(catalog, analysis, result)
        _outdate_native_text(catalog, analysis, in_force)
        _note_changed_pages(catalog, analysis, in_force)
        if catalog.has_row("SELECT 1 FROM ocr_results WHERE sha256 = ?", (result.sha256,)):
            queue_for_indexing(catalog, str(result.sha256))  # the evidence decides how OCR text is merged
        catalog.db.execute(
            f"UPDATE analyses SET ({columns}) = ({places}) WHERE id = ?", (*values.values(), analysis)
        )
        catalog.db.execute("DELETE FROM pages WHERE analysis = ?", (analysis,))
        catalog.db.execute("DELETE FROM tallies WHERE analysis = ?", (analysis,))
    else:
        inserted = catalog.db.execute(
            f"INSERT INTO analyses ({columns}) VALUES ({places})", tuple(values.values())
        )
        analysis = inserted.lastrowid or 0
    catalog.db.executemany(
        "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                analysis,
                page.number,
                *_STORED[final.reason],
                _STORED[page.reason][0],
                page.confidence,
                page.layer,
                _encode(page.evidence).decode(),
            )
            for page, final in zip(result.pages, in_force.pages, strict=True)
        ),
    )
    _store_tallies(catalog, analysis, in_force.pages)
    if earlier and earlier.verdict != in_force.verdict:
        roll_up_around(catalog, analysis)
    return analysis


def load_result(catalog: Catalog, sha256: str, *, as_detected: bool = False) -> Result | None:
    """Load a content's classification with its evidence, but not its members.

    `as_detected` leaves overrides out.
    """
    row = catalog.db.execute(
        "SELECT id, size, verdict, page_count, damaged, needed_password, pages_awaiting_probe,"
        " error_code, error_message, media_type, well_formed FROM analyses WHERE sha256 = ?",
        (sha256,),
    ).fetchone()
    if row is None:
        return None
    analysis, size, verdict, page_count, damaged, needed_password, awaiting, *rest = row
    code, message, media_type, well_formed = rest
    pages = tuple(
        PageResult(number, Reason(reason), confidence, layer, decode_evidence(evidence))
        for number, reason, confidence, layer, evidence in catalog.db.execute(
            f"SELECT number, {'detected_reason' if as_detected else 'reason'}, confidence, layer, evidence"
            " FROM pages WHERE analysis = ? ORDER BY number",
            (analysis,),
        )
    )
    return Result(
        verdict=verdict_for((page.reason for page in pages), damaged=damaged)
        if as_detected and pages
        else Verdict(verdict),
        sha256=sha256,
        size=size,
        page_count=page_count,
        pages=pages,
        damaged=bool(damaged),
        needed_password=bool(needed_password),
        pages_awaiting_probe=awaiting,
        error=Problem(code, message) if code else None,
        media_type=media_type,
        well_formed=bool(well_formed),
    )


def override_page(catalog: Catalog, sha256: str, page: int, reason: Reason | None) -> None:
    """Override the detector's reason for a page, now and after every later scan. None takes that back."""
    db = catalog.db
    with catalog.transaction():
        if reason is None:
            db.execute("DELETE FROM overrides WHERE sha256 = ? AND page = ?", (sha256, page))
        else:
            db.execute("REPLACE INTO overrides VALUES (?, ?, ?)", (sha256, page, reason.value))
        stamp, detected = stamp_of(catalog, sha256), load_result(catalog, sha256, as_detected=True)
        if stamp and detected:
            store_result(catalog, detected, stamp.fingerprint, stamp.run)
            db.execute("UPDATE analyses SET judged_at = ? WHERE id = ?", (stamp.judged_at, stamp.id))


def with_overrides(catalog: Catalog, result: Result) -> Result:
    """Return the result with reviewers' and audits' overrides applied, and its verdict worked out again."""
    rows = catalog.db.execute("SELECT page, reason FROM overrides WHERE sha256 = ?", (result.sha256,))
    reasons = {page: Reason(reason) for page, reason in rows}
    if not reasons or not result.pages:
        return result
    pages = tuple(replace(page, reason=reasons.get(page.number, page.reason)) for page in result.pages)
    verdict = verdict_for((page.reason for page in pages), damaged=result.damaged)
    return replace(result, pages=pages, verdict=verdict)


def _erase_text_read_without_fields(catalog: Catalog, analysis: int, result: Result) -> None:
    """Erase the stored text of pages that turn out to have form fields.

    Where the earlier evidence has no form fields, the page was drawn without them. They may hide words.
    """
    if with_fields := {page.number for page in result.pages if page.evidence.form_fields}:
        query = (
            "SELECT number FROM pages WHERE analysis = ? AND json_extract(evidence, '$.form_fields') IS NULL"
        )
        if pages := with_fields.intersection(number for (number,) in catalog.db.execute(query, (analysis,))):
            erase_pages(catalog, str(result.sha256), pages)


def _outdate_native_text(catalog: Catalog, analysis: int, result: Result) -> None:
    """Queue pages for text extraction if they are new or no longer need OCR.

    A page that needed OCR was extracted without its annotations.
    """
    db = catalog.db
    before = dict(db.execute("SELECT number, needs_ocr FROM pages WHERE analysis = ?", (analysis,)))
    cleared = [(result.sha256, p.number) for p in result.pages if before.get(p.number) and not p.needs_ocr]
    db.executemany("UPDATE page_texts SET own = NULL, error = NULL WHERE sha256 = ? AND page = ?", cleared)
    if cleared or len(result.pages) > len(before):
        # With no page left to extract, nothing would mark the content as done again.
        db.execute(
            "DELETE FROM extracted WHERE sha256 = ?1"
            " AND (SELECT count(own) FROM page_texts WHERE sha256 = ?1 AND page <= ?2) < ?2",
            (result.sha256, len(result.pages)),
        )


def _note_changed_pages(catalog: Catalog, analysis: int, result: Result) -> None:
    """Mark the content as changed if any page's reason, confidence or layer differs from the stored one."""
    query = "SELECT reason, confidence, layer FROM pages WHERE analysis = ? ORDER BY number"
    now = [(page.reason, page.confidence, page.layer) for page in result.pages]
    if catalog.db.execute(query, (analysis,)).fetchall() != now:
        mark_changed(catalog, str(result.sha256))


def _store_tallies(catalog: Catalog, analysis: int, pages: Sequence[PageResult]) -> None:
    """Store how many of the content's pages have each reason and deciding layer."""
    tallies = Counter([(page.reason, page.layer) for page in pages])
    rows = ((analysis, reason.value, layer, count) for (reason, layer), count in tallies.items())
    catalog.db.executemany("INSERT INTO tallies VALUES (?, ?, ?, ?)", rows)


def awaited_languages(catalog: Catalog) -> list[str]:
    """The languages whose data is missing, so that some pages stayed uncertain."""
    return [name for (name,) in catalog.db.execute(f"SELECT DISTINCT language.value {_AWAITED} ORDER BY 1")]


def expire_awaiting(catalog: Catalog, installed: Collection[str]) -> None:
    """Have the next scan classify again the contents that waited for one of the `installed` languages."""
    with catalog.transaction():
        catalog.db.executemany(
            f"UPDATE analyses SET fingerprint = '' WHERE id IN (SELECT a.id {_AWAITED} AND value = ?)",
            ((name,) for name in awaited_languages(catalog) if name in installed),
        )
