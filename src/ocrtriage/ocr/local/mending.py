"""Second tries on the lines that a first pass over the page left doubtful or unread."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse

from msgspec.structs import replace

from ocrtriage.language.identify import UNLISTED, is_word, other_language, passages, word_share
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.local.pieces import (
    WIDE_GAP,
    around,
    pieces_of,
    read_in_pieces,
    runs_backwards,
)
from ocrtriage.ocr.pixels.letters import Box, Pixels
from ocrtriage.ocr.pixels.prepared import Prepared
from ocrtriage.ocr.quality import characters, mean_confidence, share_right

_SURE_LINE, _SURE_WORD, _SURE_NAME = 0.91, 0.85, 0.94
_PATIENCE = 6  # second tries in a row that gain nothing
_SPECK_CHARACTERS, _SPECK_SHARE = 12, 0.5
_MOST_UNREAD_ROWS = 400
_TALLEST_LINE = 2.5  # letter heights
_GLUED = 0.7
_LINE_WORDS, _MANY_WORDS, _PLAIN_GAIN = 16, 250, 0.8
_SMALL_PRINT = 14  # pixels
_LEGIBLE, _FEWEST_LETTERS = 0.75, 14


@dataclass
class Slot:
    """A place with writing in it, and the best reading of that so far."""

    box: Box
    line: Line
    score: float
    faulty: bool = False
    """The first pass left out words, or made one of several that lie far apart."""

    @property
    def is_noise(self) -> bool:
        """Specks, logos and signatures read as a few doubtful letters."""
        return self.score < _SPECK_SHARE and characters(self.line) < _SPECK_CHARACTERS


class Draft:
    """A level page's lines, in reading order."""

    def __init__(self, page: Prepared, lines: Iterable[Line], language: str | None) -> None:
        self.page = page
        self.slots = _without_strays([self._slot(line) for line in lines], page.height)
        read = (around(self.page, [word]) for slot in self.slots for word in slot.line.words)
        rest = page.without(box.grown(0.3 * page.height, 0.2 * page.height, page.pixels) for box in read)
        unread = [row for row in rest.rows if _could_be_writing(row, page.height)]
        for row in sorted(sorted(unread, key=lambda row: -row.width)[:_MOST_UNREAD_ROWS], key=unread.index):
            if not self._extend(row):
                self._add(row, language)

    @property
    def lines(self) -> list[Line]:
        """Without noise. Cells that were read one by one rejoin their row."""
        lines: list[Line] = []
        last = None
        for slot in self.slots:
            words = tuple(filterfalse(_is_speck, slot.line.words))
            if slot.is_noise or not characters(slot.line):
                continue
            if last and not self.page.has_columns and _continues(last, slot):
                lines[-1] = replace(lines[-1], words=lines[-1].words + words)
            else:
                lines.append(replace(slot.line, words=words))
            last = slot
        return lines

    @property
    def dropped_words(self) -> int:
        """Noise of the size of the print may as well be formulas or figures."""
        dropped = (slot for slot in self.slots if slot.is_noise and slot.box.height < 3 * self.page.height)
        return sum(any(map(str.isalnum, word.text)) for slot in dropped for word in slot.line.words)

    def main_language(self) -> str:
        """The data that most words were last read with."""
        used = Counter(slot.line.language or "" for slot in self.slots for _ in slot.line.words)
        return max(used, key=used.__getitem__, default="")

    def is_small_print(self, slot: Slot) -> bool:
        return slot.score < _SURE_LINE and slot.box.height < _SMALL_PRINT

    def doubtful(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.score < _SURE_LINE]

    def retry(
        self,
        slots: Iterable[Slot],
        read: Callable[[Slot, Pixels], Line],
        bonus: float = 0,
        *,
        whole: bool = True,
    ) -> None:
        """Keep the better reading of each. It gives up on a reader that gains nothing.

        Unless lines are to be read `whole`, the cells that are settled stay as they are.
        """
        patience, words_read = float(_PATIENCE), 0
        for slot in sorted(slots, key=lambda slot: -slot.box.width):
            line = read_in_pieces(self.page, slot.box, partial(read, slot), None if whole else slot.line)
            # Leaving out the hard words is no gain.
            score = share_right([line]) * min(1, _length(line) / max(1, 0.85 * _length(slot.line)))
            better = bool(line.words) and score + bonus > slot.score
            if better:
                slot.line, slot.score = line, score
            # A pattern of symbols reads a little better line after line, and never well.
            enough = _SPECK_SHARE if words_read < _MANY_WORDS else _PLAIN_GAIN
            words_read += len(line.words)
            patience = (
                _PATIENCE if better and score >= enough else patience - max(1, len(line.words) / _LINE_WORDS)
            )
            if patience <= 0:
                return

    def retry_words(
        self,
        read: Callable[[Pixels], Line],
        is_better: Callable[[Word, Word], bool],
        is_worth_it: Callable[[Word], bool] = lambda word: True,
    ) -> None:
        """Foreign names are no words of the page's language, and may have letters that its data lacks."""
        failures = 0
        for slot in self.slots:
            languages, words = (slot.line.language or "").split("+"), list(slot.line.words)
            for index, word in enumerate(() if slot.line.angle == 180 else words):
                if (
                    word.confidence >= _SURE_NAME
                    or UNLISTED.search(word.text)
                    or is_word(word.text, languages)
                ):
                    continue
                if word.width < 1.5 * self.page.height or failures >= 3 * _PATIENCE or not is_worth_it(word):
                    continue
                box = around(self.page, [word]).grown(
                    0.2 * self.page.height, 0.3 * self.page.height, self.page.pixels
                )
                found = read(box.of(self.page.pixels)).words
                failures += 1
                if len(found) == 1 and found[0].confidence >= _SURE_WORD and is_better(found[0], word):
                    words[index] = replace(word, text=found[0].text, confidence=found[0].confidence)
                    failures = 0
            if tuple(words) != slot.line.words:
                slot.line = replace(slot.line, words=tuple(words))
                slot.score = max(slot.score, share_right([slot.line]))

    def illegible(self) -> list[Slot]:
        """Long lines that may be in another script, or upside down. Formulas and headings are too short."""
        return [
            slot
            for slot in self.doubtful()
            if max(mean_confidence([slot.line]), share_right([slot.line])) < _LEGIBLE
            and _FEWEST_LETTERS * max(self.page.height, slot.box.height / 1.8)
            <= sum(piece.width for piece in pieces_of(self.page, slot.box))
        ]

    def foreign(self, language: str, installed: Sequence[str]) -> dict[str, list[Slot]]:
        """The lines that are in other languages of the same script."""
        slots = [slot for slot in self.slots if slot.line.language == language]
        texts = [slot.line.text for slot in slots]
        found = {other_language(" ".join(texts[passage]), [language]) for passage in passages(texts)}
        others = [name for name in installed if name in found]
        by_language: dict[str, list[Slot]] = {}
        for slot, text in zip(slots if others else (), texts, strict=False):
            best = max([language, *others], key=lambda name: word_share(text, [name]) or 0)
            if best != language:
                by_language.setdefault(best, []).append(slot)
        return by_language

    def _slot(self, line: Line) -> Slot:
        long = (word for word in line.words if word.width > 2 * self.page.height and len(word.text) > 1)
        glued = any(len(pieces_of(self.page, around(self.page, [word]))) > 1 for word in long)
        return Slot(
            around(self.page, line.words), line, min(share_right([line]), _GLUED if glued else 1), glued
        )

    def _extend(self, row: Box) -> bool:
        """Make an unread row part of the line that it lies in or touches, if there is one."""
        middle, reach = (row.top + row.bottom) / 2, WIDE_GAP * self.page.height
        for slot in self.slots:
            left, top, right, bottom = slot.box
            if top <= middle <= bottom and row.left < right + reach and row.right > left - reach:
                if row.height > 1.5 * slot.box.height or not slot.line.words:
                    continue
                slot.box = Box(min(left, row.left), top, max(right, row.right), bottom)
                read = _length(slot.line)
                slot.score, slot.faulty = slot.score * read / (read + row.width), True
                return True
        return False

    def _add(self, row: Box, language: str | None) -> None:
        """After what is left of it on its level, or else after the nearest line above."""

        def distance(index: int) -> tuple[bool, float]:
            box = self.slots[index].box
            drop = (row.top + row.bottom - box.top - box.bottom) / 2
            level = abs(drop) < self.page.height
            aside = max(0, row.left - box.right, box.left - row.right)
            return (box.left > row.left if level else drop < 0), 0.02 * aside if level else abs(drop) + aside

        nearest = min(range(len(self.slots)), key=distance, default=None)
        place = 0 if nearest is None or distance(nearest)[0] else nearest + 1
        self.slots.insert(place, Slot(row, Line((), 0, language), 0))


