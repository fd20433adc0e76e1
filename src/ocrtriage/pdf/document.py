"""A PDF as PDFium shows and extracts it. PDFium can abort and is not thread-safe: use it in a worker."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from enum import Enum, auto
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO, Self

import pypdfium2 as pdfium

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.evidence import Box
from ocrtriage.pdf.annotations import annotation_page, make_appearances
from ocrtriage.pdf.passwords import try_passwords

if TYPE_CHECKING:
    from PIL.Image import Image

POINTS_PER_INCH = 72
MAX_PIXELS = 60_000_000
# PDFium keeps a page's images until the document closes, so a large file is reopened on the way.
REOPEN_AFTER_BYTES = 48 << 20


class UnreadableError(OcrtriageError):
    """PDFium cannot open the file, or one of its pages."""


class LockedError(UnreadableError):
    """None of the passwords opens the file."""


class PagePart(Enum):
    CONTENT = auto()
    FIELDS = auto()
    MARKUP = auto()
    """Stamps and notes."""


class _CountingReader:
    """A file that counts the bytes read from it."""

    def __init__(self, file: BinaryIO) -> None:
        self.seek, self.tell, self.read = file.seek, file.tell, file.read
        self.bytes_read = 0

    def readinto(self, buffer: bytearray) -> int:
        data = self.read(len(buffer))
        memoryview(buffer).cast("B")[: len(data)] = data
        self.bytes_read += len(data)
        return len(data)


class PdfiumDocument:
    """A PDF that is open in PDFium. Pages count from 1. The file must be seekable, and stays open."""

    def __init__(self, file: BinaryIO, passwords: Sequence[str] = ()) -> None:
        self._reader = _CountingReader(file)
        self._source = file.getvalue() if isinstance(file, BytesIO) else self._reader
        unlocked = try_passwords(self._open_with, passwords)
        if unlocked is None:
            raise LockedError("it needs a password that was not given")
        self._pdf, password = unlocked
        self.password = password or None
        """The one that opened the file, or None if it needs none."""

    def _open_with(self, password: str) -> pdfium.PdfDocument | None:
        """Open the file, or return None if the password is wrong. Raises UnreadableError or LockedError."""
        try:
            return pdfium.PdfDocument(self._source, password or None)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                raise LockedError("it is locked by a certificate or a rights manager") from None
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise UnreadableError(str(error)) from None
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._pdf)

    def has_page(self, number: int) -> bool:
        return bool(pdfium.raw.FPDF_GetPageSizeByIndexF(self._pdf, number - 1, pdfium.raw.FS_SIZEF()))

    def close(self) -> None:
        self._pdf.close()

    def save(self, target: BinaryIO) -> None:
        self._pdf.save(target)

    @contextmanager
    def page(self, number: int) -> Iterator[pdfium.PdfPage]:
        """Load one page. Only one may be open at a time."""
        if self._reader.bytes_read > REOPEN_AFTER_BYTES:
            self._pdf.close()
            self._pdf = pdfium.PdfDocument(self._source, self.password)
            self._reader.bytes_read = 0
        try:
            page = self._pdf[number - 1]
        except pdfium.PdfiumError:
            raise UnreadableError(f"page {number} cannot be loaded") from None
        try:
            yield page
        finally:
            page.close()

    @contextmanager
    def shown_page(self, number: int) -> Iterator[pdfium.PdfPage]:
        """Load one page to draw it. Its annotations are altered, so do not `save` afterwards."""
        with self.page(number) as page:
            make_appearances(page)
            yield page

    def parts(self, number: int) -> Iterator[tuple[PagePart, pdfium.PdfPage]]:
        """Yield the page, then pages whose content is its form fields and its markup, where it has them."""
        with self.shown_page(number) as page:
            yield PagePart.CONTENT, page
            for part in (PagePart.FIELDS, PagePart.MARKUP):
                with annotation_page(
                    page, number, markup=part is PagePart.MARKUP, fields=part is PagePart.FIELDS
                ) as it:
                    if it:
                        yield part, it

    def text(self, number: int) -> str:
        """The page's native text, within its crop box."""
        with self.page(number) as page:
            return str(page.get_textpage().get_text_bounded()).replace("\r\n", "\n")

    def render(self, number: int, dpi: float, *, grayscale: bool = False) -> "Image":
        """Draw the page as a reader sees it. A huge page gets fewer dots, and `info["dpi"]` says how many."""
        with self.shown_page(number) as page:
            width, height = page.get_size()
            scale = min(dpi / POINTS_PER_INCH, math.sqrt(MAX_PIXELS / (width * height)))
            image: Image = page.render(scale, grayscale=grayscale).to_pil().copy()
        image.info["dpi"] = (scale * POINTS_PER_INCH,) * 2
        return image

    def render_part(self, number: int, box: Box, width: int, height: int) -> "Image":
        """Render `box`, in shares of the page, at this size in pixels. Its cost does not grow with zoom."""
        left, top, right, bottom = box
        across, down = width / (right - left), height / (bottom - top)
        place = map(round, (-left * across, -top * down, across, down))
        with (
            self.shown_page(number) as page,
            closing(pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)) as bitmap,
        ):
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, *place, 0, pdfium.raw.FPDF_ANNOT)
            image: Image = bitmap.to_pil().copy()
        return image
