"""A page's evidence as coloured boxes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from ocrtriage.model.evidence import Box, coincide
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.model.thresholds import Thresholds

_LETTERS_A_SQUARE = 2  # of a row's ink
_THICKEST_TEXT = 0.1  # of the page. The box around a slanted watermark holds far more than its text
_LINE_LETTERS = Thresholds().line_letters
_FOR_ITS_INK = (Reason.SCANNED, Reason.IMAGE_TEXT, Reason.VECTOR_TEXT)


class Mark(StrEnum):
    TEXT = "text"
    DOUBTFUL_TEXT = "doubtful-text"
    WRONG_WORD = "wrong-word"
    PICTURE = "picture"
    INK = "ink"
    UNMATCHED_INK = "unmatched-ink"
    MINOR_INK = "minor-ink"
    MISSED = "missed"


class Marking(Struct, frozen=True):
    kind: Mark
    boxes: tuple[Box, ...]
    colour: str
    colour_name: str
    meaning: str


_LEGEND = {
    Mark.TEXT: ("#1a9850", "green", "text that can be extracted"),
    Mark.DOUBTFUL_TEXT: ("#e08a00", "orange", "text of which some may extract wrongly"),
    Mark.WRONG_WORD: ("#e08a00", "orange", "words that were found to extract wrongly"),
    Mark.PICTURE: ("#2166ac", "blue", "images and letter-like shapes"),
    Mark.INK: ("#d7191c", "red", "ink taken for writing, with no text behind it"),
    Mark.UNMATCHED_INK: ("#00838f", "teal", "ink that the detector matched to no text, though some extracts"),
    Mark.MINOR_INK: ("#6b7480", "grey", "ink that was let pass, as a logo would be"),
    Mark.MISSED: ("#8e24aa", "purple", "words that the audit could not find"),
}


def markings(
    page: PageResult,
    size: tuple[float, float],
    text_boxes: Sequence[Box],
    loose_rows: Sequence[Box],
    missed_words: Sequence[Box] = (),
) -> list[Marking]:
    """Return the boxes to draw on a page, by kind, for only the kinds that it has.

    Boxes are in fractions of the page. `loose_rows` are rows of ink that no text accounts for.
    """
    text = [box for box in text_boxes if min(_sides(box, size)) <= _THICKEST_TEXT * max(size)]
    wrong_words = page.evidence.wrong_words
    counting = _rows_that_count(page, size, loose_rows)
    with_text = {row for row in counting if _has_text(row, text, size)}
    boxes = {
        # The wrong words are a sample, so the rest is neither right nor wrong. A tint would also hide them.
        Mark.DOUBTFUL_TEXT if has_doubtful_text(page) else Mark.TEXT: [] if wrong_words else text,
        Mark.WRONG_WORD: wrong_words,
        Mark.PICTURE: page.evidence.pictures,
        Mark.INK: [row for row in loose_rows if row in counting and row not in with_text],
        Mark.UNMATCHED_INK: [row for row in loose_rows if row in with_text],
        Mark.MINOR_INK: [row for row in loose_rows if row not in counting],
        Mark.MISSED: missed_words,
    }
    shown = {kind: tuple(filter(None, map(_within_page, found))) for kind, found in boxes.items()}
    return [Marking(kind, found, *_LEGEND[kind]) for kind, found in shown.items() if found]


def boxes_of(markings: Iterable[Marking], kind: Mark) -> tuple[Box, ...]:
    return next((marking.boxes for marking in markings if marking.kind is kind), ())


def is_a_lines_worth(rows: Iterable[Box], size: tuple[float, float]) -> bool:
    """Whether the rows could hold a line's worth of letters, judged by their shapes."""
    sides = (sorted(_sides(row, size)) for row in rows)
    return sum(_LETTERS_A_SQUARE * along / across for across, along in sides if across) >= _LINE_LETTERS


def has_doubtful_text(page: PageResult) -> bool:
    """Whether some of the page's text is wrong, or is an OCR layer that could not be confirmed."""
    pixels = page.evidence.pixels
    has_layer = bool(pixels.covered_letters if pixels else page.evidence.hidden_chars)
    return page.has_wrong_text or (page.reason is Reason.UNCERTAIN and has_layer)


def _rows_that_count(page: PageResult, size: tuple[float, float], rows: Sequence[Box]) -> set[Box]:
    """Return the rows of ink to show as the reason why the page needs OCR.

    A logo or a signature is a picture with less than a line's worth, and must not look like a fault.
    """
    if not page.needs_ocr:
        return set()
    by_picture = defaultdict(list)
    for row in rows:
        around = (picture for picture in page.evidence.pictures if _holds_middle(picture, row))
        by_picture[min(around, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]), default=None)].append(
            row
        )
    counting = {row for group in by_picture.values() if is_a_lines_worth(group, size) for row in group}
    return counting or (set(rows) if page.reason in _FOR_ITS_INK else set())


def _has_text(row: Box, text_boxes: Sequence[Box], size: tuple[float, float]) -> bool:
    """Whether text lies along most of the row's length."""
    width, height = _sides(row, size)
    start, end = (0, 2) if width >= height else (1, 3)
    on_row = (box for box in text_boxes if coincide(box, row))
    covered = sum(min(box[end], row[end]) - max(box[start], row[start]) for box in on_row)
    return 2 * covered > row[end] - row[start]


def _holds_middle(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def _sides(box: Box, size: tuple[float, float]) -> tuple[float, float]:
    return (box[2] - box[0]) * size[0], (box[3] - box[1]) * size[1]


def _within_page(box: Box) -> Box | None:
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in box)
    return (left, top, right, bottom) if left < right and top < bottom else None
