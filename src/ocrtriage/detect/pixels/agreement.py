"""Compare what line OCR read with what extraction gives, word by word as they would be searched for."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.line_ocr import LineWord
from ocrtriage.detect.words.kinds import Kind, kind_of, words_in
from ocrtriage.detect.words.lexicon import Lexicon

# What a reader of pixels cannot tell apart.
_LOOK_ALIKES = str.maketrans("1iıі|0ё", "llllloе")
_AS_LATIN = str.maketrans("авекмнорстухαβεηικμνορτυχζ", "abekmhopctyxabehlkmnoptyxz")
_UNTYPED = re.compile("[\u0591-\u05bd\u05bf-\u05c2\u05c7\u0640\u064b-\u0652\u0670\xad\u200b-\u200f\u0307]")
"""Vowel points, stretching and the like, which nobody types."""
_SPACE_OUTSIDE_KOREAN = re.compile(r"(?<![가-힣])\s+|\s+(?![\s가-힣])| ?[\r\n]+")
_POINTED = re.compile(r"(?<!\d)(?=(\d+[.,]\d+))")  # line OCR drops the point
_SHORT_FIGURE = re.compile(r"(?<![\w.,])\d[.,]\d(?![.,]?\w)")
_PLAIN_LETTERS = "ßæðøþđł"


class ReadWord(NamedTuple):
    text: str
    """As a search takes it."""
    start: int
    end: int
    """Among the characters read, spaces aside."""
    confidence: int


class Alignment(NamedTuple):
    """Places are in the extracted text."""

    agreed: set[int]
    replaced: dict[int, LineWord]
    """The few letters or digits that were read in place of others."""
    sources: list[range]
    """For each character read, those that stand in its place."""


def plain(text: str) -> str:
    return _UNTYPED.sub("", unicodedata.normalize("NFKC", text).lower().replace("ς", "σ"))


def letters_in(text: str) -> int:
    return sum(tuning.IDEOGRAPH_LETTERS if char >= "\u3000" else 1 for char in text if char.isalnum())


def _run_together(read: Sequence[LineWord]) -> tuple[str, list[int]]:
    """The characters without spaces, and the confidence in each."""
    pairs = [(char, word.confidence) for word in read for char in plain(word.text)]
    return "".join(char for char, _ in pairs), [confidence for _, confidence in pairs]


def words_read(read: Sequence[LineWord], lexicon: Lexicon) -> list[ReadWord]:
    """Those that are long enough not to match by chance. Text without spaces is cut into listed words."""
    joined, confidences = _run_together(read)
    places, offset = [], 0
    for text in (plain(word.text) for word in read):
        spaced = (place for place in words_in(text) if kind_of(text[place[0]]) != Kind.UNSPACED)
        places += [
            (offset + start, offset + end)
            for start, end in spaced
            if end - start + text[start:end].isdigit() >= tuning.WORD_MIN_CHARS
        ]
        places += [(offset + short.start(), offset + short.end()) for short in _SHORT_FIGURE.finditer(text)]
        offset += len(text)
    at = 0
    while at < len(joined):
        length = lexicon.longest_at(joined, at) if kind_of(joined[at]) == Kind.UNSPACED else 0
        if length > 1:
            places.append((at, at + length))
        at += max(length, 1)
    return [
        ReadWord(re.sub("[.,]", "", joined[start:end]), start, end, min(confidences[start:end]))
        for start, end in sorted(places)
    ]


def is_sure(word: ReadWord, lexicon: Lexicon) -> bool:
    """Whether the page surely shows it: line OCR is also confident of some of its mistakes."""
    if word.text.isdigit():
        return word.confidence >= tuning.SURE_SHORT_CONFIDENCE
    listed = lexicon.has(word.text) or lexicon.has(word.text[:-1] + word.text[-1].replace("σ", "ς"))
    is_long = len(word.text) >= tuning.LONG_WORD_MIN_CHARS
    if not listed:
        return is_long and word.confidence >= tuning.SURE_UNLISTED_CONFIDENCE
    return word.confidence >= (tuning.SURE_CONFIDENCE if is_long else tuning.SURE_SHORT_CONFIDENCE)


class Searchable:
    """Extracted text, and whether a search of it finds a word that was read with this alphabet."""

    def __init__(self, text: str, alphabet: Collection[str]) -> None:
        text = plain(text)
        words = {text[start:end] for start, end in words_in(text)}
        self._keys = set(map(_key, words))
        self._keys.update(_key(re.sub("[.,]", "", figure)) for figure in _POINTED.findall(text))
        self._unspaced = _SPACE_OUTSIDE_KOREAN.sub("", text)
        self._alphabet = alphabet
        self._beyond_alphabet = [word for word in words if not word.isascii() and self._is_beyond(word)]

    def finds(self, word: str) -> bool:
        if kind_of(word[0]) == Kind.UNSPACED:
            return word in self._unspaced or any(self._may_hold(run, word) for run in self._beyond_alphabet)
        return _key(word) in self._keys or any(
            re.fullmatch("".join(map(self._pattern, other)), word) for other in self._beyond_alphabet
        )

    def _is_beyond(self, word: str) -> bool:
        """With some letters that the alphabet lacks. A word that is mostly such is a wrong map's."""
        lacking = sum(char not in self._alphabet for char in word if not char.isascii())
        most = tuning.LACKING_IDEOGRAPHS if kind_of(word[0]) == Kind.UNSPACED else 0.5
        return 0 < lacking <= most * (len(word) + 1 + (most > 0.5))

    def _may_hold(self, run: str, word: str) -> bool:
        return any(
            all(
                ours == theirs or ours not in self._alphabet
                for ours, theirs in zip(run[at:], word, strict=False)
            )
            for at in range(len(run) - len(word) + 1)
        )

    def _pattern(self, char: str) -> str:
        """A letter that the reader's data lacks may have been read as anything of its script."""
        if char in self._alphabet or char.isascii():
            return char
        if char >= "\u0370":
            return "[^ -~]"
        if char == "œ":
            return "[oc]?[eo]"
        accented = unicodedata.normalize("NFD", char)[0].isascii() or char in _PLAIN_LETTERS
        return "[a-z0-9é]{1,2}" if accented else char


