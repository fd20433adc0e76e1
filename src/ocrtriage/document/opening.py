"""A file of any kind, open for the steps that follow."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import BinaryIO

from ocrtriage.document.unpacking import contents_of, type_of
from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.content import Content, ReadError
from ocrtriage.formats.file_types import FileKind, FileType, RefusalError
from ocrtriage.formats.inside import Contents, TextPage
from ocrtriage.formats.registry import PDF_BUNDLE
from ocrtriage.model.properties import Properties


class OpenFile:
    def __init__(self, content: Content, named_pdf: bool) -> None:
        self.content, self.named_pdf = content, named_pdf
        self._wrapped: BinaryIO | None = None
        self.is_small_image = False
        """Known once `as_pdf` has been called."""
        self.has_substitute_font = False
        """Known once it is classified."""
        self.known_properties: Properties | None = None
        """Left by a step that had the PDF's objects open anyway."""

    @cached_property
    def type(self) -> FileType:
        """The file's kind and media type, told from its bytes. Raises RefusalError."""
        return type_of(self.content.file, self.named_pdf, self.content.head)

    @property
    def has_pictures(self) -> bool:
        """Whether its pages can be drawn."""
        return self.type.kind in (FileKind.PDF, FileKind.IMAGE)

    def as_pdf(self, heartbeat: Callable[[], None]) -> BinaryIO:
        """The file as a PDF, wrapping an image in one so that later steps know only PDFs. Leave it open."""
        if not self.has_pictures:
            raise ReadError("no_picture", "it is text, and has no page that could be drawn")
        if self.type.kind is FileKind.IMAGE and self._wrapped is None:
            from ocrtriage.formats.images.wrapping import wrap_image

            self.content.file.seek(0)
            self._wrapped, self.is_small_image = wrap_image(self.content.file, heartbeat)
        file = self._wrapped or self.content.file
        file.seek(0)
        return file

    def text_page(self, number: int) -> TextPage:
        """A page of a file that is text already, such as a mail or an office file."""
        if number > len(self._contents.pages):
            raise ReadError("changed", "it has fewer pages than a scan once found")
        return self._contents.pages[number - 1]

    def properties(self, passwords: Sequence[str]) -> Properties:
        """Read the title, date and the like from a file of any kind."""
        if self.type.kind is FileKind.PDF:
            from ocrtriage.pdf.info import read_properties

            return self.known_properties or read_properties(self.content.file, passwords)
        if self.type.kind is FileKind.IMAGE:
            from ocrtriage.formats.images.frames import read_properties as read_exif

            return read_exif(self.content.file)
        return self._contents.properties if self.type.kind is FileKind.DOCUMENT else Properties()

    @cached_property
    def _contents(self) -> Contents:
        try:
            if self.type.media_type == PDF_BUNDLE:  # which may be known by its name alone
                return Contents()
            # Its name has had its say in the verdict, which another file of this content may have given.
            media_type = type_of(self.content.file, False, self.content.head).media_type
            return contents_of(self.content.file, media_type)
        except RefusalError as refusal:
            raise OcrtriageError(str(refusal)) from None

    def close(self) -> None:
        with self.content.file:
            if self._wrapped:
                self._wrapped.close()