def _without_strays(slots: Sequence[Slot], height: float) -> list[Slot]:
    """Layout analysis makes lines that run down a column, and lines of another line's accents."""

    def is_stray(slot: Slot) -> bool:
        box = slot.box
        if box.height > max(_TALLEST_LINE * height, box.width):
            return True
        return any(
            other.score > slot.score + 0.3 and box.overlap(other.box) > 0.3 * box.width * box.height
            for other in slots
        )

    return [slot for slot in slots if slot.score >= _LEGIBLE or not is_stray(slot)]


def _is_speck(word: Word) -> bool:
    """Or what is left of a rule."""
    return not any(map(str.isalnum, word.text)) and (
        word.confidence < _SPECK_SHARE or (word.text == "|" and word.confidence < _SURE_WORD)
    )


def _continues(first: Slot, second: Slot) -> bool:
    middle = (second.box.top + second.box.bottom) / 2
    level = first.box.top < middle < first.box.bottom and second.box.height < 2 * first.box.height
    alike = first.line.language == second.line.language and not second.line.angle and first.line.angle != 180
    forwards = not runs_backwards([first.line, second.line])
    return level and alike and forwards and second.box.left >= first.box.right


def _could_be_writing(row: Box, height: float) -> bool:
    """A table's cell may hold one figure."""
    if row.width >= height:
        return row.height <= 6 * height
    return 0.8 * height <= row.height <= 2 * height and row.width >= 0.25 * row.height


def flipped(line: Line, strip: Pixels) -> Line:
    """A line that was read in a strip turned upside down, as it lies in the strip."""
    height, width = strip.shape
    words = (replace(word, x=width - word.x, y=height - word.y) for word in line.words)
    return replace(line, words=tuple(words), angle=180)


def _length(line: Line) -> float:
    return sum(word.width + word.height / 2 for word in line.words if any(map(str.isalnum, word.text)))
