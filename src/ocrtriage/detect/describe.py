"""A page's evidence in plain words."""

from ocrtriage.model.evidence import Evidence, Pixels
from ocrtriage.model.results import PageResult


def describe(page: PageResult) -> list[str]:
    evidence = page.evidence
    if evidence.damaged:
        return ["the page, or something that it draws, is missing or cut short"]
    if evidence.overrun:
        return ["the page is too large or too deeply nested to read to its end"]
    facts = [*_text(evidence), *_area(evidence)]
    if evidence.pixels is not None:
        facts += _pixels(evidence.pixels)
    if check := evidence.cross_check:
        facts.append(f"Poppler and PDFium agree on {check.shared_letters:,} of {check.letters:,} letters")
    return facts


def _text(evidence: Evidence) -> list[str]:
    hidden = f", {evidence.hidden_chars:,} of them invisible" if evidence.hidden_chars else ""
    facts = [f"{evidence.chars:,} characters{hidden}" if evidence.chars else "no characters"]
    check = evidence.fonts
    if check is None:
        counts = {
            "are in a font that extracts as no characters": evidence.lost_chars,
            "do not look like language": evidence.doubtful_chars,
        }
    elif check.garbled_chars or check.misspelt_chars or check.unsettled_chars:
        counts = {
            "are in a font that extracts as other than it shows": check.garbled_chars,
            "are in words that a search would not find": check.misspelt_chars,
            "are in a doubtful font that could not be checked": check.unsettled_chars,
        }
    else:
        return [*facts, "its doubtful words were sampled, and none was found to extract wrongly"]
    return facts + [f"{count:,} {fact}" for fact, count in counts.items() if count]


def _area(evidence: Evidence) -> list[str]:
    facts = []
    if evidence.image_area:
        share = f"{evidence.image_area:.0%}" if evidence.image_area >= 0.01 else "under 1%"
        facts.append(f"images cover {share} of the page")
    if evidence.outline_shapes:
        facts.append(f"{evidence.outline_shapes:,} drawn shapes could be letters")
    return facts


def _pixels(pixels: Pixels) -> list[str]:
    if pixels.like_neighbours:
        return ["the file's first, middle and last scans hold text, and this one is like them"]
    facts = ["a part of the scan was enough to tell"] if pixels.partial else []
    if pixels.loose_letters:
        facts.append(
            f"about {pixels.loose_letters:,} letters of ink have no text behind them, "
            f"{pixels.longest_loose_row} in the longest row"
        )
    if pixels.covered_letters:
        facts.append(f"about {pixels.covered_letters:,} letters of ink have text behind them")
    if pixels.dismissed_letters:
        facts.append(
            f"about {pixels.dismissed_letters:,} more are patterns, or repeat the text on their picture"
        )
    if pixels.read_letters:
        facts.append(f"{pixels.read_letters:,} letters were read in words that the text lacks")
    if pixels.layer_words:
        facts.append(f"that text has {pixels.layer_words_found} of {pixels.layer_words} words read as a test")
    if pixels.lost_letters:
        facts.append(f"about {pixels.lost_letters:,} letters are in words that it lacks")
    if pixels.junk_letters:
        facts.append(f"{pixels.junk_letters:,} of its letters make no words, and no reading bore them out")
    if pixels.layer_words_unsure > pixels.layer_words:
        facts.append(f"the scan is hard to read, and {pixels.layer_oddity:.0%} of that text is malformed")
    if pixels.layer_unchecked:
        facts.append("Tesseract's data for its language is missing, so that text was not checked")
    if pixels.marks and not pixels.loose_letters and not pixels.covered_letters:
        facts.append(f"{pixels.marks} marks could be handwriting")
    return facts or ["no rows of ink in its pictures"]
