"""Files within plain text: uuencoded or in base64, PGP messages, and MIME parts outside any message."""

import binascii
import html
import re
from collections.abc import Iterator
from email import message_from_string, policy
from urllib.parse import unquote

from ocrtriage.formats.parts import Part

# How files that can hold a scan begin in base64.
_BASE64_STARTS = {
    "JVBERi": "pdf",
    "iVBORw0KGgo": "png",
    "/9j/": "jpg",
    "SUkqA": "tif",
    "TU0AK": "tif",
    "R0lGOD": "gif",
    "UEsDB": "zip",
    "0M8R4KGx": "bin",
}
_STARTS = "|".join(_BASE64_STARTS)
MARKERS = re.compile(
    rb"begin(-base64)? [0-7]{3}|BEGIN PGP MESSAGE|(?i:encoding[:=]\s*b|;base64,)|/9j\\/|" + _STARTS.encode()
)
"""A quick test: text with no match holds no inline file."""
_DIGIT = r"(?:[A-Za-z0-9+/]|%2[BFbf]|&\#(?:x2[BFbf]|4[37]);)"
_BASE64_FILE = re.compile(
    rf"""# In a data URL, or in the element that the single-file formats of Word and OpenDocument have for it.
        (?:(?i:data:(?:image|application)/(?P<kind>png|jpe?g|gif|bmp|tiff|webp|hei[cf]|avif|pdf)
               (?:;[\w=-]+)*?;base64,)
          | <\w+:(?:binData|binaryData|binary-data)\b[^<>]*>)(?P<marked>(?:{_DIGIT}|\s)++)
      # Anywhere else, also in lines that are indented or quoted.
      | (?<![A-Za-z0-9+/])(?=(?P<start>{_STARTS}){_DIGIT}{{40}})
        (?P<lines>(?:{_DIGIT}{{40,}}+[ \r]*\n[\s>]*+)*+)(?P<last>{_DIGIT}*+)
    """,
    re.VERBOSE | re.ASCII,
)
_LONGEST_WORD = 40
_INLINE_FILE = re.compile(
    r"""^(?:
        begin\ [0-7]{3,4}\ +(?P<name>\S.*)\n+(?P<uu>(?:[!-M][ -`]*\n)++)(?P<end>[ `]?\n?end\b)?
      | begin-base64\ [0-7]{3,4}\ +(?P<name64>\S.*)\n(?P<uu64>(?:[A-Za-z0-9+/=]+\n)++)
      | (?P<pgp>-----BEGIN\ PGP\ MESSAGE-----\n(?:(?!-----).*\n)*+(?:-----END\ PGP\ MESSAGE-----)?)
      | (?P<headers>(?:(?i:content-|mime-|x-)[\w-]+:.*\n(?:[ \t]+\S.*\n){,20}+){1,12}+)
        \n++(?P<base64>(?:[A-Za-z0-9+/]{40,}+=*\ *\n)++(?:[A-Za-z0-9+/]*=*\ *$)?)
    )""",
    re.MULTILINE | re.VERBOSE,
)


def without_files(text: str, parts: list[Part]) -> str:
    """Cut the encoded files out of a text, add them to `parts`, and return the rest."""

    def take(match: re.Match[str]) -> str:
        part = _part(match, f"part-{len(parts) + 1}")
        parts.extend([part] if part else [])
        return "" if part else match[0]

    rest = _INLINE_FILE.sub(take, re.sub(r"\r\r?\n|\r", "\n", text) + "\n").removesuffix("\n")
    parts += (found := list(base64_files(rest)))
    return _BASE64_FILE.sub(_possible_word, rest) if found else rest


def base64_files(text: str) -> Iterator[Part]:
    """Yield the pictures, PDFs and other files that lie in a text as base64."""
    if not any(sign in text for sign in (*_BASE64_STARTS, "64,", ":bin")):  # far quicker than the pattern
        return
    for number, match in enumerate(_BASE64_FILE.finditer(text), 1):
        extension = _BASE64_STARTS[match["start"]] if match["start"] else match["kind"] or "bin"
        digits = match["marked"] or match["lines"].replace(">", "") + match["last"]
        yield Part.of(f"picture-{number}.{extension}", from_base64(unquote(html.unescape(digits))))


def _possible_word(match: re.Match[str]) -> str:
    """What stays of a base64 run: a short last line, which may be a word that follows the file."""
    return match["last"] if match["last"] and len(match["last"]) < _LONGEST_WORD else ""


def _part(match: re.Match[str], unnamed: str) -> Part | None:
    """Decode a match of `_INLINE_FILE` into a part. None if it turns out not to be a file."""
    if match["pgp"]:
        return Part.of(f"{unnamed}.asc", match["pgp"].encode())
    if match["uu64"]:
        return Part.of(match["name64"].strip(), from_base64(match["uu64"]))
    if match["uu"]:
        name = match["name"].strip()
        if not match["end"]:
            return Part.damaged(name, "its uuencoding is damaged or cut short")
        # Some encoders pad a line beyond its stated length.
        lines = (line[: ((ord(line[0]) - 32) * 4 + 5) // 3] for line in match["uu"].splitlines())
        return Part.of(name, b"".join(map(binascii.a2b_uu, lines)))
    headers = message_from_string(match["headers"], policy=policy.compat32)
    if str(headers["Content-Transfer-Encoding"]).strip().lower() != "base64":
        return None
    name = headers.get_filename() or f"{unnamed}.{headers.get_content_subtype()}"
    return Part.of(name, from_base64(match["base64"]))


def from_base64(text: str) -> bytes:
    """Decode base64 up to its first `=`, allowing white space, missing padding and truncation."""
    digits = "".join(text.split()).partition("=")[0]
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
