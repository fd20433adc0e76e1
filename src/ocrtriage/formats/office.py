"""The text of Office and other documents, through Apache Tika."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import BinaryIO

from ocrtriage.formats.content import BLOCK_BYTES
from ocrtriage.formats.file_types import FileKind, RefusalError
from ocrtriage.model.results import Verdict

EXTRA = "tika"
MISSING_EXTRA = "missing_extra"
WHAT_TO_INSTALL = f"the {EXTRA} extra (the package iscc-tika)"
_NO_CAP = 2**31 - 1  # Tika cuts text at 500,000 characters without a word, unless it is given another length
# Tags, and the heading that Tika gives each embedded file: a pasted scan's name is no text of the document.
_NOT_WORDS = re.compile(r'<div class="package-entry">\s*<h1>[^<]*|<[^>]*>')
_RTF_PICTURE = re.compile(rb"(?<!\\)\{\s*(\\\*\\shppict|\\pict)\b")
_NO_DOCUMENT = ("application/x-tika-ooxml", "application/x-tika-msoffice", "application/zip")


def has_tika() -> bool:
    return find_spec("iscc_tika") is not None


def require_tika() -> None:
    if not has_tika():
        raise RefusalError(Verdict.UNSUPPORTED, MISSING_EXTRA, f"it needs {WHAT_TO_INSTALL}")


def without_blanks(text: str | bytes) -> int:
    return sum(map(len, text.split()))


def count_characters(file: BinaryIO, kind: FileKind, heartbeat: Callable[[], None]) -> int:
    """Plain text can be huge and cannot be damaged, so its bytes are counted and Tika is spared it."""
    if kind is not FileKind.TEXT:
        return without_blanks(document_text(file))
    file.seek(0)
    count = 0
    while block := file.read(BLOCK_BYTES):
        count += without_blanks(block)
        heartbeat()
    return count


def plain_text(file: BinaryIO) -> str:
    """Tika guesses a format and an encoding from the start alone, so it gets only what is not UTF-8."""
    file.seek(0)
    data = file.read()
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        with suppress(RefusalError):
            if text := document_text(file):
                return text
    return data.decode("cp1252", "replace")


def document_text(file: BinaryIO) -> str:
    """All of it, headers and footers included. Raises RefusalError."""
    require_tika()
    import html

    from iscc_tika import Extractor, OfficeParserConfig, TesseractOcrConfig

    extractor = (
        Extractor()
        .set_xml_output(True)
        .set_extract_string_max_length(_NO_CAP)
        .set_ocr_config(TesseractOcrConfig().set_skip_ocr(True))
        .set_office_config(OfficeParserConfig().set_include_headers_and_footers(True))
    )
    file.seek(0)
    if (data := file.read()).startswith(b"{\\rtf"):
        # Tika drops the words before a picture unless their paragraph has ended.
        data = _RTF_PICTURE.sub(rb"\\par \g<0>", data)
    try:
        markup, metadata = extractor.extract_bytes_to_string(bytearray(data))
    except TypeError as error:  # the binding's word for every failure
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            from ocrtriage.formats.zips import locked_document

            raise locked_document() from None
        raise RefusalError(Verdict.CORRUPT, "damaged", f"Tika cannot read it: {str(error)[:200]}") from None
    if metadata["Content-Type"][0] in _NO_DOCUMENT:
        raise RefusalError(Verdict.CORRUPT, "damaged", "Tika finds no document in it")
    return html.unescape(_NOT_WORDS.sub("", markup.partition("<body")[2].partition(">")[2])).strip()
