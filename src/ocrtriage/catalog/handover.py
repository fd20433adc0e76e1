"""Handing readings and answers from an original to the copy that replaces it, and back.

All of it runs within the caller's transaction.
"""

from collections.abc import Callable, Collection, Container

from msgspec.structs import replace

from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, detected_page, label_of, store_label
from ocrtriage.catalog.ocr_results import best_result_ids, load_ocr_result, store_words
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.catalog.revisions import mark_changed
from ocrtriage.model.labels import Answer, Label
from ocrtriage.model.ocr import NativeMatch, OcrResult, OcrWord
from ocrtriage.model.results import Reason

_KEPT = (
    "page, engine, language, dpi, tier, outcome, confidence, error, seconds, recognised_at, text, lines,"
    " page_language, missing_language, doubt, details, assessed"
)


def hand_over(
    catalog: Catalog, original: str, copy: str, rematched: Collection[OcrResult], answered: Container[int]
) -> int:
    """Give the copy its original's OCR results and review answers, and return the id of its latest result.

    `rematched` are the best readings, compared with the copy's own text.

    The answers for the `answered` pages stay behind: "needs OCR" would be untrue of a page that has had it.
    """
    new = _copy_readings(catalog, original, copy)
    best = best_result_ids(catalog, copy)
    for reading in rematched:
        if best.get(reading.page) in new:
            store_words(catalog, best[reading.page], reading)
    _copy_answers(catalog, original, copy, lambda page, _: page not in answered)
    return max(best.values(), default=0)


def hand_back(catalog: Catalog, replacement: Replacement) -> None:
    """Give a restored original the OCR results and review answers that its copy has gained.

    "Needs no OCR" is not handed back for a page whose text layer came from OCR.
    """
    original, changed = replacement.sha256, set(replacement.changed_pages)
    best = best_result_ids(catalog, original)
    before = {page: load_ocr_result(catalog, result) for page, result in best.items() if page in changed}
    for result in _copy_readings(catalog, replacement.digest, original):
        if (reading := load_ocr_result(catalog, result)).page in changed:
            store_words(catalog, result, _without_the_layer(reading, before.get(reading.page)))
    _copy_answers(catalog, replacement.digest, original, lambda page, needs: needs or page not in changed)


def _without_the_layer(reading: OcrResult, earlier: OcrResult | None) -> OcrResult:
    """Adapt a reading of a copy's page to the original, which lacks the OCR layer."""

    def unmatched(word: OcrWord) -> OcrWord:
        return replace(word, native_match=None) if word.native_match is NativeMatch.HIDDEN else word

    return replace(
        reading,
        lines=tuple(replace(line, words=tuple(map(unmatched, line.words))) for line in reading.lines),
        wrong_runs=earlier.wrong_runs if earlier else (),
        font_maps=earlier.font_maps if earlier else (),
        in_layer=False,
    )


def _copy_readings(catalog: Catalog, giver: str, taker: str) -> set[int]:
    """Copy OCR results from one content to another, and return the ids of the new rows.

    Of two that were made with the same settings, the later one stays.
    """
    rows = catalog.db.execute(
        f"""REPLACE INTO ocr_results (sha256, {_KEPT})
            SELECT :taker, {_KEPT} FROM ocr_results r WHERE sha256 = :giver AND NOT EXISTS (
                SELECT 1 FROM ocr_results WHERE sha256 = :taker AND recognised_at >= r.recognised_at
                AND (page, engine, language, dpi) = (r.page, r.engine, r.language, r.dpi))
            ORDER BY id RETURNING id""",
        {"giver": giver, "taker": taker},
    )
    new = {result for (result,) in rows}
    if new:
        mark_changed(catalog, taker)
    return new


def _copy_answers(catalog: Catalog, giver: str, taker: str, holds: Callable[[int, bool], bool]) -> None:
    """Copy reviewers' answers and audits' overrides from one content to another. The later answer stays.

    `holds` gets a page and whether it is said to need OCR.
    """
    db = catalog.db
    query = "SELECT page, answer, answered_at FROM labels WHERE sha256 = ?"
    labels = {page: Label(Answer(answer), at) for page, answer, at in db.execute(query, (giver,))}
    overrides = dict(db.execute("SELECT page, reason FROM overrides WHERE sha256 = ?", (giver,)))
    for page, reason in overrides.items():
        is_answered = page in labels or label_of(catalog, PageKey(taker, page))
        if not is_answered and holds(page, Reason(reason).needs_ocr):
            override_page(catalog, taker, page, Reason(reason))
    for page, label in labels.items():
        own = label_of(catalog, key := PageKey(taker, page))
        if holds(page, label.answer.needs_ocr) and (own is None or own.answered_at < label.answered_at):
            store_label(catalog, key, label)
            if detected_page(catalog, key) is None and (reason := overrides.get(page)):
                override_page(catalog, *key, Reason(reason))  # with no evidence yet, it had to be guessed
