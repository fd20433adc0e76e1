"""Read the lines of one page: each with a quick network, and its doubtful words with a second."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ocrtriage.language.names import ENGLISH
from ocrtriage.language.spelling import reordered
from ocrtriage.recognition.decoding import Token
from ocrtriage.recognition.frames import Frames
from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import Pixels
from ocrtriage.recognition.networks import LineNetwork, PaddleNetwork
from ocrtriage.recognition.note_marks import RAISED_DIGITS, note_mark
from ocrtriage.verification.consensus import (
    ChosenWord,
    first_reading,
    reconsidered,
    stretch_of,
    words_between,
)

# The chance under which a word gets a second opinion. No list protects names, figures and codes.
_DOUBTFUL_LISTED, _DOUBTFUL_OTHER, _DOUBTFUL_FIGURE = 0.97, 0.99, 0.997
_MOSTLY, _LONG_LINE, _POOR_WORD = 0.7, 6, 0.7
_MAY_BE_A_SIGN = re.compile(r"[$§&£€¥%#@°®*]|^[8S5]{1,2}$|\d[A-Z]")
_MAY_HAVE_A_NOTE, _SURE_LOSS = re.compile(r"[\w)]{2}[.,;]?[\d’”'\"°®*!?⁰¹²³⁴-⁹]\S{0,2}$"), 0.01


class ReadLine(NamedTuple):
    box: LineBox
    language: str
    frames: Frames
    """The first network's."""
    words: Sequence[ChosenWord]

    @property
    def text(self) -> str:
        """Good enough to tell its language: right-to-left words stay where the page has them."""
        return "".join(
            " " * word.token.after_space + reordered(word.token.text) for word in self.words
        ).strip()

    @property
    def is_long(self) -> bool:
        return self.box.length >= _LONG_LINE * self.box.height


def legibility(lines: Iterable[ReadLine]) -> float:
    """The share of the lines' length that is probably read right."""
    right = length = 0.0
    for box, _, _, words in lines:
        spelt = [word for word in words if any(map(str.isalnum, word.token.text))]
        widths = [word.token.end - word.token.start + 0.6 * box.height for word in spelt]
        right += sum(word.chance * width for word, width in zip(spelt, widths, strict=True))
        length += max(sum(widths), 0.8 * (box.length - 0.5 * box.height))
    return right / length if length > 0 else 0.0