def _key(word: str) -> str:
    """A word that mixes scripts keeps them, since no search finds it."""
    one_script = not any(char.isascii() and char.isalpha() for char in word)
    return as_latin(word) if one_script else _shapes(word)


def align(read: Sequence[LineWord], extracted: str) -> Alignment:
    pairs = [(at, char) for at, whole in enumerate(extracted) for char in plain(whole) if not char.isspace()]
    ours = _shapes("".join(char for _, char in pairs))
    spelt, confidences = _run_together(read)
    theirs = _shapes(spelt)
    places = [at for at, _ in pairs] + [len(extracted)]
    found = Alignment(set(), {}, [])
    for change, start, end, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if change == "equal" or end - start == last - first:
            found.sources.extend(range(at, at + 1) for at in places[start:end])
        else:
            found.sources.extend([range(places[start], places[max(start, end - 1)] + 1)] * (last - first))
        signs = not any(map(str.isalnum, ours[start:end] + theirs[first:last]))
        if end - start > 1 if change == "equal" else signs and end - start <= tuning.SIGNS_IN_A_ROW:
            found.agreed.update(places[start:end])
        elif change == "replace" and end - start == last - first:
            others = map(LineWord, spelt[first:last], confidences[first:last])
            found.replaced.update(
                pair for pair in zip(places[start:end], others, strict=True) if pair[1].text.isalnum()
            )
        elif change == "replace" and max(end - start, last - first) <= tuning.SIGNS_IN_A_ROW:
            other = LineWord(spelt[first:last], min(confidences[first:last]))
            found.replaced.update(dict.fromkeys(places[start:end] if other.text.isalnum() else (), other))
    return found


def as_latin(text: str) -> str:
    """With the Latin letters that Greek and Cyrillic ones look like."""
    return _shapes(text.translate(_AS_LATIN))


def _shapes(text: str) -> str:
    return text.translate(_LOOK_ALIKES)
