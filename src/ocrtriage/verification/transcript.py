"""Find where on a page each word of a transcript stands. A transcript has no boxes, and any order.

Words are first paired with the local words that they resemble. What is left may go on ink that reads as
nothing like it, if that ink lies beside its neighbours' and is of its size. Any other word gets no place.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise, product
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from ocrtriage.language.spelling import UNSPACED_CHARACTER, folded, without_accents
from ocrtriage.recognition.decoding import Token
from ocrtriage.verification.consensus import ChosenWord

# Each round looks for what is still unpaired: the least characters of it, and the least likeness in percent.
_ROUNDS = ((16, 85), (16, 65), (5, 85), (5, 70), (1, 99), (12, 50), (3, 65))
_GROUPS = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2))  # networks split and join words
_LEAST_LIKENESS, _GROUP_COST = 0.36, 0.6
_TAKEN = "\0"
_LEGIBLE = 0.8  # the chance of local words that leave no room for others
_USUAL_PITCH, _FIT = 0.4, 1.6  # of a line's height; how much longer or shorter than its ink a text may be
_LONG_LINE = 6  # in its own heights
_ECHO = 3  # words in a row
_ALIKE, _LOST_SHARE = 70, 0.35


class Claim(NamedTuple):
    """A word of the transcript, or one character of a script that has no spaces."""

    text: str
    after_space: bool = True
    starts_line: bool = False
    """Or a table's cell."""
    is_remark: bool = False
    """It may be the writer's own word, so ink of the right size is no reason to believe it."""


class InkLine(NamedTuple):
    """A line of the page, in the direction in which it is read."""

    words: Sequence[ChosenWord]
    ink: NDArray[np.bool_]
    """For each column of pixels."""
    height: float


class WordPlacement(NamedTuple):
    line: int
    words: range
    """The local words that stand there. There may be none."""
    claimed: Sequence[Token]


class _Stretch(NamedTuple):
    line: int
    words: range
    start: float
    end: float
    claims: range = range(0)


def place(claims: Sequence[Claim], lines: Sequence[InkLine]) -> list[WordPlacement]:
    """Position a transcript's words on a page's `lines`, which are in reading order.

    Words that match no ink are left out.
    """
    pairing = _Pairing(claims, lines)
    for shortest, least in _ROUNDS:
        for line, words in pairing.unpaired(shortest):
            pairing.pair(line, words, least)
    stretches = [each for at, line in enumerate(lines) for each in _with_gaps(at, line, pairing.pairs[at])]
    _Filling(claims, lines, stretches).fill()
    invented = _inventions(claims, lines, stretches)
    return [
        WordPlacement(each.line, each.words, _spread(claims, each, lines[each.line]))
        for each in stretches
        if each.claims and invented.isdisjoint(each.claims)
    ]


def _inventions(claims: Sequence[Claim], lines: Sequence[InkLine], stretches: Sequence[_Stretch]) -> set[int]:
    """Return the indexes of claimed words that were probably made up.

    They are passages of which much found no ink. The rest of such a one found some only by chance.
    """
    placed, is_doubtful = set[int](), [True] * len(claims)
    for each in stretches:
        own = "".join(_key(lines[each.line].words[at].token.text) for at in each.words)
        placed.update(each.claims)
        if fuzz.ratio(own, "".join(_key(claims[at].text) for at in each.claims)) >= _ALIKE:
            is_doubtful[each.claims.start : each.claims.stop] = [False] * len(each.claims)
    invented = set[int]()
    for passage in _passages(claims, is_doubtful):
        lost = [at for at in passage if at not in placed and any(map(str.isalnum, claims[at].text))]
        if len(lost) > max(1, _LOST_SHARE * len(passage)):
            invented.update(passage)
    return invented


def _passages(claims: Sequence[Claim], marked: Sequence[bool]) -> Iterator[range]:
    """Runs of marked claims, cut at the transcript's line breaks."""
    for run in _runs(marked):
        breaks = [at for at in run[1:] if claims[at].starts_line]
        yield from (range(*ends) for ends in pairwise([run.start, *breaks, run.stop]))


def _key(text: str) -> str:
    return folded(without_accents(text).lower())


def _spaced(text: str) -> str:
    return _key(text) if UNSPACED_CHARACTER.match(text) else f"{_key(text)} "


def _size(text: str) -> int:
    """A word's width in Latin letters, with the space after it."""
    return 2 if UNSPACED_CHARACTER.match(text) else len(text) + 1


