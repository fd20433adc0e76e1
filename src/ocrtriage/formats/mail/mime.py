"""E-mail as MIME: its words, and everything else in it as parts."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email import errors, message_from_bytes, policy
from email.header import decode_header
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from typing import BinaryIO, cast

from ocrtriage.formats.charsets import decoded
from ocrtriage.formats.html import decoded_html, html_text
from ocrtriage.formats.inline_files import without_files
from ocrtriage.formats.inside import Inside, UnpackContext, merged
from ocrtriage.formats.mail.headers import without_preamble
from ocrtriage.formats.mail.message import DAMAGED, KEPT_ELSEWHERE, Message
from ocrtriage.formats.parts import Part
from ocrtriage.model.properties import MailFields
from ocrtriage.model.results import Verdict

_UNCHANGED = policy.default.clone(refold_source="none")
_EXTENSIONS = {"message/rfc822": ".eml", "application/pdf": ".pdf", "image/jpeg": ".jpg"}
_EMLX = re.compile(rb"(\d{1,12})[ \t]*\r?\n")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
_ADDRESS = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|=\?[^?\s]+\?.\?[^?]*\?=|[^,;])+""")
_CUT_SHORT = "the mail is cut short"
_LOSSES = {
    errors.CloseBoundaryNotFoundDefect: _CUT_SHORT,
    errors.StartBoundaryNotFoundDefect: "the mail's parts cannot be told apart",
    errors.NoBoundaryInMultipartDefect: "the mail's parts cannot be told apart",
    errors.InvalidBase64CharactersDefect: "some of the mail's base64 is damaged",
    errors.InvalidBase64LengthDefect: "some of the mail's base64 is damaged",
}
_SET_BY_PROGRAMS = ("message-id", "mime-version", "content-type", "received", "return-path")
_IN_HEADING = ("from", "to", "cc", "bcc", "subject")
_STRAY_HEADER = re.compile(r"^content-(type|transfer-encoding):", re.IGNORECASE | re.MULTILINE)


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    data = file.read()
    if resaved := data.startswith((b"\xff\xfe", b"\xfe\xff")):  # by an editor, as "Unicode"
        data = decoded(data).encode()
    reader = _MimeWalker(resaved)
    if length := _EMLX.match(data):
        if b"</plist>" in data[-20:]:  # Apple Mail's own notes
            data = data[: data.rfind(b"<?xml")]
        elif len(data) < length.end() + int(length[1]):
            reader.losses.append(_CUT_SHORT)
    message = message_from_bytes(without_preamble(data), policy=_UNCHANGED)
    body = reader.words_of(message)
    lost = [Part.lost(f"{why}, so something may be missing") for why in reader.losses[:1]]
    fields = _fields(message)
    text = "\n".join([*_typed_lines(message, fields), body])
    return Message(fields, text, reader.parts + lost, "".join(reader.html)).inside()


def _fields(message: EmailMessage) -> MailFields:
    """Read the addresses, subject and date from the raw headers.

    `email`'s parser raises on some real ones.
    """

    def addresses(name: str) -> tuple[str, ...]:
        found = _ADDRESS.findall(_raw(message, name))
        return tuple(filter(None, map(_unencoded, found)))

    return MailFields(
        sender=", ".join(addresses("from")) or None,
        to=addresses("to"),
        cc=addresses("cc"),
        bcc=addresses("bcc"),
        subject=_unencoded(_raw(message, "subject")) or None,
        date=_date(_raw(message, "date")),
        message_id=_raw(message, "message-id") or None,
    )


def _raw(node: MIMEPart, name: str) -> str:
    """All values of the header `name` on one line, with encoded words (RFC 2047) still encoded."""
    return _text(", ".join(str(value) for key, value in node.raw_items() if key.strip().lower() == name))


def _text(unparsed: str) -> str:
    """Decode a raw header, in which `email` keeps each byte beyond ASCII as a surrogate."""
    return " ".join(decoded(unparsed.encode("utf-8", "surrogateescape")).split())


def _typed_lines(message: EmailMessage, fields: MailFields) -> Iterator[str]:
    """Yield the header lines that join the text: Sender, a Date that does not parse, and a memo's others.

    A memo starts like a mail, but has none of the headers that mail programs set.
    """
    is_memo = not any(name in message for name in _SET_BY_PROGRAMS)
    for name, value in message.raw_items():
        is_shown = {"date": not fields.date, "sender": True}.get(name.lower())
        if is_shown or (is_shown is None and is_memo and name.lower() not in _IN_HEADING):
            yield f"{name}: {_text(str(value))}"


