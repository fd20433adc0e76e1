"""Read the lines of one page: each with a quick network, and its doubtful words with a second."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ocrtriage.language.names import ENGLISH
from ocrtriage.language.spelling import IDEOGRAPH, reordered
from ocrtriage.recognition.decoding import Token
from ocrtriage.recognition.frames import Frames
from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import Pixels
from ocrtriage.recognition.networks import LineNetwork, PaddleNetwork
from ocrtriage.recognition.word_parts import RAISED_DIGITS, note_mark, widest_gap
from ocrtriage.verification.consensus import (
    ChosenWord,
    first_reading,
    reconsidered,
    stretch_of,
    words_between,
)

# The chance under which a word gets a second opinion. No list protects names, figures and codes.
_DOUBTFUL_LISTED, _DOUBTFUL_OTHER, _DOUBTFUL_FIGURE = 0.97, 0.99, 0.997
_FAIRLY_SURE, _ROUND, _AT_ONCE = 0.9, 64, 24
_FIGURE, _FIGURE_AND_LETTER = re.compile(r"[\d.,%]+"), re.compile(r"[0-9][A-Za-z]|[A-Za-z§][0-9]")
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
        """The line's text, good enough to tell its language: right-to-left words stay in page order."""
        return "".join(
            " " * word.token.after_space + reordered(word.token.text) for word in self.words
        ).strip()

    @property
    def is_long(self) -> bool:
        return self.box.length >= _LONG_LINE * self.box.height


class _Doubt(NamedTuple):
    """A run of doubtful words in one line."""

    line_number: int
    line: ReadLine
    span: range

    @property
    def words(self) -> Sequence[ChosenWord]:
        return self.line.words[self.span.start : self.span.stop]

    @property
    def stretch(self) -> tuple[float, float]:
        return stretch_of(self.line.words, self.span, self.line.frames)

    @property
    def shape(self) -> float:
        """Its length, in its own heights."""
        start, end = self.stretch
        return (min(end, self.line.box.length) - start) / self.line.box.height

    @property
    def is_plain_figure(self) -> bool:
        return (
            len(self.span) == 1
            and self.words[0].chance > _FAIRLY_SURE
            and bool(_FIGURE.fullmatch(self.words[0].token.text))
        )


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
        """`first` and `second` give a language's networks. `grey` is the page before it was cleaned."""
        self._cleaned, self._grey, self._first, self._second = cleaned, grey, first, second
        self._read: dict[tuple[LineBox, str], ReadLine] = {}

    def quickly(self, box: LineBox, language: str) -> ReadLine:
        """Read a line by the first network's likeliest labels. The result is cached."""
        if (box, language) not in self._read:
            frames = (network := self._first(language)).frames(self._strip(network, box, 0, box.length))
            words = first_reading(frames, [language, ENGLISH])
            self._read[box, language] = ReadLine(box, language, frames, words)
        return self._read[box, language]

    def carefully(self, lines: Sequence[ReadLine]) -> list[ReadLine]:
        """Return the lines with their doubtful words reread, by the word list and the second network.

        The least sure figures come first. Once a whole round of them stands, the surer ones are not reread.
        """
        doubts = [
            _Doubt(at, line, span) for at, line in enumerate(lines) for span in _doubtful_spans(line.words)
        ]
        figures = sorted((d for d in doubts if d.is_plain_figure), key=lambda d: _mean_chance(d.words))
        answers = list(self._second_opinions([doubt for doubt in doubts if not doubt.is_plain_figure]))
        for start in range(0, len(figures), _ROUND):
            answers += self._second_opinions(figures[start : start + _ROUND])
            if all(_texts(doubt.words) == _texts(answer) for doubt, answer in answers[-_ROUND:]):
                break
        words = [list(line.words) for line in lines]
        for doubt, answer in sorted(answers, key=lambda pair: -pair[0].span.start):
            words[doubt.line_number][doubt.span.start : doubt.span.stop] = answer
        return [self._finished(line._replace(words=own)) for line, own in zip(lines, words, strict=True)]

    def _second_opinions(self, doubts: Sequence[_Doubt]) -> Iterator[tuple[_Doubt, list[ChosenWord]]]:
        """Reread the doubtful runs in batches, and yield each with the words chosen for it."""
        for language in dict.fromkeys(doubt.line.language for doubt in doubts):
            own = sorted((d for d in doubts if d.line.language == language), key=lambda d: d.shape)
            for start in range(0, len(own), _AT_ONCE):
                asked, network = own[start : start + _AT_ONCE], self._second(language)
                stretches = [doubt.stretch for doubt in asked]
                others: Sequence[Frames | None] = [None] * len(asked)
                if network:
                    strips = [self._strip(network, doubt.line.box, *doubt.stretch) for doubt in asked]
                    others = network.frames_of_each(strips, [start for start, _ in stretches])
                for doubt, stretch, other in zip(asked, stretches, others, strict=True):
                    first = doubt.line.frames.between(*stretch)
                    yield doubt, reconsidered(doubt.words, first, other, [language, ENGLISH])

    def frames_at(self, line: ReadLine, span: range, ink: tuple[float, float]) -> list[Frames]:
        """Each network's frames around the x range `ink`, where the words in `span`, if any, lie."""
        start = line.words[span.start - 1].token.end if span.start else -math.inf
        end = line.words[span.stop].token.start if span.stop < len(line.words) else math.inf
        reach = line.box.height
        start, end = max((start + ink[0]) / 2, ink[0] - reach, 0), min((end + ink[1]) / 2, ink[1] + reach)
        frames = [line.frames.between(start, end)]
        if start < min(end, line.box.length) and (network := self._second(line.language)):
            frames.append(network.frames(self._strip(network, line.box, start, end), start))
        return frames

    def _finished(self, line: ReadLine) -> ReadLine:
        """Fix what the networks cannot tell: section signs, footnote marks and lost spaces."""
        if not (line.frames.alphabet.has("§") or self._second(line.language)):
            line = line._replace(words=list(map(_unless_a_section_sign, line.words, [*line.words[1:], None])))
        for parted in (self._with_note_mark, self._with_lost_space):
            line = line._replace(words=[part for at in range(len(line.words)) for part in parted(line, at)])
        return line

    def in_other_languages(self, line: ReadLine, languages: Sequence[str]) -> ReadLine:
        """Replace poorly read words, such as foreign names, by a better reading in another of `languages`."""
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
        """The word at `at`, split in two if its ink ends in a raised footnote number."""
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

    def _with_lost_space(self, line: ReadLine, at: int) -> Sequence[ChosenWord]:
        """The word at `at`, split in two if its ink has a gap between a figure and a letter."""
        # Both networks run a figure and a letter together, as codes have them, across a narrow space.
        word = line.words[at]
        if not _FIGURE_AND_LETTER.search(text := word.token.text):
            return [word]
        start, end = stretch_of(line.words, range(at, at + 1), line.frames)
        found = widest_gap(line.box.part(start, min(end, line.box.length)).strip(self._cleaned), len(text))
        if not (found and _FIGURE_AND_LETTER.match(text, found[0] - 1)):
            return [word]
        count, place = found[0], start + found[1]
        tokens = (
            word.token._replace(text=text[:count], end=place - 1),
            Token(text[count:], place + 1, word.token.end, True),
        )
        return [word._replace(token=token, runner_up="") for token in tokens]

    def _strip(self, network: LineNetwork, box: LineBox, start: float, end: float) -> Pixels:
        """Cut out part of a line for a network. PP-OCR, trained on photos, gets the uncleaned pixels."""
        pixels = self._grey if isinstance(network, PaddleNetwork) else self._cleaned
        return box.part(start, min(end, box.length)).strip(pixels)