class _Pairing:
    """Pairs the words of local OCR with the transcript's words that resemble them."""

    def __init__(self, claims: Sequence[Claim], lines: Sequence[InkLine]) -> None:
        self._lines, self._keys = lines, [_key(claim.text) for claim in claims]
        spaced = [_spaced(claim.text) for claim in claims]
        self._free, self._starts = " " + "".join(spaced), list(accumulate(map(len, spaced), initial=1))
        self._taken = [False] * len(claims)
        self.pairs: list[list[_Stretch]] = [[] for _ in lines]

    def unpaired(self, shortest: int) -> Iterator[tuple[int, range]]:
        """Yield each run of unpaired local words longer than `shortest` characters, with its line."""
        for at, line in enumerate(self._lines):
            paired = {word for pair in self.pairs[at] for word in pair.words}
            for run in _runs([word not in paired for word in range(len(line.words))]):
                if sum(_size(line.words[word].token.text) for word in run) > shortest:
                    yield at, run

    def pair(self, line: int, words: range, least: int) -> None:
        """Pair a run of local words with the most similar free passage, if `least` percent alike.

        Adds to `pairs`. Of passages that are equally alike, the first after their neighbours' is taken.
        """
        tokens = [self._lines[line].words[at].token for at in words]
        wanted = " " * (not UNSPACED_CHARACTER.match(tokens[0].text))
        wanted += "".join(_spaced(token.text) for token in tokens)
        cursor, margin = self._starts[self._claim_before(line, words.start)] - 1, _TAKEN * len(wanted)
        text = margin + self._free[cursor:] + margin + self._free[: cursor + 1] + margin
        if (start := text.find(wanted)) < 0:
            if not (found := fuzz.partial_ratio_alignment(wanted, text, score_cutoff=least)):
                return
            start = found.dest_start
        start += cursor - len(margin)
        if start + len(wanted) / 2 > len(self._free) + len(margin) / 2:
            start -= len(self._free) + len(margin)
        slack = len(wanted) // 6
        first = max(bisect_right(self._starts, start + 1 - slack) - 1, 0)
        last = min(bisect_left(self._starts, start + len(wanted) + slack), len(self._keys))
        keys = [None if self._taken[at] else self._keys[at] for at in range(first, last)]
        for own, other in _aligned([_key(token.text) for token in tokens], keys):
            claims, ends = range(first + other.start, first + other.stop), (own[0], own[-1])
            where = tokens[ends[0]].start, tokens[ends[1]].end
            self.pairs[line].append(_Stretch(line, words[own.start : own.stop], *where, claims))
            self._taken[claims.start : claims.stop] = [True] * len(claims)
            left, right = self._starts[claims.start], self._starts[claims.stop]
            right -= self._free[right - 1] == " "
            self._free = self._free[:left] + _TAKEN * (right - left) + self._free[right:]
        self.pairs[line].sort(key=lambda pair: pair.words.start)

    def _claim_before(self, line: int, word: int) -> int:
        """Return the index after the last claim that is paired before this word, or 0."""
        earlier = (pair for at in range(line, -1, -1) for pair in reversed(self.pairs[at]))
        return next((p.claims.stop for p in earlier if p.line < line or p.words.start < word), 0)


def _aligned(own: Sequence[str], other: Sequence[str | None]) -> Iterator[tuple[range, range]]:
    """Align two lists of words to share the most characters, and yield the paired ranges, last first.

    None is a word that is already taken.
    """
    best = [[(0.0, 0, 0)] * (len(other) + 1) for _ in range(len(own) + 1)]
    for i, j in product(range(1, len(own) + 1), range(1, len(other) + 1)):
        options = [(best[i - 1][j][0], 1, 0), (best[i][j - 1][0], 0, 1)]
        for a, b in _GROUPS:
            if a <= i and b <= j and None not in (group := other[j - b : j]):
                left, right = "".join(own[i - a : i]), "".join(map(str, group))
                gain = 2 * LCSseq.similarity(left, right) - _LEAST_LIKENESS * (len(left) + len(right))
                gain -= _GROUP_COST * (a + b - 2) + _LEAST_LIKENESS * abs(len(left) - len(right))
                options += [(best[i - a][j - b][0] + gain, a, b)] * (gain > 0)
        best[i][j] = max(options, key=lambda option: option[0])
    i, j = len(own), len(other)
    while i and j:
        _, a, b = best[i][j]
        if a and b:
            yield range(i - a, i), range(j - b, j)
        i, j = i - a, j - b


def _runs(marked: Sequence[bool]) -> Iterator[range]:
    for is_marked, run in groupby(range(len(marked)), marked.__getitem__):
        if is_marked:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def _with_gaps(number: int, line: InkLine, pairs: Sequence[_Stretch]) -> Iterator[_Stretch]:
    """A line's pairs, and between them the ink that none accounts for."""
    count, length, reach = len(line.words), len(line.ink), line.height / 3
    edges = _Stretch(number, range(0), 0, -reach), _Stretch(number, range(count, count), length + reach, 0)
    for before, after in pairwise([edges[0], *pairs, edges[1]]):
        words = range(before.words.stop, after.words.start)
        start = max(round(before.end + reach), 0)
        inked = np.flatnonzero(line.ink[start : max(round(after.start - reach), 0)])
        places = list(map(float, start + inked))
        if words:
            places += [line.words[words[0]].token.start, line.words[words[-1]].token.end]
        if words or len(places) > reach:
            yield _Stretch(number, words, min(places), max(places))
        if after.claims:
            yield after


