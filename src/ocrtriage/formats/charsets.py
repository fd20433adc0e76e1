"""Decoding bytes to text, in a named or a detected character set."""

import codecs
from contextlib import suppress

import webencodings

# WHATWG reads each of these as a wider character set than Python's codec of the same name.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
_EXCELS_OTHERS = ("mac_roman", "cp850", "cp866")  # its "CSV (Macintosh)" and "CSV (MS-DOS)"
# Windows' numbers for the character sets that are not called cp and a number.
_CODE_PAGES = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **dict.fromkeys((20932, 51932), "euc-jp"),
    **dict.fromkeys((936, 20936, 51936, 54936), "gbk"),
    708: "iso-8859-6",
    1200: "utf-16le",
    1201: "utf-16be",
    10000: "macintosh",
    10007: "x-mac-cyrillic",
    20127: "us-ascii",
    20866: "koi8-r",
    21866: "koi8-u",
    38598: "iso-8859-8-i",
    50225: "iso-2022-kr",
    51949: "euc-kr",
    52936: "hz-gb-2312",
    65000: "utf-7",
    65001: "utf-8",
}


def decoded(data: bytes, charset: str | None = None) -> str:
    """Decode bytes in the character set that is named or marked, or else in the one that chardet finds."""
    text = data.decode(_codec(charset) or _marked(data) or _detected(data), "replace").removeprefix("\ufeff")
    return text.encode(errors="replace").decode()  # UTF-7 can give half a pair, which could not be stored


def charset_of(code_page: int) -> str:
    """The name of the character set that has this Windows code page number."""
    return _CODE_PAGES.get(code_page, f"cp{code_page}")


def _codec(charset: str | None) -> str | None:
    """Python's codec for a character set. None if it is unknown or ASCII, which programs claim by default."""
    if not charset or charset.lower() in ("us-ascii", "ascii"):
        return None
    web = webencodings.lookup(charset)
    if web and web.name not in ("replacement", "x-user-defined") and charset.lower() != "utf-16":
        return _WIDER.get(web.name) or str(web.codec_info.name)
    with suppress(LookupError, ValueError):  # mail has more character sets than the web
        b"\0".decode(charset, "replace")
        return codecs.lookup(charset).name
    return None


def _marked(data: bytes) -> str | None:
    """The encoding that a byte order mark names. chardet would reject it for one damaged character."""
    from bs4.dammit import EncodingDetector

    return EncodingDetector.strip_byte_order_mark(data)[1]


def _detected(data: bytes) -> str:
    """Guess the encoding from the lines that are not ASCII: chardet weighs only the start of its input."""
    import chardet
    from chardet.registry import get_candidates

    lines = [] if b"\0" in data else [line for line in data.splitlines(keepends=True) if not line.isascii()]
    sample = b"".join(lines) or data
    usual = [*(found.name for found in get_candidates(chardet.EncodingEra.MODERN_WEB)), *_EXCELS_OTHERS]
    found = chardet.detect(sample, include_encodings=usual, max_bytes=len(sample) or 1, prefer_superset=True)
    return found["encoding"] or "utf-8"
