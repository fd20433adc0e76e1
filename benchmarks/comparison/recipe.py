"""The customary recipe: mean characters a page, then mean image area, then Tesseract on three pages."""

import subprocess
from statistics import fmean

import pymupdf

TEXT_CHARS, SCAN_CHARS = 80, 20
SCAN_AREA, PICTURE_AREA = 0.85, 0.30
DPI, MAX_SIDE_PIXELS = 150, 2500


def pages_for_ocr(path: str) -> set[int]:
    with pymupdf.open(path) as document:
        if document.needs_pass or not document.page_count:
            raise ValueError("locked or empty")
        chars = [_printable(page.get_text()) for page in document]
        every_page = set(range(1, len(chars) + 1))
        if not SCAN_CHARS <= fmean(chars) < TEXT_CHARS:
            return every_page if fmean(chars) < SCAN_CHARS else set()
        area = fmean(map(_image_area, document))
        if not PICTURE_AREA <= area <= SCAN_AREA:
            return every_page if area > SCAN_AREA else set()
        sample = {0, len(chars) // 2, len(chars) - 1}
        gains = [_chars_read(document[index]) - chars[index] >= SCAN_CHARS for index in sample]
    if all(gains):
        return every_page
    return {number for number in every_page if any(gains) and chars[number - 1] < SCAN_CHARS}


def _printable(text: str) -> int:
    return sum(char.isprintable() and not char.isspace() for char in text)


def _image_area(page: pymupdf.Page) -> float:
    bounds = page.rect * page.derotation_matrix
    covered = sum(abs(pymupdf.Rect(image["bbox"]) & bounds) for image in page.get_image_info())
    return 0.0 if bounds.is_empty else min(1.0, covered / abs(bounds))


def _chars_read(page: pymupdf.Page) -> int:
    zoom = min(DPI / 72, MAX_SIDE_PIXELS / max(page.rect.width, page.rect.height, 1))
    image = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY).tobytes("pgm")
    command = ["tesseract", "stdin", "stdout", "-l", "eng", "--dpi", str(DPI)]
    return _printable(subprocess.run(command, input=image, capture_output=True, check=True).stdout.decode())