class _Filling:
    """Assigns unpaired claims to the gaps among `stretches`, in place, a transcript line at a time."""

    def __init__(self, claims: Sequence[Claim], lines: Sequence[InkLine], stretches: list[_Stretch]) -> None:
        self._claims, self._lines, self._stretches = claims, lines, stretches
        self._places = {claim: at for at, each in enumerate(stretches) for claim in each.claims}
        self._places |= {-1: -1, len(claims): len(stretches)}
        pitches: list[list[float]] = [[] for _ in lines]
        for each in stretches:
            if (size := self._size_of(each.claims)) > 3:
                pitches[each.line].append(self._width(each) / size)
        usual = median([pitch for line in pitches for pitch in line] or [_USUAL_PITCH])
        self._pitches = [median([*line, usual]) for line in pitches]

    def fill(self) -> None:
        """Put each unplaced passage on the ink after the word before it, or else before the word after it."""
        pieces = list(self._pieces())
        for way in (1, -1):
            for piece in pieces[::way]:
                beside = piece.start - 1 if way > 0 else piece.stop
                if piece.start not in self._places and beside in self._places:
                    self._put(piece, self._places[beside], way)

    def _pieces(self) -> Iterator[range]:
        """Return the unplaced passages, apart from remarks and loops: words that recur in the same order."""
        texts = [claim.text for claim in self._claims]
        is_open = [at not in self._places and not claim.is_remark for at, claim in enumerate(self._claims)]
        seen = set[tuple[str, ...]]()
        for at in sorted(range(len(texts) - _ECHO + 1), key=lambda at: is_open[at : at + _ECHO]):
            if (phrase := tuple(texts[at : at + _ECHO])) in seen and all(
                each not in self._places for each in range(at, at + _ECHO)
            ):
                is_open[at : at + _ECHO] = [False] * _ECHO
            seen.add(phrase)
        return _passages(self._claims, is_open)

    def _put(self, piece: range, beside: int, way: int) -> None:
        """Assign a passage to the gaps after (`way` 1) or before (-1) stretch `beside`, if it fits."""
        size, gaps, rooms = self._size_of(piece), list[int](), list[float]()
        at = beside + way
        while 0 <= at < len(self._stretches) and self._is_gap(self._stretches[at]) and sum(rooms) < size:
            gaps.append(at)
            rooms.append(self._width(self._stretches[at]) / self._pitches[self._stretches[at].line])
            at += way

        def misfit(span: slice) -> float:
            room = sum(rooms[span]) + 1
            return max(room / (size + 1), (size + 1) / room)

        # The nearest gap may be a speck. Text goes on in the next line only from a long one.
        spans = [slice(first, last + 1) for last in range(len(gaps)) for first in range(min(last, 1) + 1)]
        spans = [span for span in spans if all(map(self._may_wrap, gaps[span][::way][:-1]))]
        if not spans or misfit(span := min(spans, key=misfit)) > _FIT:
            return
        gaps, ends = gaps[span][::way], list(accumulate(rooms[span][::way]))
        sizes = [_size(self._claims[claim].text) for claim in piece]
        for claim, own, end in zip(piece, sizes, accumulate(sizes), strict=True):
            self._places[claim] = at = gaps[bisect_left(ends, (end - own / 2) / size * ends[-1])]
            first = min(self._stretches[at].claims, default=claim)
            self._stretches[at] = self._stretches[at]._replace(claims=range(first, claim + 1))

    def _may_wrap(self, gap: int) -> bool:
        line = self._lines[self._stretches[gap].line]
        return len(line.ink) >= _LONG_LINE * line.height

    def _is_gap(self, stretch: _Stretch) -> bool:
        """Whether a stretch has no claim yet, and no local words that are legible."""
        words = self._lines[stretch.line].words[stretch.words.start : stretch.words.stop]
        sureness = sum((word.chance - _LEGIBLE) * len(word.token.text) for word in words)
        return not stretch.claims and sureness <= 0

    def _width(self, stretch: _Stretch) -> float:
        """A stretch's width with one space, in heights of its line."""
        return (stretch.end - stretch.start) / self._lines[stretch.line].height + _USUAL_PITCH

    def _size_of(self, claims: range) -> int:
        return sum(_size(self._claims[at].text) for at in claims)


def _spread(claims: Sequence[Claim], stretch: _Stretch, line: InkLine) -> list[Token]:
    """Divide a stretch among its claimed words by their lengths. Cuts snap to nearby gaps in the ink."""
    own = claims[stretch.claims.start : stretch.claims.stop]
    ends = list(accumulate(_size(claim.text) for claim in own))
    step, cuts = (stretch.end - stretch.start) / ends[-1], [stretch.start]
    blanks = list(_runs((~line.ink).tolist())) if len(own) > 1 else []
    for end in ends[:-1]:
        cut = stretch.start + step * end
        near = [
            (len(run) - abs(middle - cut) / 3, middle)
            for run in blanks
            if cuts[-1] < (middle := (run.start + run.stop) / 2) < stretch.end
            and abs(middle - cut) < 2 * step
        ]
        cuts.append(max(near)[1] if near else max(cut, cuts[-1]))
    spans = pairwise([*cuts, stretch.end])
    return [Token(claim.text, *span, claim.after_space) for claim, span in zip(own, spans, strict=True)]
