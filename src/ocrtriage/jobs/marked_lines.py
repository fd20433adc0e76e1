"""Match a page's markings to its lines of text, for the lists that `review` and `explain` show."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from ocrtriage.detect.markings import Mark, Marking, boxes_of
from ocrtriage.jobs.placed_text import TextLine, text_at
from ocrtriage.model.evidence import Box, around, coincide

_MAX_INK_ROWS = 8


class MarkedLine(Struct, frozen=True):
    words: list[tuple[str, bool]]
    """As they extract, each with whether it failed a check. Empty for a wrong word that is on no line."""
    box: Box | None
    wrong_words: list[Box] = []


class MarkedInk(Struct, frozen=True):
    box: Box
    extracted: str


class InkRows(Struct, frozen=True):
    rows: list[MarkedInk]
    has_more: bool


def split_lines(
    lines: Sequence[TextLine], wrong_words: Sequence[Box]
) -> tuple[list[MarkedLine], list[MarkedLine]]:
    """The lines that hold a wrong word, and the others. Each list is in the text's order."""
    by_line: dict[int | None, list[Box]] = defaultdict(list)
    for word in wrong_words:
        by_line[_line_at(lines, word)].append(word)
    failed = [_marked(line, by_line[index]) for index, line in enumerate(lines) if index in by_line]
    failed += [MarkedLine([], word, [word]) for word in by_line[None]]
    return failed, [_marked(line, []) for index, line in enumerate(lines) if index not in by_line]


def ink_rows(lines: Sequence[TextLine], markings: Sequence[Marking], kind: Mark) -> InkRows:
    """The first rows of one kind of ink, from top to bottom, with whatever extracts there."""
    boxes = boxes_of(markings, kind)
    shown = sorted(boxes[:_MAX_INK_ROWS], key=lambda box: box[1])
    return InkRows([MarkedInk(box, text_at(lines, box)) for box in shown], len(boxes) > len(shown))


def _line_at(lines: Sequence[TextLine], box: Box) -> int | None:
    """The index of the line whose words cover most of `box`, or None. Lines' boxes may overlap."""

    def covered(index: int) -> float:
        return sum(_shared_area(word.box, box) for word in lines[index].words if word.box)

    near = (index for index, line in enumerate(lines) if line.box and coincide(line.box, box))
    return max(near, key=covered, default=None)


def _shared_area(one: Box, other: Box) -> float:
    width, height = (min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1))
    return max(width, 0) * max(height, 0)


def _marked(line: TextLine, wrong: list[Box]) -> MarkedLine:
    """The line with each word flagged if it lies at one of the `wrong` boxes."""
    words: list[tuple[str, bool]] = []
    for word in line.words:
        failed = any(word.box and coincide(word.box, box) for box in wrong)
        # Failed neighbours get one mark, since the space between them may be the fault.
        joins = failed and words and words[-1][1]
        words.append((f"{words.pop()[0]} {word.text}" if joins else word.text, failed))
    return MarkedLine(words, line.box and around([line.box, *wrong]), wrong)
