"""Decide what each glyph of a font stands for, from its sources and from OCR's votes."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ocrtriage.language.spelling import without_accents
from ocrtriage.language.wordlist import word_list
from ocrtriage.model.ocr import MapSource
from ocrtriage.ocr.font_repair.alignment import spelling
from ocrtriage.ocr.font_repair.glyphs import CandidateMap, FontGlyph, GarbledFont
from ocrtriage.ocr.font_repair.look_alikes import (
    alike,
    choices,
    fits,
    heights_of,
    is_letters,
    same_shape,
    sense,
)

MOST_READINGS = 6
"""How many of one glyph's sample words need be read."""
_SURE = 0.8
_TRUSTED_SHARE = 0.75
_GLYPHS_TO_TRUST_AN_ENCODING = 8
_MAJORITY = 0.65
_VOTES = 3
_WORDS_WEIGHED = 12
_RUNNING_GLYPHS = 4
_SIGN = re.compile("[\u0370-\u03ff\u2000-\u2bff\U0001d400-\U0001d7ff]")


def settle(font: GarbledFont) -> None:
    """Set each glyph's `text`, and whether that is `settled`."""
    _Ruling(font).apply()


def is_exhausted(glyph: FontGlyph) -> bool:
    """Whether all of the glyph's sample words, or `MOST_READINGS` of them, have been read."""
    read = sum(sample.reading is not None for sample in glyph.words)
    return read >= min(len(glyph.words), MOST_READINGS)


def _leader(glyph: FontGlyph) -> str | None:
    """The text with the greatest weight of OCR's votes for this glyph."""
    return max(glyph.votes, key=lambda text: sum(glyph.votes[text]), default=None)


def _support(glyph: FontGlyph, text: str) -> list[float]:
    """The confidences of the votes for `text` or a look-alike of it."""
    return [vote for read, votes in glyph.votes.items() if alike(read, text) for vote in votes]


def _share(glyph: FontGlyph, text: str) -> float:
    """The weighted share of the glyph's votes that are for `text` or a look-alike of it."""
    return sum(_support(glyph, text)) / (sum(map(sum, glyph.votes.values())) or 1)


