"""Reviewers' answers, and the overrides that follow from them and from audits."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.replacements import STANDS
from ocrtriage.catalog.revisions import mark_changed
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.labels import Answer, Label, reason_for
from ocrtriage.model.results import PageResult, Reason

# An answer that a copy could not take over stays in force for the original that the copy stands in for.
_ANSWERED = f"""
    FROM labels l CROSS JOIN analyses a USING (sha256) JOIN pages p ON p.analysis = a.id AND number = l.page
    WHERE EXISTS (SELECT 1 FROM locations WHERE analysis = a.id) OR (l.sha256, l.page) IN (
        SELECT r.sha256, value FROM replacements r, json_each(changed_pages) WHERE {STANDS}
        AND NOT EXISTS (SELECT 1 FROM labels WHERE sha256 = r.digest AND page = value))
"""
_decode_evidence = msgspec.json.Decoder(Evidence).decode


class PageKey(NamedTuple):
    sha256: str
    page: int


class AnsweredPage(NamedTuple):
    key: PageKey
    answer: Answer
    detected: Reason
    evidence: Evidence
    fingerprint: str


def label_of(catalog: Catalog, key: PageKey) -> Label | None:
    query = "SELECT answer, answered_at FROM labels WHERE sha256 = ? AND page = ?"
    row = catalog.db.execute(query, key).fetchone()
    return Label(Answer(row[0]), row[1]) if row else None


def pages_with(catalog: Catalog, page: int, label: Label) -> list[PageKey]:
    """The pages that have this very answer: where it was given, and in any content that took it over."""
    query = "SELECT sha256, page FROM labels WHERE page = ? AND answer = ? AND answered_at = ?"
    return [PageKey(*row) for row in catalog.db.execute(query, (page, label.answer.value, label.answered_at))]


def answers_of(catalog: Catalog, sha256: str) -> dict[int, Answer]:
    rows = catalog.db.execute("SELECT page, answer FROM labels WHERE sha256 = ?", (sha256,))
    return {page: Answer(answer) for page, answer in rows}


def store_label(catalog: Catalog, key: PageKey, label: Label | None) -> None:
    """Store a reviewer's answer, or with None delete it, and update the page's override."""
    with catalog.transaction():
        if label is None:
            catalog.db.execute("DELETE FROM labels WHERE sha256 = ? AND page = ?", key)
        else:
            row = (*key, label.answer.value, label.answered_at)
            catalog.db.execute("REPLACE INTO labels VALUES (?, ?, ?, ?)", row)
        settle_override(catalog, key)
        mark_changed(catalog, key.sha256)


def settle_override(catalog: Catalog, key: PageKey) -> None:
    """Set or clear a page's override: a reviewer has the last word, then an audit, then the detector.

    An answer that agrees with the detector is pinned too, since other thresholds may make it disagree.
    """
    reason = None
    missed = "SELECT 1 FROM audit_pages WHERE sha256 = ? AND page = ? AND finding = 'miss'"
    if label := label_of(catalog, key):
        page = detected_page(catalog, key) or PageResult(key.page, Reason.TEXT)
        reason = reason_for(label.answer, page.reason, page.evidence)
    elif catalog.db.execute(missed, key).fetchone():
        reason = Reason.UNCERTAIN
    override_page(catalog, *key, reason)


def detected_page(catalog: Catalog, key: PageKey) -> PageResult | None:
    """Load a page as the detector classified it, without overrides. None if no file has it any more."""
    row = catalog.db.execute(
        "SELECT detected_reason, p.confidence, layer, evidence FROM contents a"
        " JOIN pages p ON analysis = a.id WHERE sha256 = ? AND number = ?",
        key,
    ).fetchone()
    return PageResult(key.page, Reason(row[0]), row[1], row[2], _decode_evidence(row[3])) if row else None


def count_answers(catalog: Catalog) -> int:
    return int(catalog.db.execute(f"SELECT count(*) {_ANSWERED}").fetchone()[0])


def answered_pages(catalog: Catalog) -> Iterator[AnsweredPage]:
    """Yield the reviewed pages of contents that are still in the archive, in order of hash and page."""
    rows = catalog.db.execute(
        f"SELECT sha256, page, answer, detected_reason, evidence, fingerprint {_ANSWERED} ORDER BY 1, 2"
    )
    for sha256, page, answer, reason, evidence, fingerprint in rows:
        key = PageKey(sha256, page)
        yield AnsweredPage(key, Answer(answer), Reason(reason), _decode_evidence(evidence), fingerprint)
