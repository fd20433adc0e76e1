"""Match the letters that OCR read in a word to the glyphs that draw it."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from ocrtriage.language.spelling import reordered
from ocrtriage.ocr.font_repair.accents import COMBINING, SPACING
from ocrtriage.ocr.font_repair.glyphs import FontGlyph, SampleWord
from ocrtriage.ocr.font_repair.look_alikes import alike

LEGIBLE = 0.5
"""The least confidence of a word that votes."""
_LONGEST_LIGATURE = 3


def count_votes(samples: Iterable[SampleWord], glyphs: Iterable[FontGlyph]) -> None:
    """Recount each glyph's `votes` from the samples' readings, since better guesses align more words."""
    for glyph in glyphs:
        glyph.votes = {}
    for sample in samples:
        if sample.reading and sample.confidence >= LEGIBLE:
            for glyph, text in dict.fromkeys(_aligned(sample)):
                text = SPACING.get(text, text) if glyph.leads else unicodedata.normalize("NFC", text)
                glyph.votes.setdefault(reordered(text), []).append(sample.confidence)


def spelling(sample: SampleWord, instead: Mapping[FontGlyph, str] = {}) -> str | None:
    """The word by its glyphs' best guesses, as it would be typed. None if one has no guess."""
    texts = [instead.get(glyph, glyph.text) for glyph in sample.glyphs]
    if None in texts:
        return None
    drawn = "".join(_as_drawn(text or "", sample) for text in texts)
    return unicodedata.normalize("NFC", reordered(drawn))


def _aligned(sample: SampleWord) -> Iterator[tuple[FontGlyph, str]]:
    """Pair a sample's glyphs with the letters that OCR read for them, where that is unambiguous."""
    # Guesses that match take the two ends. What is left between must fit in one way only.
    read = reordered((sample.reading or "").replace(" ", ""))
    read = unicodedata.normalize("NFD" if sample.has_accents else "NFC", read)
    glyphs = list(sample.glyphs)
    head: list[tuple[FontGlyph, str]] = []
    tail: list[tuple[FontGlyph, str]] = []
    while glyphs and (guess := _as_drawn(glyphs[0].text or "", sample)) and alike(guess, read[: len(guess)]):
        head.append((glyphs.pop(0), read[: len(guess)]))
        read = read[len(guess) :]
    while (
        glyphs and (guess := _as_drawn(glyphs[-1].text or "", sample)) and alike(guess, read[-len(guess) :])
    ):
        tail.append((glyphs.pop(), read[-len(guess) :]))
        read = read[: -len(guess)]
    if not glyphs and read.isalpha() and head:  # a ligature that was taken for its first letter
        glyph, text = head.pop()
        glyphs, read = [glyph], text + read
    if len(glyphs) == len(read):
        yield from (*head, *zip(glyphs, read, strict=True), *tail)
    elif len(glyphs) == 1 and len(read) <= _LONGEST_LIGATURE and (head or tail) and read.isalpha():
        yield from (*head, (glyphs[0], read), *tail)
    elif len(head) + len(tail) > len(glyphs):
        yield from (*head, *tail)


def _as_drawn(text: str, sample: SampleWord) -> str:
    """A glyph's text as the sample draws it: decomposed if accents are separate, else in visual order."""
    if sample.has_accents:
        return unicodedata.normalize("NFD", COMBINING.get(text, text).replace("ı", "i"))
    return reordered(text)
