"""Hold one line as it was read against the text that it extracts as."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.agreement import (
    ReadWord,
    Searchable,
    align,
    as_latin,
    is_sure,
    letters_in,
    plain,
    words_read,
)
from ocrtriage.detect.pixels.line_ocr import LineOcr, LineWord
from ocrtriage.detect.words.kinds import Kind, kind_of, words_in

# What line OCR takes for each other, time after time.
_CONFUSED = (
    "qg",
    "gy",
    "ce",
    "ltfjri",
    "s5",
    "b86",
    "z2",
    "vy",
    "uv",
    "hn",
    "od",
    "oa",
    "нпи",
    "шщ",
    "ьъ",
    "еэ",
)
_UNREAD_SIGNS = ("\\", "{", "}")  # most languages' data lacks them


class Outcome(Enum):
    AGREED = auto()
    CONTRADICTED = auto()
    """Something else was read in its place, though no sure word."""
    LOST = auto()
    NONE = auto()


class LineComparison:
    """Places are in `extracted`. `ask_pdfium` gives all the text that lies there, and has the last word."""

    def __init__(
        self, read: Sequence[LineWord], extracted: str, line_ocr: LineOcr, ask_pdfium: Callable[[], str]
    ) -> None:
        self._read, self._extracted, self._alphabet = read, extracted, line_ocr.alphabet
        self._searchable, self._ask_pdfium = Searchable(extracted, self._alphabet), ask_pdfium
        self._words = words_read(read, line_ocr.lexicon)
        sure = [word for word in self._words if is_sure(word, line_ocr.lexicon)]
        self.lost = _not_in(self._searchable, sure)
        self.lost = self.lost and _not_in(self._from_pdfium, self.lost)
        self._alignment = align(read, extracted)
        self.mostly_lost = len(self.lost) >= tuning.WRONG_MIN_WORDS and 2 * len(self.lost) > len(sure)
        size = max(sum(len(word.text) for word in read), len(extracted) - extracted.count(" "))
        self.legible = len(self._alignment.agreed) >= tuning.LEGIBLE_LIKENESS * size

    @cached_property
    def is_disordered(self) -> bool:
        """Whether most words are there letter for letter, but spaced wrongly or backwards."""
        squeezed = "".join(plain(self._extracted).split())
        words = [word for word in self._words if not word.text.isdigit()]
        missing = _not_in(self._searchable, words)
        moved = [word.text for word in missing if word.text in squeezed or word.text[::-1] in squeezed]
        # Line OCR puts a space or two into long names.
        least = (
            tuning.WRONG_MIN_TIMES
            if any(word in plain(self._extracted) for word in moved)
            else tuning.WRONG_MIN_WORDS
        )
        if (
            len(set(moved)) < least
            or 2 * len(moved) <= len(words)
            or letters_in("".join(moved)) < tuning.DISORDERED_MIN_LETTERS
        ):
            return False
        return 2 * len(_not_in(self._from_pdfium, missing)) > len(words)

    @cached_property
    def _from_pdfium(self) -> Searchable:
        return Searchable(self._ask_pdfium(), self._alphabet)

    def _at(self, places: range, words: Sequence[ReadWord]) -> list[ReadWord]:
        sources = self._alignment.sources
        return [
            word
            for word in words
            if sources[word.start].start < places.stop and sources[word.end - 1].stop > places.start
        ]

    def lost_in(self, places: range) -> set[str]:
        """The sure words that were read there, and that a search does not find."""
        found = self.lost if self.mostly_lost and not self.legible else self._at(places, self.lost)
        if (
            kind_of(self._extracted[places.start]) == Kind.UNSPACED
        ):  # a hard character is read as a few letters
            found = [
                word
                for word in found
                if not word.text.isascii() or len(word.text) >= tuning.LONG_WORD_MIN_CHARS
            ]
        return {word.text for word in found}

    def of_glyph(self, word: range, places: Sequence[int]) -> Outcome:
        """`places` are the glyph's, in the word."""
        if self._extracted[places[0]] == " ":
            return self.of_fault(word)
        if self.legible and self._alignment.agreed.issuperset(places):
            return Outcome.NONE if self.lost_in(word) else Outcome.AGREED
        return Outcome.LOST if self.lost_in(word) else Outcome.NONE

    def read_instead(self, place: int) -> str | None:
        """The letters or digits that a word or figure, sure or not, has in place of this character."""
        char, other = plain(self._extracted[place]), self._alignment.replaced.get(place)
        if other is None or char in _UNREAD_SIGNS or not self._at(range(place, place + 1), self._words):
            return None
        is_sign = kind_of(self._extracted[place]) < Kind.LOST
        confused = is_sign or any(char in group and other.text in group for group in _CONFUSED)
        if (confused and other.confidence < tuning.SURE_SHORT_CONFIDENCE) or as_latin(char) == as_latin(
            other.text
        ):
            return None
        if char.isascii() or char in self._alphabet or kind_of(char[0]) < Kind.UNSPACED:
            return other.text
        # Of a letter that its data lacks, a reader makes a plain one, or the one accent that English has.
        return other.text if char < "\u0370" and other.text.strip("é") > "~" else None

    def is_read_otherwise(self, word: range) -> bool:
        """Whether a word or figure stands there which has little in common with the extracted one."""
        if kind_of(self._extracted[word.start]) == Kind.UNSPACED or any(
            kind_of(char) == Kind.SIGN for char in self._extracted[word.start : word.stop]
        ):
            return False
        alike = sum(at in self._alignment.agreed for at in word)
        others = _not_in(self._searchable, self._at(word, self._words))
        anchored = len(self._alignment.agreed) - alike >= tuning.LONG_WORD_MIN_CHARS
        return 2 * alike < len(word) and any(
            anchored or other.confidence >= tuning.SURE_CONFIDENCE or other.text.isdigit() for other in others
        )

    def of_fault(self, word: range) -> Outcome:
        """Whether the page shows the word parted, joined and ordered as it extracts."""
        if self.lost_in(word):
            return Outcome.LOST
        spelt = plain(self._extracted[word.start : word.stop])
        least = 2 if "가" <= spelt[:1] <= "힣" else tuning.WORD_MIN_CHARS
        if spelt.isalpha() and (least == 2 or kind_of(spelt[0]) == Kind.LETTER):
            parts = len(
                {
                    part
                    for read in self._read
                    if least <= len(part := plain(read.text)) < len(spelt) and part in spelt
                }
            )
            if parts >= tuning.WRONG_MIN_TIMES:
                return Outcome.LOST
        if all(self._shown.finds(spelt[start:end]) for start, end in words_in(spelt)):
            return Outcome.AGREED
        around = self._extracted[max(word.start - 1, 0) : word.stop + 1]
        others = _not_in(self._searchable, self._at(word, self._words)) if self.legible else []
        is_piece = len(spelt) == 1 or Kind.ACCENT in map(kind_of, around)
        if any(is_piece or (" " in spelt and spelt.replace(" ", "") in other.text) for other in others):
            return Outcome.CONTRADICTED
        return (
            Outcome.CONTRADICTED
            if spelt[::-1] in "".join(plain(read.text) for read in self._read)
            else Outcome.NONE
        )

    @cached_property
    def _shown(self) -> Searchable:
        return Searchable(" ".join(word.text for word in self._read), self._alphabet)


def _not_in(text: Searchable, words: list[ReadWord]) -> list[ReadWord]:
    return [word for word in words if not text.finds(word.text)]
