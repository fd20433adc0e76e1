"""Tell a page's wrong native words from its sound ones, by what OCR read in their places."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property
from statistics import fmean

import numpy as np

from ocrtriage.language.identify import is_word, language_of, word_share
from ocrtriage.language.names import SCRIPTS
from ocrtriage.language.spelling import bare_letters, folded
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.native import NativeWord

_SURE, _LEGIBLE = 0.88, 0.7
_ALIKE, _MOSTLY_WORDS = 0.5, 0.6
_MANY_WRONG = 0.1
_SCRAMBLED = 3  # wrong characters, from which none of a font's others is trusted against a sure reading


class OverlapStatus(Enum):
    SOUND = auto()
    WRONG = auto()
    UNSETTLED = auto()
    """The two differ, and OCR cannot be trusted here. Both are kept."""


@dataclass
class WordOverlap:
    """The native words and the recognised ones that lie on one another."""

    native: list[NativeWord] = field(default_factory=list)
    read: list[OcrWord] = field(default_factory=list)
    languages: Sequence[str] = ()
    ruling: OverlapStatus = OverlapStatus.SOUND

    @cached_property
    def spellings(self) -> tuple[str, str]:
        """The native and the recognised text, normalised for comparison."""
        return _folded([item.word for item in self.native]), _folded(self.read)

    @cached_property
    def likeness(self) -> float:
        return SequenceMatcher(None, *self.spellings, autojunk=False).ratio()

    @property
    def confidence(self) -> float:
        return min((word.confidence for word in self.read), default=0.0)

    @property
    def font(self) -> int:
        return max(self.native, key=lambda item: len(item.word.text)).font


def compare(native: Sequence[NativeWord], lines: Sequence[OcrLine]) -> list[WordOverlap]:
    """Group native words with what OCR read there, and rule on each spot: font by font, since OCR slips."""
    # Every native word is in one spot.
    spots = find_spots(native, lines)
    by_font = defaultdict(list)
    for spot in spots:
        by_font[spot.font].append(spot)
    for group in by_font.values():
        _rule(group)
    return spots


def find_spots(native: Sequence[NativeWord], lines: Sequence[OcrLine]) -> list[WordOverlap]:
    """Group the native and recognised words that overlap. Each native word is in exactly one spot."""
    spots = [WordOverlap([item]) for item in native]
    left, top, right, bottom = np.array([item.run.box for item in native]).reshape(-1, 4).T
    rows = np.array([item.line for item in native])
    area = (right - left + 0.2) * (bottom - top + 0.2)
    for line in lines:
        dx, dy = map(abs, line.direction)
        for word in line.words:
            x, y = (dx * word.width + dy * word.height) / 2, (dy * word.width + dx * word.height) / 2
            across = np.minimum(right + 0.1, word.x + x) - np.maximum(left - 0.1, word.x - x)
            down = np.minimum(bottom + 0.1, word.y + y) - np.maximum(top - 0.1, word.y - y)
            under = np.flatnonzero(across.clip(0) * down.clip(0) > 0.4 * np.minimum(area, 4 * x * y))
            # A watermark's box covers words that are not its own.
            under = under[np.minimum(right - left, bottom - top)[under] < 3 * max(word.height, 3)]
            if len(under):
                # Tall letters reach into the next line.
                under = under[rows[under] == rows[under[np.argmax((across * down)[under])]]]
                spot = spots[under[0]]
                for index in under[1:]:
                    if (other := spots[index]) is not spot:
                        spot.native, spot.read = (
                            sorted(spot.native + other.native, key=_start),
                            spot.read + other.read,
                        )
                        spots = [spot if each is other else each for each in spots]
                spot.read.append(word)
                spot.languages = line.language.split("+") if line.language else ()
    return list({id(spot): spot for spot in spots}.values())


def _rule(spots: Sequence[WordOverlap]) -> None:
    """Set the `ruling` of each spot of one font."""
    seen = [spot for spot in spots if len(spot.spellings[1]) > 1]
    weights = [len(spot.spellings[1]) * (spot.confidence + 0.05) for spot in seen]
    alike = not seen or fmean([spot.likeness for spot in seen], weights) >= _ALIKE
    legible = not seen or fmean(word.confidence for spot in seen for word in spot.read) >= _LEGIBLE
    if not alike and _is_words_in_another_script(spots):
        return
    bad = _wrong_characters([spot for spot in seen if spot.confidence >= _SURE])
    for spot in spots:
        own, read = spot.spellings
        if any(item.has_lost_letters for item in spot.native):
            wrong = bool(read) or not alike
        elif not spot.read:
            wrong = legible and not alike
        elif not alike:
            wrong = own != read
            if wrong and not legible:
                spot.ruling = OverlapStatus.UNSETTLED
                continue
        else:
            sure = spot.confidence >= _SURE
            misspelt = own != read and (not bad.isdisjoint(own) or (sure and len(bad) >= _SCRAMBLED))
            wrong = misspelt or (sure and _only_reading_is_words(spot)) or _is_glued(spot)
        spot.ruling = OverlapStatus.WRONG if wrong else OverlapStatus.SOUND
    _condemn_the_rest([spot for spot in seen if spot.confidence >= _LEGIBLE])


def _condemn_the_rest(spots: Sequence[WordOverlap]) -> None:
    """If many of a font's spots are wrong, mark the others that differ too, unless OCR read a non-word."""
    differing = [spot for spot in spots if spot.spellings[0] != spot.spellings[1]]
    if sum(spot.ruling is OverlapStatus.WRONG for spot in differing) >= max(
        _SCRAMBLED, _MANY_WRONG * len(spots)
    ):
        for spot in differing:
            if all(is_word(word.text, spot.languages) is not False for word in spot.read):
                spot.ruling = OverlapStatus.WRONG