class LineReader:
    def __init__(
        self,
        cleaned: Pixels,
        grey: Pixels,
        first: Callable[[str], LineNetwork],
        second: Callable[[str], LineNetwork | None],
    ) -> None:
        """The two functions give a language's networks."""
        self._cleaned, self._grey, self._first, self._second = cleaned, grey, first, second
        self._read: dict[tuple[LineBox, str], ReadLine] = {}

    def quickly(self, box: LineBox, language: str) -> ReadLine:
        """By the first network's likeliest labels."""
        if (box, language) not in self._read:
            frames = self._frames(self._first(language), box, 0, box.length)
            words = first_reading(frames, [language, ENGLISH])
            self._read[box, language] = ReadLine(box, language, frames, words)
        return self._read[box, language]

    def carefully(self, line: ReadLine) -> ReadLine:
        """Its doubtful words are searched for in the word list, and put to the second network."""
        box, language, frames, words = *line[:3], list(line.words)
        for span in reversed(list(_doubtful_spans(line.words))):
            start, end = stretch_of(line.words, span, frames) if line.words else (0, box.length)
            network = self._second(language)
            other = self._frames(network, box, start, min(end, box.length)) if network else None
            stretch = slice(span.start, span.stop)
            words[stretch] = reconsidered(
                words[stretch], frames.between(start, end), other, [language, ENGLISH]
            )
        if not (frames.alphabet.has("§") or self._second(language)):
            words = list(map(_unless_a_section_sign, words, [*words[1:], None]))
        line = line._replace(words=words)
        return line._replace(
            words=[part for at in range(len(words)) for part in self._with_note_mark(line, at)]
        )

    def in_other_languages(self, line: ReadLine, languages: Sequence[str]) -> ReadLine:
        """Words that read badly may be names in another of the languages that the user named."""
        words, others = list(line.words), [name for name in languages if name != line.language]
        # The careful reading may have dropped what neither of its networks can spell.
        first = self.quickly(line.box, line.language).words
        poor = groupby(range(len(first)), lambda at: first[at].chance < _DOUBTFUL_LISTED)
        for places in [list(run) for is_poor, run in poor if is_poor and others]:
            start, end = stretch_of(first, range(places[0], places[-1] + 1), line.frames)
            own, *rivals = (
                words_between(reading, start, end)
                for reading in (words, *(self.quickly(line.box, name).words for name in others))
            )
            best = max(rivals, key=_mean_chance)
            if _mean_chance(best) > max(_POOR_WORD, _mean_chance(own)):
                words = [word for word in words if word not in own] + best
        return line._replace(words=sorted(words, key=lambda word: word.token.start))

    def _with_note_mark(self, line: ReadLine, at: int) -> Sequence[ChosenWord]:
        word, network = line.words[at], self._second(line.language) or self._first(line.language)
        if not _MAY_HAVE_A_NOTE.search(word.token.text) or word.evidence.losses[0] < _SURE_LOSS:
            return [word]
        start, end = stretch_of(line.words, range(at, at + 1), line.frames)
        if not (found := note_mark(line.box, self._cleaned, start, end)):
            return [word]
        split, box = found
        room = round(box.height / 2)
        strip = np.pad(box.strip(self._cleaned), ((1, 1), (room, room)), constant_values=255)
        mark, base = (
            first_reading(network.frames(strip), []),
            self.quickly(line.box.part(start, split), line.language).words,
        )
        if len(mark) != 1 or len(base) != 1 or not mark[0].token.text.isdecimal():
            return [word]
        text, digits = base[0].token.text, mark[0].token.text.translate(RAISED_DIGITS)
        # Without a stop between them, a search would take the mark for the word's end.
        return [
            base[0]._replace(token=word.token._replace(text=text, end=split)),
            mark[0]._replace(token=Token(digits, split, word.token.end, text[-1].isalnum())),
        ]

    def _frames(self, network: LineNetwork, box: LineBox, start: float, end: float) -> Frames:
        """PP-OCR was trained on photos, and reads best what has not been cleaned."""
        pixels = self._grey if isinstance(network, PaddleNetwork) else self._cleaned
        return network.frames(box.part(start, end).strip(pixels), start)


def _mean_chance(words: Sequence[ChosenWord]) -> float:
    return sum(word.chance for word in words) / max(len(words), 1)


def _unless_a_section_sign(word: ChosenWord, following: ChosenWord | None) -> ChosenWord:
    """For a network that lacks that sign."""
    if following and following.token.text[0].isdigit() and re.fullmatch("[$8S]{1,2}", word.token.text):
        return word._replace(chance=min(word.chance, 0.5), runner_up="§" * len(word.token.text))
    return word


def _doubtful_spans(words: Sequence[ChosenWord]) -> Iterator[range]:
    def is_doubtful(word: ChosenWord) -> bool:
        """A network that lacks a sign is sure of the one that looks most like it."""
        text = word.token.text
        if any(map(str.isdigit, text)):
            limit = _DOUBTFUL_FIGURE
        elif word.evidence.is_listed or (text.isalpha() and len(text) < 3):
            limit = _DOUBTFUL_LISTED
        else:
            limit = _DOUBTFUL_OTHER
        return word.chance < limit or bool(_MAY_BE_A_SIGN.search(text))

    marked = list(map(is_doubtful, words))
    # A sign by itself is told by what follows it.
    is_sign = [bool(_MAY_BE_A_SIGN.match(word.token.text)) and len(word.token.text) < 3 for word in words]
    doubtful = [at for at in range(len(words)) if marked[at] or (at and is_sign[at - 1])]
    if sum(len(words[at].token.text) for at in doubtful) >= _MOSTLY * sum(
        len(word.token.text) for word in words
    ):
        yield range(len(words))
        return
    span = range(0)
    for at in doubtful:
        # A short word between two doubtful ones costs less than a further call.
        if span and sum(len(word.token.text) for word in words[span.stop : at]) <= 3:
            span = range(span.start, at + 1)
        else:
            yield from filter(None, [span])
            span = range(at, at + 1)
    yield from filter(None, [span])
