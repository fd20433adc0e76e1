"""HTML files: decoding them, and extracting their visible text."""

import re
from html.parser import HTMLParser
from typing import BinaryIO

from ocrtriage.formats.charsets import decoded
from ocrtriage.formats.inline_files import base64_files
from ocrtriage.formats.inside import Contents, Inside, TextPage, UnpackContext
from ocrtriage.model.properties import Properties

_INLINE_TAGS = frozenset(
    {"a", "abbr", "b", "big", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span"}
    | {"strike", "strong", "sub", "sup", "tt", "u", "wbr", "nobr", "o:p", "bdi", "cite", "kbd", "time", "var"}
)
_UNSHOWN_INPUTS = ("hidden", "password", "checkbox", "radio")
_CELL_TAGS = ("td", "th")
_ROW_BREAK = "\f"
_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    html = decoded_html(file.read())

    def read() -> Contents:
        words = _Words(html)
        return Contents([TextPage(words.text, html)], Properties(title=words.title or None))

    return Inside(base64_files(html), read)


def decoded_html(data: bytes, charset: str | None = None) -> str:
    """Decode HTML as a browser does: by its byte order mark, else `charset`, else what the page declares."""
    from bs4.dammit import EncodingDetector

    if data.startswith(_MARKS):
        return decoded(data)
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    return decoded(data, charset or (None if declared in ("utf-16", "unicode") else declared))


def html_text(html: str) -> str:
    """HTML as text, with a line for each block or table row, and tabs between cells."""
    return _Words(html).text


class _Words(HTMLParser):
    """Parses HTML when it is constructed, into its visible `text` and its `title`."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.title = ""
        self._pieces: list[str] = []
        self._within = ""
        self._preformatted = self._row_begun = False
        self.feed(html)
        self.close()
        lines = re.sub(r"\s{2,}|\f", _shortened, "".join(self._pieces)).split("\n")
        self.text = "\n".join(filter(None, map(str.strip, lines)))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._within, values = tag, dict(attrs)
        if tag == "input" and (values.get("type") or "").lower() not in _UNSHOWN_INPUTS:
            self._pieces.append(f" {values.get('value') or ''} ")
        self._preformatted |= tag == "pre"
        if tag in _CELL_TAGS:
            self._pieces.append("\t" * self._row_begun)
        elif tag not in _INLINE_TAGS:
            self._pieces.append(_ROW_BREAK if tag == "tr" else "\n")
        self._row_begun = tag in _CELL_TAGS or (self._row_begun and tag != "tr")

    def handle_endtag(self, tag: str) -> None:
        self._within = ""
        self._preformatted &= tag != "pre"
        if tag not in _INLINE_TAGS:
            self._pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if self._within == "title":
            self.title = self.title or " ".join(data.split())
        if self._within not in ("script", "style"):
            self._pieces.append(data if self._preformatted else re.sub(r"\s+", " ", data))

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))


def _shortened(blanks: re.Match[str]) -> str:
    """Reduce a run of blanks to a space, a line break or tabs. Paragraphs in cells do not break a row."""
    if _ROW_BREAK in blanks[0]:
        return "\n"
    return "\t" * blanks[0].count("\t") or ("\n" if "\n" in blanks[0] else " ")