def _texts(words: Sequence[ChosenWord]) -> list[str]:
    return [word.token.text for word in words]


def _mean_chance(words: Sequence[ChosenWord]) -> float:
    return sum(word.chance for word in words) / max(len(words), 1)


def _unless_a_section_sign(word: ChosenWord, following: ChosenWord | None) -> ChosenWord:
    """Doubt a `$`, `8` or `S` before a number, with `§` as its runner-up. For a network that lacks `§`."""
    if following and following.token.text[0].isdigit() and re.fullmatch("[$8S]{1,2}", word.token.text):
        return word._replace(chance=min(word.chance, 0.5), runner_up="§" * len(word.token.text))
    return word


def _doubtful_spans(words: Sequence[ChosenWord]) -> Iterator[range]:
    """Yield the ranges of words that need a second opinion: the whole line, if most of it does."""

    def is_doubtful(word: ChosenWord) -> bool:
        """Whether it is unsure, or may be a sign: a network that lacks one is sure of a look-alike."""
        text = word.token.text
        if any(map(str.isdigit, text)):
            limit = _DOUBTFUL_FIGURE
        elif word.evidence.is_listed or (text.isalpha() and len(text) < 3):
            limit = _DOUBTFUL_LISTED
        else:
            limit = _DOUBTFUL_OTHER
        return word.chance < limit or bool(_MAY_BE_A_SIGN.search(text))

    marked = list(map(is_doubtful, words))
    # Among ideographs, as in a date, Tesseract's networks drop digits without a doubt.
    for at in range(len(words)):
        if IDEOGRAPH.match(words[at].token.text):
            around = range(max(at - 2, 0), min(at + 2, len(words)))
            for near in (near for near in around if words[near].token.text[-1].isdigit()):
                marked[at] = marked[near] = True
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