class _Ruling:
    """Decides one font's glyphs, trusting those of its candidate maps that OCR mostly agrees with."""

    def __init__(self, font: GarbledFont) -> None:
        self._font, self._glyphs = font, font.inked
        self._languages = [name for name, _ in font.languages.most_common(2)]
        lists = filter(None, map(word_list, self._languages))
        self._alphabet = {char for words in lists for char in words.alphabet}
        self._read = {g: text for g in self._glyphs if (text := _leader(g))}
        self._heights = heights_of(((t, g.shape) for g, t in self._read.items() if g.shape), font.tall)
        self._sure = {
            g: text for g, text in self._read.items() if is_letters(text) and max(g.votes[text]) >= _SURE
        }
        counts = [(*self._agreement(source), source) for source in font.sources]
        counts.sort(key=lambda item: item[1] - item[0])  # the font's own map wins a tie
        self._trusted = [source for agree, differ, source in counts if self._trusts(source, agree, differ)]

    def apply(self) -> None:
        for glyph in self._glyphs:
            glyph.text, glyph.settled = self._rule(glyph)
        self._resolve_duplicate_mappings()
        self._font.source = self._trusted[0].kind if self._trusted else MapSource.SHAPES

    def _agreement(self, source: CandidateMap) -> tuple[int, int]:
        """Count the confidently read glyphs on which OCR agrees, and disagrees, with a candidate map."""
        told = [(glyph, source.texts[glyph.code]) for glyph in self._sure if glyph.code in source.texts]
        agree = sum(self._bears_out(glyph, text) for glyph, text in told)
        return agree, sum(is_letters(text) or self._can_read(text) for _, text in told) - agree

    def _trusts(self, source: CandidateMap, agree: int, differ: int) -> bool:
        least = _GLYPHS_TO_TRUST_AN_ENCODING if source.kind is MapSource.ENCODING else 1
        return agree >= max(least, _TRUSTED_SHARE * (agree + differ))

    def _bears_out(self, glyph: FontGlyph, text: str) -> bool:
        """Whether OCR's votes confirm `text`. They may lack its accent, if the glyph has room for one."""
        bare = without_accents(text)
        return _share(glyph, text) >= 0.5 or (_share(glyph, bare) >= 0.5 and self._fits(glyph, text))

    def _can_read(self, text: str) -> bool:
        return all(char in self._alphabet or char.isascii() for char in text)

    def _fits(self, glyph: FontGlyph, text: str) -> bool:
        return glyph.shape is not None and fits(text, glyph.shape, self._heights)

    def _sense(self, glyph: FontGlyph, text: str) -> int:
        """Score how word-like the glyph's sample words are if it stands for `text`."""
        words = (spelling(sample, {glyph: text}) for sample in glyph.words[:_WORDS_WEIGHED])
        return sum(sense(word, self._languages) for word in words if word)

    def _rule(self, glyph: FontGlyph) -> tuple[str | None, bool]:
        """Decide a glyph's text, and whether that is settled: by a trusted map, as a symbol, or by votes."""
        told = [(s, text) for s in self._trusted if (text := s.texts.get(glyph.code, "").strip())]
        for source, text in told:
            # Encodings share ASCII, which so says nothing of the rest.
            guessed = source.kind is MapSource.ENCODING and not text.isascii()
            if _share(glyph, text) >= 0.5 or (not guessed and self._bears_out(glyph, text)):
                return self._look_alike(glyph, source, text), True
        own = [(s, text) for s, text in told if s.kind is not MapSource.ENCODING or text.isascii()]
        if own:
            return self._challenged(glyph, *own[0])
        if symbol := self._symbol(glyph):
            return symbol
        return self._by_votes(glyph)

    def _look_alike(self, glyph: FontGlyph, source: CandidateMap, text: str) -> str:
        """Return the map's `text`, or OCR's look-alike of it if that makes clearly more real words."""
        # A map may be wrong in just the way in which OCR is, as with an I for every l.
        read = self._read[glyph]
        if source.kind is MapSource.OWN_MAP and read != text and len(glyph.votes[read]) >= 2:
            better = self._fits(glyph, read) and self._sense(glyph, read) >= self._sense(glyph, text) + _VOTES
            return read if better and is_letters(read) and without_accents(text) == text else text
        return text

    def _challenged(self, glyph: FontGlyph, source: CandidateMap, text: str) -> tuple[str, bool]:
        """Choose between a trusted map's `text` and OCR's other reading. Returns (text, settled)."""
        # Sound text must outlast OCR's slips.
        read, convinced = self._by_votes(glyph)
        if read and convinced and glyph in self._sure:
            gain, votes = self._sense(glyph, read) - self._sense(glyph, text), _support(glyph, read)
            plain = self._can_read(text) and gain >= 0 and min(votes) >= _SURE
            if gain >= 2 or (plain and self._others_differ(glyph, source) >= 2):
                return read, True
            if self._can_read(text) or gain > 0:
                return text, len(votes) < 2 and not self._others_differ(glyph, source)
        against = sum(vote >= _SURE for votes in glyph.votes.values() for vote in votes)
        if self._can_read(text) and is_letters(text) and against >= _VOTES and _share(glyph, text) < 0.25:
            return text, False
        if not is_exhausted(glyph) and (self._can_read(text) or _is_in_running_text(glyph)):
            return text, False
        return text, not is_letters(text) or self._is_among_sound_glyphs(glyph, source)

    def _others_differ(self, glyph: FontGlyph, source: CandidateMap) -> int:
        """Count the other confidently read glyphs on which OCR contradicts this map."""
        others = ((other, source.texts.get(other.code, "")) for other in self._sure if other is not glyph)
        return sum(self._can_read(text) and not self._bears_out(other, text) for other, text in others)

    def _is_among_sound_glyphs(self, glyph: FontGlyph, source: CandidateMap) -> bool:
        """Whether OCR confirms the map for half the glyphs of its words, or it is in no running text."""
        # False for the letters of a script that the font has beside Latin, and that OCR cannot read.
        others = [other for sample in glyph.words for other in sample.glyphs if other.font is self._font]
        sound = sum(self._bears_out(other, source.texts.get(other.code, "")) for other in others)
        return not _is_in_running_text(glyph) or 2 * sound >= len(others)

    def _symbol(self, glyph: FontGlyph) -> tuple[str, bool] | None:
        """In a symbol font, (text, True) by the font's own maps, since OCR reads alpha as a. Else None."""
        if self._trusted or any(map(_is_in_running_text, self._glyphs)):
            return None
        told = {s.texts.get(glyph.code) for s in self._font.sources if s.kind is not MapSource.ENCODING}
        texts = [text for text in told if text and text.strip()]
        named = any(s.kind is MapSource.GLYPH_NAMES and glyph.code in s.texts for s in self._font.sources)
        if len(texts) != 1 or self._can_read(texts[0]):
            return None
        return (texts[0], True) if named or _SIGN.match(texts[0]) else None

    def _by_votes(self, glyph: FontGlyph) -> tuple[str | None, bool]:
        """The likeliest text by OCR's votes, the glyph's shape and the word lists, and if that is settled."""
        if (read := self._read.get(glyph)) is None:
            return None, False
        options = [text for vote in glyph.votes for text in choices(vote) if self._fits(glyph, text)]
        rivals = [text for text in dict.fromkeys(options) if alike(text, read) or _share(glyph, text) > 0.2]
        if not rivals:
            return read, False
        senses = {text: self._sense(glyph, text) for text in rivals}
        text = max(rivals, key=lambda text: (senses[text], sum(glyph.votes.get(text, ()))))
        votes, best = _support(glyph, text), sorted(senses.values())
        by_words = senses[text] >= max([2, *(score + 2 for score in best[-2:-1])])
        enough = len(votes) >= _VOTES or (len(votes) >= 2 and by_words) or is_exhausted(glyph)
        agreed = _share(glyph, text) >= _MAJORITY or by_words
        sure = max(votes) >= _SURE or len(votes) >= _VOTES or senses[text] > 0
        odd = text.isalpha() and 2 * senses[text] < -max(1, min(len(glyph.words), _WORDS_WEIGHED))
        return text, enough and agreed and sure and not odd

    def _resolve_duplicate_mappings(self) -> None:
        """Where differently shaped glyphs got the same letter, rename or unsettle all but the likeliest."""
        # Two shapes are seldom one letter. More likely OCR lacks one, or took it for its look-alike.
        by_text: dict[str, list[FontGlyph]] = defaultdict(list)
        for glyph in self._glyphs:
            if glyph.settled and glyph.text and glyph.text.lower() != glyph.text.upper():
                by_text[glyph.text].append(glyph)
        for text, glyphs in [item for item in by_text.items() if len(item[1]) > 1]:
            first, *others = sorted(glyphs, key=lambda glyph: self._claim(glyph, text), reverse=True)
            for glyph in others:
                if len(text) == 1 and not same_shape(glyph, first) and not self._claim(glyph, text)[0]:
                    self._rename(glyph, [free for free in choices(text) if free not in by_text])

    def _claim(self, glyph: FontGlyph, text: str) -> tuple[bool, int, int]:
        """Rank a glyph's right to `text`: by a trusted map, then its word score, then its sample count."""
        # A font may give a second glyph, such as a small capital, the same letter.
        told = any(source.texts.get(glyph.code) == text for source in self._trusted)
        return told, self._sense(glyph, text), len(glyph.words)

    def _rename(self, glyph: FontGlyph, free: Sequence[str]) -> None:
        """Give the glyph the first `free` text that fits and spells no worse, or else unsettle it."""
        now = self._sense(glyph, glyph.text or "")
        fitting = [text for text in free if self._fits(glyph, text) and self._sense(glyph, text) >= now]
        glyph.text, glyph.settled = (fitting[0], True) if fitting else (glyph.text, False)


def _is_in_running_text(glyph: FontGlyph) -> bool:
    """Whether some sample word with this glyph has several different glyphs of its font."""

    def own_glyphs(word: Sequence[FontGlyph]) -> int:
        return len({other for other in word if other.font is glyph.font})

    return any(own_glyphs(sample.glyphs) >= _RUNNING_GLYPHS for sample in glyph.words)
