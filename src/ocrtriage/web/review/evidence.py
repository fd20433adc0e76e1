"""Sort a page's lines and ink into the lists that the review page shows."""

from collections.abc import Sequence

from msgspec import Struct

from ocrtriage.detect.markings import Mark, Marking
from ocrtriage.jobs.placed_text import TextLine, coincide, text_at
from ocrtriage.model.evidence import Box

FAILED_WORD_MARKS = (Mark.DOUBTFUL_TEXT, Mark.MISSED)
_MAX_INK_ROWS = 8


class Line(Struct, frozen=True):
    words: list[tuple[str, bool]]
    """As they extract, each with whether it failed a check."""
    box: Box | None
    failed_boxes: list[Box] = []


class InkRow(Struct, frozen=True):
    box: Box
    extracted: str
    """Empty if the detector is right that there is no text."""


class InkRows(Struct, frozen=True):
    rows: list[InkRow]
    has_more: bool


def split_lines(lines: Sequence[TextLine], markings: Sequence[Marking]) -> tuple[list[Line], list[Line]]:
    """The lines that hold a failed word, and the others. Each list is in the text's order."""
    kinds = set(FAILED_WORD_MARKS)
    if not _boxes(markings, Mark.TEXT):
        kinds.remove(Mark.DOUBTFUL_TEXT)  # it then covers all of the text, and singles out no word
    boxes = _boxes(markings, *kinds)
    marked = [_mark_words(line, boxes) for line in lines]
    return [line for line in marked if line.failed_boxes], [line for line in marked if not line.failed_boxes]


def ink_rows(lines: Sequence[TextLine], markings: Sequence[Marking], kind: Mark) -> InkRows:
    """The first rows of one kind of ink, from top to bottom."""
    boxes = _boxes(markings, kind)
    shown = sorted(boxes[:_MAX_INK_ROWS], key=lambda box: box[1])
    return InkRows([InkRow(box, text_at(lines, box)) for box in shown], len(boxes) > len(shown))


def _mark_words(line: TextLine, failed: Sequence[Box]) -> Line:
    on_line = [box for box in failed if line.box and coincide(line.box, box)]
    words = [(word.text, any(word.box and coincide(word.box, box) for box in on_line)) for word in line.words]
    return Line(words, line.box, on_line)


def _boxes(markings: Sequence[Marking], *kinds: Mark) -> list[Box]:
    return [box for marking in markings if marking.kind in kinds for box in marking.boxes]
