"""HTML's words, and the pictures that HTML, XML and RTF carry within their text."""

import base64
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from ocrtriage.formats.parts import Part

# In a data URL, or in the element that the single-file XML formats of Word and OpenDocument have for it.
_BASE64_PICTURE = re.compile(
    rb"(?:data:(?:image|application)/(png|jpe?g|gif|bmp|tiff|webp|pdf);base64,"
    rb"|<\w+:(?:binData|binaryData|binary-data)\b[^<>]*>)([a-z0-9+/\s]+)",
    re.IGNORECASE,
)
_INLINE_TAGS = frozenset({"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "small", "wbr"})
_RTF_PICTURE = re.compile(rb"(\\nonshppict\s*\{\s*)?\\pict\b")
_RTF_TOKEN = re.compile(rb"\\([a-z]+)(-?\d+)? ?|\\.|([{}])|([^\\{}]+)", re.DOTALL)
_RTF_FORMATS = {b"pngblip": "png", b"jpegblip": "jpg", b"emfblip": "emf", b"wmetafile": "wmf"}


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._unseen = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        if tag not in _INLINE_TAGS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(re.sub(r"\s+", " ", data))


def html_text(html: str) -> str:
    parser = _Words()
    parser.feed(html)
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.pieces).split("\n"))))


def html_pictures(html: bytes) -> Iterator[Part]:
    for number, match in enumerate(_BASE64_PICTURE.finditer(html), 1):
        digits = b"".join(match[2].split())
        data = base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")
        yield Part.of(f"picture-{number}.{(match[1] or b'bin').decode()}", data)


def pictures(markup: bytes) -> Iterator[Part]:
    return _rtf_pictures(markup) if markup.startswith(b"{\\rtf") else html_pictures(markup)


def _rtf_pictures(rtf: bytes) -> Iterator[Part]:
    """Word follows each picture with a copy for older readers, which is left out."""
    starts = list(_RTF_PICTURE.finditer(rtf))
    ends = [match.start() for match in starts[1:]] + [len(rtf)]
    spans = [(match.end(), end) for match, end in zip(starts, ends, strict=False) if not match[1]]
    for number, (start, end) in enumerate(spans, 1):
        extension, data = _rtf_picture(rtf[start:end])
        yield Part.of(f"picture-{number}.{extension}", data)


def _rtf_picture(group: bytes) -> tuple[str, bytes]:
    extension, depth, digits = "bin", 0, []
    for token in _RTF_TOKEN.finditer(group):
        word, number, brace, text = token.groups()
        depth += {b"{": 1, b"}": -1}.get(brace, 0)
        if depth < 0:
            break
        if depth == 0 and word == b"bin":
            return extension, group[token.end() : token.end() + int(number or 0)]
        if depth == 0:
            extension = _RTF_FORMATS.get(word, extension)
            digits.append(text or b"")
    data = re.sub(rb"[^0-9a-fA-F]+", b"", b"".join(digits))
    return extension, bytes.fromhex(data[: len(data) & ~1].decode())
