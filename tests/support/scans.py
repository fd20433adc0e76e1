"""Small scans with known words, which Tesseract reads in a fraction of a second."""

from io import BytesIO

import pikepdf
from PIL import Image, ImageDraw, ImageFont

DPI = 200
LETTER = (
    "The harbour board met on Monday morning",
    "and approved the lighthouse repairs before",
    "winter, although the treasurer had warned",
    "that the budget would barely cover them.",
)


def picture(lines=LETTER, turn=0):
    image = Image.new("L", (900, 140 + 56 * len(lines)), 255)
    draw = ImageDraw.Draw(image)
    for index, line in enumerate(lines):
        draw.text((60, 90 + 56 * index), line, font=ImageFont.load_default(36), fill=0)
    image = image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    image.info["dpi"] = (DPI, DPI)
    return image


def scan(*pages, turn=0):
    """A PDF with one picture for each tuple of lines."""
    first, *rest = (picture(lines, turn) for lines in pages or [LETTER])
    file = BytesIO()
    first.save(file, "PDF", resolution=DPI, save_all=True, append_images=rest, quality=90)
    return pikepdf.open(file)


def illegible():
    """A scan that looks like text, and that Tesseract cannot read any way up."""
    file = BytesIO()
    picture().transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(file, "PDF", resolution=DPI, quality=90)
    return pikepdf.open(file)


def digital(*texts):
    pdf = pikepdf.new()
    for number, text in enumerate(texts, 1):
        pdf.add_blank_page(page_size=(500, 100))
        write_on(pdf, number, text, at=(10, 50), size=10)
    return pdf


def joined(*pdfs):
    whole = pikepdf.new()
    for pdf in pdfs:
        whole.pages.extend(pdf.pages)
    return pikepdf.open(as_file(whole))


def write_on(pdf, number, text, at=(10, 8), size=8, mode=0):
    """Add real text to a page."""
    page = pdf.pages[number - 1]
    font = pikepdf.Dictionary(
        Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
    )
    name = page.add_resource(pdf.make_indirect(font), pikepdf.Name.Font)
    shown = pikepdf.String(text).unparse().decode("latin-1")
    page.contents_add(f"q BT {name} {size} Tf {mode} Tr {at[0]} {at[1]} Td {shown} Tj ET Q".encode("latin-1"))
    return pdf


def as_file(pdf, **options):
    file = BytesIO()
    pdf.save(file, **options)
    file.seek(0)
    return file


def table(rows, pitch):
    """Without rules. Cell (0, 0) starts at 40, 40, and a row is 50 pixels high."""
    image = Image.new("L", (80 + pitch * len(rows[0]), 80 + 50 * len(rows)), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 28)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            pen.text((40 + pitch * column, 40 + 50 * row), cell, 0, font)
    return image
