"""A page's evidence in plain words."""

from collections.abc import Iterator

from ocrtriage.model.evidence import Evidence, Pixels
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.model.thresholds import Thresholds
from ocrtriage.wording import counted

_SCAN_AREA = Thresholds().picture_area
_IF_NO_SCAN = {
    Reason.BAD_OCR_LAYER: "writing whose text is wrong or incomplete",
    Reason.GOOD_OCR_LAYER: "writing whose text extracts correctly",
}


def reason_in_words(page: PageResult) -> str:
    """Return the page's reason as a phrase for the user.

    Text over drawn letters is checked like an OCR layer, but such a page need not be a scan.
    """
    if page.evidence.image_area < _SCAN_AREA and page.reason in _IF_NO_SCAN:
        return _IF_NO_SCAN[page.reason]
    return page.reason.meaning


def describe(page: PageResult) -> list[str]:
    """Return the page's evidence as short phrases for the user."""
    evidence = page.evidence
    if evidence.damaged:
        return ["the page, or something that it draws, is missing or cut short"]
    if evidence.overrun:
        return ["the page is too large or too deeply nested to read to its end"]
    facts = [*_text(page), *_area(evidence)]
    if evidence.pixels is not None:
        facts += _pixels(evidence.pixels, has_text=bool(evidence.chars))
    if check := evidence.cross_check:
        facts.append(
            f"Poppler and PDFium agree on {check.shared_letters:,} of {counted(check.letters, 'letter')}"
        )
    return facts


def _text(page: PageResult) -> list[str]:
    """Phrases on the page's characters: how many there are, and how many are wrong or in doubt."""
    evidence = page.evidence
    hidden = f", {evidence.hidden_chars:,} of them invisible" if evidence.hidden_chars else ""
    facts = [counted(evidence.chars, "character") + hidden if evidence.chars else "no characters"]
    check = evidence.fonts
    if check is None:
        counts = {
            "in a font that extracts as no characters": evidence.lost_chars,
            "in text that does not look like language": evidence.doubtful_chars,
        }
    elif check.like_neighbours:
        return [*facts, "most extract as no characters, and the file's other such pages proved garbled"]
    elif check.garbled_chars or check.misspelt_chars or check.unsettled_chars:
        counts = {
            "in a font that extracts as other than it shows": check.garbled_chars,
            "in words that a search would not find": check.misspelt_chars,
            "in a doubtful font that could not be checked": check.unsettled_chars,
        }
    elif evidence.wrong_words or page.has_wrong_text:  # a clean sample would read as a denial
        return facts
    elif check.unread:
        return [*facts, "the file's words and its other pages vouch for its glyphs"]
    else:
        return [*facts, "its doubtful words were sampled, and none was found to extract wrongly"]
    # Some of these counts take in spaces, or the several characters that one glyph extracts as.
    left = evidence.chars
    for fact, count in counts.items():
        if capped := min(count, left):
            facts.append(f"{counted(capped, 'is', 'are')} {fact}")
            left -= capped
    return facts


def _area(evidence: Evidence) -> list[str]:
    facts = []
    if evidence.image_area:
        share = f"{evidence.image_area:.0%}" if evidence.image_area >= 0.01 else "under 1%"
        facts.append(f"images cover {share} of the page")
    if evidence.outline_shapes:
        shapes = ("drawn shape could be a letter", "drawn shapes could be letters")
        facts.append(counted(evidence.outline_shapes, *shapes))
    return facts


def _pixels(pixels: Pixels, *, has_text: bool) -> list[str]:
    """Phrases on what the pixel stage found."""
    if pixels.like_neighbours:
        return ["the file's first, middle and last scans hold text, and this one is like them"]
    facts = ["a part of the scan was enough to tell"] if pixels.partial else []
    facts += [*_ink(pixels, has_text=has_text), *_layer(pixels)]
    if pixels.marks and not pixels.loose_letters and not pixels.covered_letters:
        facts.append(f"{counted(pixels.marks, 'mark')} could be handwriting")
    return facts or ["no rows of ink in its pictures"]


def _ink(pixels: Pixels, *, has_text: bool) -> Iterator[str]:
    """Phrases on the letters of ink: those with no text, with text, dismissed and read."""
    if loose := pixels.loose_letters:
        what = "that no text was matched to" if has_text else "with no text"
        yield f"about {counted(loose, 'letter')} of ink {what}, {pixels.longest_loose_row} in the longest row"
    if covered := pixels.covered_letters:
        # A share, since letters estimated from ink often outnumber the page's characters.
        share = f"about {min(max(covered / (covered + loose), 0.01), 0.99):.0%}" if loose else "all"
        yield f"text was found over {share} of the ink that was examined"
    if pixels.dismissed_letters:
        letters = counted(pixels.dismissed_letters, "letter")
        yield f"about {letters} of ink in patterns, or in a picture that its text repeats"
    if read := pixels.read_letters:
        yield f"{counted(read, 'letter was', 'letters were')} read in words that the text lacks"


def _layer(pixels: Pixels) -> Iterator[str]:
    """Phrases on the spot check of an OCR layer."""
    if read := pixels.layer_words:
        lacking, every = max(read - pixels.layer_words_found, 0), "it" if read == 1 else "all of them"
        found = f"lacks {every if lacking == read else f'{lacking:,} of them'}" if lacking else f"has {every}"
        yield f"a spot check read {counted(read, 'word')} on the page, and its text {found}"
    if lost := pixels.lost_letters:
        yield f"the text lacks or misspells words of about {counted(lost, 'letter')}, or more"
    if junk := pixels.junk_letters:
        yield f"the text has {counted(junk, 'letter')} of gibberish that the page does not show"
    if pixels.layer_words_unsure > pixels.layer_words:
        yield f"the page is hard to read, and {pixels.layer_oddity:.0%} of the text's words are malformed"
    if pixels.layer_unchecked:
        yield "Tesseract's data for its language is missing, so the text was not checked"
