"""Whether OCR read a line's worth of words that a page's native text lacks."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ocrtriage.model.evidence import Box
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.model.ocr import Line, Word

SURE = 0.85
LINE_LETTERS = 30
LINE_WORDS = 4
_WORD_LETTERS = 3  # shorter words are read into specks, and are found in any text
_MOST_OF_A_LINE = 0.6
_WORDS_IN_A_ROW = 3
_SHARE_OF_A_BAD_LAYER = 0.25
_EXCERPT_WORDS, _BOXES_KEPT = 12, 300
_FIRST_IDEOGRAPH = "\u2e80"
# What OCR confuses, has no accent for, or reads as Latin because it looks the same.
_LOOK_ALIKES = str.maketrans("1iı0łđøавекмнорстухαβεηικμνορτυχ", "llloldoabekmhopctyxabehlkmnoptyx")


class _Read(NamedTuple):
    word: Word
    line: int
    folded: str

    @property
    def letters(self) -> int:
        """An ideograph says as much as a syllable."""
        return sum(2 if char >= _FIRST_IDEOGRAPH else 1 for char in self.folded)


def compare(lines: Sequence[Line], own_text: str, page_size: tuple[float, float]) -> PageCheck:
    """`lines` is what OCR read on the whole page, and `page_size` is in the units of its words."""
    read = [_Read(word, at, _fold(word.text)) for at, line in enumerate(lines) for word in line.words]
    read = [item for item in read if item.letters >= _WORD_LETTERS]
    sure = [item for item in read if item.word.confidence >= SURE]
    absent = _absent(sure, _fold(own_text))
    if _letters(list(absent)) >= _SHARE_OF_A_BAD_LAYER * _letters(sure):
        missing = [item for item in sure if item in absent]
    else:
        missing = list(_clustered(sure, absent))
    if _letters(missing) >= LINE_LETTERS and len(missing) >= LINE_WORDS:
        return PageCheck(
            Finding.MISS,
            len(sure),
            len(missing),
            " ".join(item.word.text for item in missing[:_EXCERPT_WORDS]),
            tuple(_box(item.word, lines[item.line], page_size) for item in missing[:_BOXES_KEPT]),
        )
    unsure = _letters(read) - _letters(sure)
    faint = unsure >= LINE_LETTERS and unsure > _letters(sure)
    return PageCheck(Finding.FAINT if faint else Finding.CLEAR, len(sure), len(missing))


def _fold(text: str) -> str:
    """Letters and digits alone, so that hyphens, ligatures, accents and spacing make no difference."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())
    return "".join(letters).translate(_LOOK_ALIKES)


def _absent(sure: Sequence[_Read], text: str) -> set[_Read]:
    """Words are counted, so order does not matter, and one real word cannot stand for ten pictured ones."""
    alike = defaultdict(list)
    for item in sure:
        alike[item.folded].append(item)
    absent: set[_Read] = set()
    for folded, items in alike.items():
        # Right-to-left text is often stored backwards.
        there = text.count(folded) or (0 if folded.isascii() else text.count(folded[::-1]))
        elsewhere = [item for item in items if not item.word.native_match]
        absent.update(elsewhere[: max(0, len(items) - there)])
    return absent


def _clustered(sure: Sequence[_Read], absent: set[_Read]) -> Iterator[_Read]:
    """Leave out the odd absent word among present ones: that is a misreading, by this OCR or an earlier."""
    for _, group in groupby(sure, lambda item: item.line):
        line = list(group)
        runs = [list(run) for is_absent, run in groupby(line, absent.__contains__) if is_absent]
        mostly = sum(map(_letters, runs)) >= _MOST_OF_A_LINE * _letters(line)
        yield from (item for run in runs if mostly or len(run) >= _WORDS_IN_A_ROW for item in run)


def _letters(items: Sequence[_Read]) -> int:
    return sum(item.letters for item in items)


def _box(word: Word, line: Line, page_size: tuple[float, float]) -> Box:
    dx, dy = map(abs, line.direction)
    across, down = (dx * word.width + dy * word.height) / 2, (dy * word.width + dx * word.height) / 2
    edges = (word.x - across, word.y - down, word.x + across, word.y + down)
    left, top, right, bottom = (
        round(edge / side, 4) for edge, side in zip(edges, page_size * 2, strict=True)
    )
    return left, top, right, bottom