def _is_glued(spot: WordOverlap) -> bool:
    """Whether the native text is a phrase without its spaces, by the real words that OCR split it into."""
    # Such a phrase is too long for OCR to be sure of all of it.
    if len(spot.read) < len(spot.native) + 2 or spot.likeness < _SURE:
        return False
    own = set(re.findall(r"\w+", " ".join(item.word.text for item in spot.native)))
    read = re.findall(r"\w+", " ".join(word.text for word in spot.read))
    gained = [word for word in read if word not in own and is_word(word, spot.languages)]
    return len(gained) >= max(2, len(read) / 3)


def _is_words_in_another_script(spots: Sequence[WordOverlap]) -> bool:
    """Whether the native text is real words in a script that OCR did not use. No wrong map gives those."""
    text = " ".join(item.word.text for spot in spots for item in spot.native)
    language = language_of(text)
    if language is None or SCRIPTS[language] in {SCRIPTS.get(name) for s in spots for name in s.languages}:
        return False
    return (word_share(text, [language]) or 0) >= _MOSTLY_WORDS


def _wrong_characters(spots: Sequence[WordOverlap]) -> set[str]:
    """The native ASCII characters that OCR mostly reads as something else. Others it may simply lack."""
    seen, differs = Counter[str](), Counter[str]()
    for spot in spots:
        own, read = spot.spellings
        seen.update(own)
        for change, start, stop, _, _ in SequenceMatcher(None, own, read, autojunk=False).get_opcodes():
            if change == "replace":
                differs.update(own[start:stop])
    return {char for char, count in differs.items() if char.isascii() and count >= max(2, 0.6 * seen[char])}


def _only_reading_is_words(spot: WordOverlap) -> bool:
    """Whether OCR read real words where the native text has none, or has a non-word."""
    # As where spaces are lost or added, or a ligature is. An accent that OCR dropped is no such case.
    own, read = [item.word for item in spot.native], spot.read
    if [bare_letters(word.text).lower() for word in own] == [
        bare_letters(word.text).lower() for word in read
    ]:
        return False
    own_answers, answers = ([is_word(word.text, spot.languages) for word in words] for words in (own, read))
    foreign = any(char.isalpha() and not char.isascii() for word in own for char in word.text)
    if foreign and len(own) == len(read) and all(word.text.isascii() for word in read):
        return False
    return True in answers and False not in answers and (False in own_answers or True not in own_answers)


def _start(item: NativeWord) -> int:
    return item.run.start


def _folded(words: Sequence[OcrWord]) -> str:
    """Letters and digits, without what OCR cannot be sure of. An Indic vowel sign is as good as a letter."""
    text = unicodedata.normalize("NFKD", "".join(word.text for word in words))
    return "".join(char for char in folded(text) if char.isalnum() or _is_vowel_sign(char))


def _is_vowel_sign(char: str) -> bool:
    return "\u0900" <= char <= "\u0dff" and unicodedata.category(char)[0] == "M"
