"""A page's native text as lines and words with their boxes, to show beside its picture."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ocrtriage.model.evidence import Box, coincide

if TYPE_CHECKING:
    from ocrtriage.pdf.canvas import Canvas


class TextWord(Struct, frozen=True):
    text: str
    box: Box | None


class TextLine(Struct, frozen=True):
    words: list[TextWord]
    """Joined by spaces, they give the line exactly as it extracts."""
    box: Box | None
    """None if the page does not draw it."""


def place_lines(lines: Sequence[str], canvas: "Canvas") -> list[TextLine]:
    """Split lines of native text into words, and find each one's box. `lines` must be in the page's order."""
    # Not `split()`, which would also drop the control characters that stand for lost letters.
    found = [(line.split(" "), box) for line, box in zip(lines, canvas.boxes_of(lines), strict=True)]
    word_boxes = canvas.boxes_of(word for words, box in found if box for word in words)

    def place(word: str, line_box: Box | None) -> TextWord:
        box = next(word_boxes) if line_box else None
        # A short word may first match text that lies outside the page.
        return TextWord(word, box if box and line_box and coincide(line_box, box) else None)

    return [TextLine([place(word, box) for word in words], box) for words, box in found]


def text_at(lines: Sequence[TextLine], row: Box) -> str:
    """The native text at the box `row`, in whole words with their punctuation."""

    def stretches() -> Iterator[str]:
        for line in lines:
            hits = [at for at, word in enumerate(line.words) if word.box and coincide(word.box, row)]
            if hits:
                yield " ".join(word.text for word in line.words[hits[0] : hits[-1] + 1])

    return "\n".join(stretches())
