"""Outlook's MSG: a compound file with one stream for each property of the message."""

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import Any, BinaryIO

from olefile import OleFileIO

from ocrtriage.formats.compound import embedded_file
from ocrtriage.formats.mail import Mail, as_mime, decoded
from ocrtriage.formats.markup import html_pictures, html_text
from ocrtriage.formats.parts import Part
from ocrtriage.model.results import Verdict

_HEADERS = {"From": ("0C1A", "5D01", "0C1F"), "To": ("0E04",), "Cc": ("0E03",), "Subject": ("0037",)}
_SUBJECT, _BODY, _HTML_BODY, _RTF_BODY = "0037", "1000", "1013", "1009"
_ATTACHMENT_NAMES, _ATTACHMENT_DATA = ("3707", "3704", "3001"), "3701"
_UNICODE, _LEGACY_TEXT, _BINARY, _OBJECT = "001F", "001E", "0102", "000D"
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD0003, 0x3FDE0003
_PROPERTIES = "__properties_version1.0"


def read_outlook(file: BinaryIO) -> Mail:
    storage = OleFileIO(file)
    return _Folder(storage, storage.root, []).mail()


class _Folder:
    """A message, or an attachment of one."""

    def __init__(self, storage: Any, entry: Any, path: list[str], charset: str | None = None) -> None:
        self._storage, self._path, self._charset = storage, path, charset
        self._entries = {kid.name.lower(): kid for kid in entry.kids}

    def mail(self) -> Mail:
        self._charset = self._code_page(_MESSAGE_CODE_PAGE) or self._charset
        lines = [(name, " ".join(filter(None, map(self._text, tags)))) for name, tags in _HEADERS.items()]
        heading = "\n".join(f"{name}: {value}" for name, value in lines if value)
        html = self._stream(_stream_name(_HTML_BODY, _BINARY)) or b""
        markup = decoded(html, self._code_page(_INTERNET_CODE_PAGE)) or self._text(_HTML_BODY)
        body = max(self._text(_BODY), html_text(markup), key=len)
        parts = [*self._attachments(), *html_pictures(html)]
        if not body.strip() and (rtf := self._stream(_stream_name(_RTF_BODY, _BINARY))):
            from compressed_rtf import decompress

            parts.append(Part("body.rtf", lambda: BytesIO(decompress(rtf))))
        return Mail(f"{heading}\n\n{body}".strip(), parts)

    def _attachments(self) -> Iterator[Part]:
        names = sorted(name for name in self._entries if name.startswith("__attach_"))
        for number, name in enumerate(names, 1):
            yield self._folder(name)._attachment(f"part-{number}")

    def _attachment(self, unnamed: str) -> Part:
        name = next(filter(None, map(self._text, _ATTACHMENT_NAMES)), unnamed)
        if (data := self._stream(_stream_name(_ATTACHMENT_DATA, _BINARY))) is not None:
            return Part.of(name, data)
        if (stream := _stream_name(_ATTACHMENT_DATA, _OBJECT)) in self._entries:
            inner = self._folder(stream)
            if _PROPERTIES in inner._entries:
                # A forwarded message is a folder here, with no bytes of its own.
                return Part(name + ".eml", lambda: BytesIO(as_mime(inner.mail(), inner._text(_SUBJECT))))
            for entry in inner._entries:
                if part := embedded_file([entry], inner._stream(entry) or b""):
                    return part._replace(name=name)
        return Part.refused(
            name, Verdict.UNSUPPORTED, "not_pdf", "it is a link, or an object that is no file"
        )

    def _folder(self, name: str) -> "_Folder":
        return _Folder(self._storage, self._entries[name], [*self._path, name], self._charset)

    def _stream(self, name: str) -> bytes | None:
        entry = self._entries.get(name)
        return None if entry is None or entry.kids else self._storage.openstream([*self._path, name]).read()

    def _text(self, tag: str) -> str:
        if data := self._stream(_stream_name(tag, _UNICODE)):
            return data.decode("utf-16-le", "replace").rstrip("\0")
        return decoded(self._stream(_stream_name(tag, _LEGACY_TEXT)) or b"", self._charset).rstrip("\0")

    def _code_page(self, wanted: int) -> str | None:
        """Numbers lie together in one stream, after a header that is shorter in a forwarded message."""
        table = (self._stream(_PROPERTIES) or b"")[24 if self._path else 32 :]
        for tag, _, value, _ in struct.iter_unpack("<4I", table[: len(table) & ~15]):
            if tag == wanted:
                return f"iso8859-{value - 28590}" if 28591 <= value <= 28605 else f"cp{value}"
        return None


def _stream_name(tag: str, kind: str) -> str:
    return f"__substg1.0_{tag}{kind}".lower()
