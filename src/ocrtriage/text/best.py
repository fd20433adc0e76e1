"""The one policy for a page's text: native, recognised, or both merged without doubles."""

from collections.abc import Sequence
from typing import NamedTuple

from ocrtriage.language.identify import language_of
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.model.layout import PageContent
from ocrtriage.model.ocr import Grid, OcrLine, OcrResult, OcrStatus
from ocrtriage.model.results import PageResult, Reason, TextSource
from ocrtriage.text.reordering import SEAM, parted_stretches, unpacked

_PROVED_WRONG = frozenset({Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER})


class PageText(NamedTuple):
    text: str
    source: TextSource


class ChosenSource(NamedTuple):
    name: TextSource
    replaces_native: bool
    """The reading is the whole text. It holds the page's sound native words as they are."""


def choose_source(page: PageResult, has_native: bool, reading: OcrResult | None) -> ChosenSource:
    """Decide whether a page's text, Markdown and search terms come from native text, OCR or both.

    Native text gives way only on evidence. Otherwise it stays whole, and OCR adds the words that it lacks.
    """
    if reading is None or not reading.lines:
        return ChosenSource(TextSource.OWN, False)
    if reading.repaired:
        return ChosenSource(TextSource.REPAIRED, True)
    matches = [word.native_match is not None for word in reading.words]
    # Beside a picture of text, most of what OCR reads is rightly new.
    contradicted = sum(matches) * 2 < len(matches) and (page.has_wrong_text or not page.needs_ocr)
    disproved = reading.outcome is OcrStatus.VERIFIED and (page.reason in _PROVED_WRONG or contradicted)
    # A reading holds no hidden words, so it must be verified to take their place.
    mended = bool(reading.wrong_runs or reading.font_maps) and not page.evidence.hidden_chars
    if not has_native or disproved or mended or reading.in_layer or _is_mostly_garbled(page):
        kept = any(word.is_native for word in reading.words)
        return ChosenSource(TextSource.MERGED if kept else TextSource.OCR, True)
    return ChosenSource(TextSource.OWN if all(matches) else TextSource.MERGED, False)


def _is_mostly_garbled(page: PageResult) -> bool:
    evidence = page.evidence
    garbled = max(evidence.lost_chars, evidence.fonts.garbled_chars if evidence.fonts else 0)
    return page.reason is Reason.GARBLED_TEXT and garbled * 2 > evidence.chars


def best_text(native: str, page: PageResult, reading: OcrResult | None = None) -> PageText:
    """A page's best text: native, recognised or merged. `native` is as `PageReader.text` gives it."""
    native, _ = unpacked(native)
    source, replaced = choose_source(page, bool(native.strip()), reading)
    if reading is None or source is TextSource.OWN:
        return PageText(native, source)
    if replaced:
        return PageText(_read_text(reading.lines, reading.grids), source)
    return PageText("\n".join(_merge(native.split("\n"), reading.lines)), source)


def searchable_text(native: str, page: PageResult, reading: OcrResult | None = None) -> PageText:
    """The best text, and then what else a search must find, each piece after a `SEAM`.

    That is the phrases that layout broke up, since it can be wrong, and native text that OCR replaced,
    since OCR can be sure of a name and still wrong.
    """
    text, source = best_text(native, page, reading)
    native, parted = unpacked(native)
    others = [parted]
    if reading and source is not TextSource.OWN:
        replaced = choose_source(page, bool(native.strip()), reading).replaces_native
        as_read = reading.lines if replaced else filter(None, map(_new_words, reading.lines))
        others.append(parted_stretches("\n".join(line.text for line in as_read), text))
        if replaced and not set(text.split()).issuperset(native.split()):
            others.append(native)
    return PageText(SEAM.join([text, *filter(None, others)]), source)


def language_of_page(text: str, page: PageResult, reading: OcrResult | None) -> str | None:
    """A page's language by OCR, or else by its best `text`, unless that may be gibberish."""
    if reading and reading.language:
        return reading.language
    return None if page.has_wrong_text else language_of(text)


def warning_for(
    page: PageResult, reading: OcrResult | None, extraction_error: str | None = None
) -> str | None:
    """The warning that a page's best text may lack something that the page shows, or None."""
    lost = extraction_error and f"Page {page.number} has text that cannot be extracted: {extraction_error}"
    return _ocr_warning(page, reading) or lost


def _ocr_warning(page: PageResult, reading: OcrResult | None) -> str | None:
    """The warning for a page that is damaged, or that needs OCR and has no good reading. Else None."""
    if page.reason is Reason.UNREADABLE or page.evidence.damaged:  # whatever a reviewer answered
        return f"Page {page.number} is {Reason.UNREADABLE.meaning}"
    if not page.needs_ocr:
        return None
    if reading is None:
        return f"Page {page.number} needs OCR: {page.reason.meaning}"
    if reading.outcome is OcrStatus.FAILED:
        return f"Page {page.number} needs OCR, which failed: {reading.error}"
    if reading.outcome is OcrStatus.LOW_CONFIDENCE:
        return f"Page {page.number} was read by OCR with low confidence{_because(reading)}"
    # Mere doubt is settled by a reading that finds nothing new.
    if reading.outcome is OcrStatus.EMPTY and (not reading.lines or page.reason is not Reason.UNCERTAIN):
        replaced = reading.lines and page.has_wrong_text
        return None if replaced else f"Page {page.number} needs OCR, which read nothing new"
    return None


def _because(reading: OcrResult) -> str:
    if reading.missing_language:
        return (
            f": the data for its language is missing. Install {debian_packages([reading.missing_language])}"
        )
    return f": {reading.doubt.meaning}" if reading.doubt else ""


def _read_text(lines: Sequence[OcrLine], grids: Sequence[Grid] = ()) -> str:
    from ocrtriage.layout.page import lay_out
    from ocrtriage.layout.recognised import placed_words, rules_of

    content = PageContent(0, 0, placed_words(lines, TextSource.OWN), list(rules_of(grids)))
    return lay_out(content).text


def _additions(own: Sequence[str], recognised: Sequence[OcrLine]) -> dict[int, list[OcrLine]]:
    """Group the words that only OCR has by the native line in `own` that they follow. -1 is the top."""
    own_words = [set(line.split()) for line in own]
    added_after: dict[int, list[OcrLine]] = {}
    anchor = -1
    for line in recognised:
        if known := {word.text for word in line.words if word.native_match}:
            # Of lines that match equally well, the nearest below the last.
            anchor = max(
                range(len(own)), key=lambda i: (len(known & own_words[i]), i > anchor, -abs(i - anchor))
            )
        if new := _new_words(line):
            added_after.setdefault(anchor, []).append(new)
    return added_after


def _new_words(line: OcrLine) -> OcrLine | None:
    new = tuple(word for word in line.words if not word.native_match)
    return OcrLine(new, line.angle) if new else None


def _merge(own: Sequence[str], recognised: Sequence[OcrLine]) -> list[str]:
    """The native lines in `own`, with the words that only OCR has inserted among them."""
    added = {anchor: [_read_text(lines)] for anchor, lines in _additions(own, recognised).items()}
    merged = added.get(-1, [])
    for index, text in enumerate(own):
        merged += [text, *added.get(index, ())]
    return merged
