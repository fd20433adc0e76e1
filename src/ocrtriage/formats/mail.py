"""E-mail as MIME: its words, and everything else in it as parts."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from functools import partial
from io import BytesIO
from itertools import pairwise
from typing import BinaryIO, NamedTuple, cast

from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.markup import html_pictures, html_text
from ocrtriage.formats.parts import Part

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_UNCHANGED = policy.default.clone(refold_source="none")
_MESSAGE_START = re.compile(rb"From \S+ .*\d\d:\d\d")
_EXTENSIONS = {"message/rfc822": ".eml", "application/pdf": ".pdf", "image/jpeg": ".jpg"}


class Mail(NamedTuple):
    text: str
    parts: list[Part]


def read_mail(file: BinaryIO) -> Mail:
    message = message_from_bytes(file.read().removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_UNCHANGED)
    parts: list[Part] = []
    heading = "\n".join(f"{name}: {value}" for name in _HEADERS if (value := _header(message, name)))
    return Mail(f"{heading}\n\n{_read(message, parts)}".strip(), parts)


def _header(message: EmailMessage, name: str) -> str:
    """As plain words: the parser for addresses raises on some that mail programs send."""
    values = (value for key, value in message.raw_items() if key.lower() == name.lower())
    # Old programs put unmarked 8-bit text in headers too.
    texts = (decoded(value.encode("ascii", "surrogateescape"), None) for value in values)
    return ", ".join(str(_UNCHANGED.header_fetch_parse("Subject", text)) for text in texts)


def _read(node: MIMEPart, parts: list[Part]) -> str:
    """The node's words. Whatever else it holds is added to `parts`."""
    media, name = node.get_content_type(), node.get_filename()
    if node.is_multipart() and media not in ("message/rfc822", "message/global"):
        texts = [_read(child, parts) for child in cast(list[MIMEPart], node.get_payload())]
        # A plain alternative may be no more than "open this in a program that shows HTML".
        return max(texts, key=len, default="") if media == "multipart/alternative" else "\n\n".join(texts)
    data = _enclosed(node) if node.is_multipart() else cast(bytes, node.get_payload(decode=True) or b"")
    if name or node.is_attachment() or media not in ("text/plain", "text/html"):
        if node.get_content_maintype() == "multipart":
            raise ValueError("its parts cannot be told apart")
        extension = _EXTENSIONS.get(media, "." + node.get_content_subtype())
        parts.append(Part.of(name or f"part-{len(parts) + 1}{extension}", data))
        return ""
    text = decoded(data, node.get_content_charset())
    if media == "text/html":
        parts += html_pictures(data)
        return html_text(text)
    return text


def decoded(data: bytes, charset: str | None) -> str:
    """Mail that claims to be ASCII, or claims nothing, is often in UTF-8 or Windows' Western code page."""
    with suppress(LookupError, UnicodeError):
        if charset is None or charset == "us-ascii":
            return data.decode()
        # UTF-7 can give half of a surrogate pair, which could not be stored.
        return data.decode(charset, "replace").encode(errors="replace").decode()
    return data.decode("cp1252", "replace")


def _enclosed(node: MIMEPart) -> bytes:
    """A forwarded message. The standard forbids base64 for it, and some programs use it all the same."""
    data = cast(list[EmailMessage], node.get_payload())[0].as_bytes(policy=_UNCHANGED)
    is_base64 = str(node["Content-Transfer-Encoding"]).strip().lower() == "base64"
    return base64.b64decode(data + b"==") if is_base64 else data


def as_mime(mail: Mail, subject: str) -> bytes:
    """The same bytes for the same mail, so that it has one hash."""
    message = EmailMessage()
    message["Subject"] = " ".join(subject.split())
    message.set_content(mail.text, cte="base64")
    for part in mail.parts:
        try:
            data = part.open().read()
        except RefusalError:  # it stays a member, of no known kind
            data = b"\0"
        message.add_attachment(data, "application", "octet-stream", filename=" ".join(part.name.split()))
    if mail.parts:
        message.set_boundary("-part-")
    return message.as_bytes()


def mailbox_parts(file: BinaryIO) -> Iterator[Part]:
    """The messages of an mbox file."""
    starts: list[tuple[int, int]] = []
    at = 0
    for line in file:
        if not starts or _MESSAGE_START.match(line):
            starts.append((at, at + len(line)))
        at += len(line)

    def read(start: int, end: int) -> BinaryIO:
        file.seek(start)
        return BytesIO(file.read(end - start))

    for number, ((_, start), (end, _)) in enumerate(pairwise([*starts, (at, at)]), 1):
        yield Part(f"message-{number}.eml", partial(read, start, end), end - start)