def _unencoded(header: str) -> str:
    """Decode a header's encoded words (RFC 2047)."""

    def words(match: re.Match[str]) -> str:
        with suppress(errors.HeaderParseError):
            pieces = decode_header(match[0])
            return "".join(
                piece if isinstance(piece, str) else decoded(piece, charset and charset.partition("*")[0])
                for piece, charset in pieces
            )
        return match[0]

    return " ".join(_ENCODED_WORDS.sub(words, header).split())


def _date(header: str) -> str | None:
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return parse(header).isoformat()
    return None


def _file_name(node: MIMEPart) -> str | None:
    """A part's file name. `email` knows too few character sets, so it only finds the parameter."""
    for header, parameter in (("content-disposition", "filename"), ("content-type", "name")):
        holder = MIMEPart(policy.compat32)
        holder[header] = _raw(node, header)
        if isinstance(value := holder.get_param(parameter, header=header), tuple):
            return decoded(value[2].encode("latin-1", "replace"), value[0]) if value[0] else value[2]
        if value:
            return _unencoded(value)
    return None


class _MimeWalker:
    """Walks a MIME tree, collecting its attachments, its HTML and signs of damage."""

    def __init__(self, resaved: bool) -> None:
        """`resaved` says that an editor saved the mail as UTF-16, so its declared charsets may be wrong."""
        self._resaved = resaved
        self.parts: list[Part] = []
        self.losses: list[str] = []
        self.html: list[str] = []

    def words_of(self, node: MIMEPart) -> str:
        """Return the text of a MIME part. Whatever else it holds is added to `parts`."""
        words = self._read(node)
        self.losses += [why for defect in node.defects if (why := _LOSSES.get(type(defect)))]
        broken_off = any(
            isinstance(defect, errors.MissingHeaderBodySeparatorDefect) for defect in node.defects
        )
        if broken_off and _STRAY_HEADER.search(words):
            self.losses.append("the mail's headers are damaged")
        return words

    def _read(self, node: MIMEPart) -> str:
        """Return a MIME part's text if it is body text, or else add it to `parts`."""
        media, name = node.get_content_type(), _file_name(node)
        extension = _EXTENSIONS.get(media, "." + node.get_content_subtype())
        label = name or f"part-{len(self.parts) + 1}{extension}"
        if media == DAMAGED:
            self.parts.append(Part.damaged(label, "it is damaged, or only a piece of a message"))
        elif media == KEPT_ELSEWHERE or (
            node["X-Apple-Content-Length"] and not str(node.get_payload()).strip()
        ):
            message = "the mail does not hold it as a file. Save it from the mail program"
            self.parts.append(Part.refused(label, Verdict.UNSUPPORTED, "not_pdf", message))
        elif media in ("message/rfc822", "message/global") and node.is_multipart():
            self.parts.append(Part.of(label, _enclosed(node)))
        elif node.is_multipart():
            return self._read_children(node)
        else:
            data = cast(bytes, node.get_payload(decode=True) or b"")
            is_text = media in ("text/plain", "text/html") or media.startswith("multipart/")
            if is_text and not name and not node.is_attachment():
                is_recoded = self._resaved and not str(node.get_payload()).isascii()
                if str(node.get_param("delsp")).lower() == "yes":  # its lines may break within a word
                    data = re.sub(rb"(?<!\n--) \r?\n", b"", data)
                return self._read_text(data, media, "utf-8" if is_recoded else node.get_content_charset())
            self.parts.append(Part.of(label, data))
        return ""

    def _read_children(self, node: MIMEPart) -> str:
        """Return the joined text of a multipart's children and epilogue, adding their files to `parts`."""
        texts = [self.words_of(child) for child in cast(list[MIMEPart], node.get_payload())]
        # A damaged boundary leaves parts in the margins, and a list adds its footer there.
        _, after = (
            without_files(decoded((margin or "").encode("utf-8", "surrogateescape")), self.parts).strip()
            for margin in (node.preamble, node.epilogue)
        )
        if node.get_content_type() == "multipart/alternative":
            texts = [merged(texts)]
        return "\n\n".join(filter(None, [*texts, after]))

    def _read_text(self, data: bytes, media: str, charset: str | None) -> str:
        """Decode a body to plain text. Its inline files are added to `parts`, and any HTML to `html`."""
        if media != "text/html":
            return without_files(decoded(data, charset), self.parts)
        html = without_files(decoded_html(data, charset), self.parts)
        self.html.append(html)
        return without_files(html_text(html), self.parts)


def _enclosed(node: MIMEPart) -> bytes:
    """The bytes of a forwarded message.

    The standard forbids base64 for it, and some programs use it anyway.
    """
    data = cast(list[EmailMessage], node.get_payload())[0].as_bytes(policy=_UNCHANGED)
    is_base64 = str(node["Content-Transfer-Encoding"]).strip().lower() == "base64"
    return base64.b64decode(data + b"==") if is_base64 else data
