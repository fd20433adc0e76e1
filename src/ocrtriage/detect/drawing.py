"""Draw a page with its evidence on it."""

from typing import cast

from PIL import Image, ImageDraw

from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.model.evidence import Box, Pixels
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument

TEXT, DOUBTFUL_TEXT, PICTURE, LOOSE_INK = "#1a9850", "#e08a00", "#2166ac", "#d7191c"
LEGEND = {
    TEXT: "text that can be extracted",
    DOUBTFUL_TEXT: "text on a page that extracts wrongly",
    PICTURE: "images and letter-like shapes",
    LOOSE_INK: "rows of ink that no text accounts for",
}
COLOUR_NAMES = {TEXT: "green", DOUBTFUL_TEXT: "orange", PICTURE: "blue", LOOSE_INK: "red"}
_TINT = "30"


def draw_evidence(document: PdfiumDocument, page: PageResult, dpi: float = 100) -> Image.Image:
    """The colours are those of LEGEND."""
    image = document.render(page.number, dpi).convert("RGB")
    with open_canvas(document, page.number) as canvas:
        text_boxes = canvas.text_boxes()
    loose_rows = _loose_rows(page.evidence.pixels, image)
    pen = ImageDraw.Draw(image, "RGBA")
    stroke = max(1, round(dpi / 60))

    def mark(boxes: tuple[Box, ...], outline: str | None, fill: str | None) -> None:
        for box in boxes:
            corners = [edge * size for edge, size in zip(box, image.size * 2, strict=True)]
            pen.rectangle(corners, fill=fill and fill + _TINT, outline=outline, width=stroke)

    evidence = page.evidence
    wrong = page.reason is Reason.GARBLED_TEXT
    mark(text_boxes, None, DOUBTFUL_TEXT if wrong else TEXT)
    mark(evidence.pictures, PICTURE, None)
    mark(loose_rows, LOOSE_INK, LOOSE_INK)
    return image


def _loose_rows(pixels: Pixels | None, image: Image.Image) -> tuple[Box, ...]:
    if pixels is None or not (pixels.partial or pixels.like_neighbours):
        return pixels.loose_rows if pixels else ()
    # A plain scan, which the detector did not look at in full.
    rows = find_ink(GrayImage(image.convert("L").tobytes(), *image.size)).rows
    sizes = image.size * 2
    return tuple(
        cast("Box", tuple(edge / size for edge, size in zip(row.box, sizes, strict=True))) for row in rows
    )
