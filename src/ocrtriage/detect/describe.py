"""A page's evidence in plain words."""

from collections.abc import Iterator

from ocrtriage.model.evidence import Evidence, Pixels
from ocrtriage.model.results import PageResult
from ocrtriage.wording import counted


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
        facts.append(
            f"Poppler and PDFium agree on {check.shared_letters:,} of {counted(check.letters, 'letter')}"
        )
    return facts


def _text(evidence: Evidence) -> list[str]:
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
    else:
        return [*facts, "its doubtful words were sampled, and none was found to extract wrongly"]
    # Some of these counts take in spaces, or the several characters that one glyph extracts as.
    capped = {fact: min(count, evidence.chars) for fact, count in counts.items()}
    return facts + [f"{counted(count, 'is', 'are')} {fact}" for fact, count in capped.items() if count]


def _area(evidence: Evidence) -> list[str]:
    facts = []
    if evidence.image_area:
        share = f"{evidence.image_area:.0%}" if evidence.image_area >= 0.01 else "under 1%"
        facts.append(f"images cover {share} of the page")
    if evidence.outline_shapes:
        shapes = ("drawn shape could be a letter", "drawn shapes could be letters")
        facts.append(counted(evidence.outline_shapes, *shapes))
    return facts


def _pixels(pixels: Pixels) -> list[str]:
    if pixels.like_neighbours:
        return ["the file's first, middle and last scans hold text, and this one is like them"]
    facts = ["a part of the scan was enough to tell"] if pixels.partial else []
    facts += [*_ink(pixels), *_layer(pixels)]
    if pixels.marks and not pixels.loose_letters and not pixels.covered_letters:
        facts.append(f"{counted(pixels.marks, 'mark')} could be handwriting")
    return facts or ["no rows of ink in its pictures"]


def _ink(pixels: Pixels) -> Iterator[str]:
    if loose := pixels.loose_letters:
        yield (
            f"about {counted(loose, 'letter')} of ink with no text behind {'it' if loose == 1 else 'them'}, "
            f"{pixels.longest_loose_row} in the longest row"
        )
    if covered := pixels.covered_letters:
        yield f"about {counted(covered, 'letter')} of ink with text behind {'it' if covered == 1 else 'them'}"
    if pixels.dismissed_letters:
        yield f"about {pixels.dismissed_letters:,} more in patterns, or in a picture that its text repeats"
    if read := pixels.read_letters:
        yield f"{counted(read, 'letter was', 'letters were')} read in words that the text lacks"


def _layer(pixels: Pixels) -> Iterator[str]:
    if read := pixels.layer_words:
        lacking, every = max(read - pixels.layer_words_found, 0), "it" if read == 1 else "all of them"
        found = f"lacks {every if lacking == read else f'{lacking:,} of them'}" if lacking else f"has {every}"
        yield f"a spot check read {counted(read, 'word')} on the scan, and the page's text {found}"
    if lost := pixels.lost_letters:
        yield f"the text lacks or misspells words of about {counted(lost, 'letter')}, or more"
    if junk := pixels.junk_letters:
        yield f"the text has {counted(junk, 'letter')} of gibberish that the scan does not show"
    if pixels.layer_words_unsure > pixels.layer_words:
        yield f"the scan is hard to read, and {pixels.layer_oddity:.0%} of the text's words are malformed"
    if pixels.layer_unchecked:
        yield "Tesseract's data for its language is missing, so the text was not checked"
