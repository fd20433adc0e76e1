"""Outlook's messages, which are sets of numbered properties in MSG, PST and TNEF alike."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import Protocol

from ocrtriage.formats.charsets import charset_of, decoded
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.html import decoded_html, html_text
from ocrtriage.formats.inline_files import base64_files, without_files
from ocrtriage.formats.inside import merged
from ocrtriage.formats.mail.message import Message
from ocrtriage.formats.office.rtf import rtf_files
from ocrtriage.formats.parts import Part, damage_refused
from ocrtriage.model.properties import MailFields
from ocrtriage.model.results import Verdict

# A tag is a property's number, and then its type.
INTEGER, OBJECT, LEGACY_TEXT, UNICODE, TIME, BINARY = 0x0003, 0x000D, 0x001E, 0x001F, 0x0040, 0x0102
MESSAGE_CLASS, SUBJECT, BODY, MESSAGE_ID = 0x001A, 0x0037, 0x1000, 0x1035
ATTACHMENT_DATA, SHORT_NAME, MESSAGE_CODE_PAGE = 0x3701, 0x3704, 0x3FFD
_RTF_BODY, _HTML_BODY, _INTERNET_CODE_PAGE, _RECIPIENT_TYPE = 0x1009, 0x1013, 0x3FDE, 0x0C15
_ATTACHMENT_NAMES = (0x3707, SHORT_NAME, 0x3001)
_FLAGS, _HAS_ATTACHMENTS = 0x0E07, 0x10
_DATES = (0x0039, 0x0E06, 0x3007)  # sent, delivered, made
# A name, then the places where an address may be.
_AUTHOR, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (0x3001, 0x39FE, 0x3003)
_SHOWN_RECIPIENTS = {1: 0x0E04, 2: 0x0E03, 3: 0x0E02}  # To, Cc and Bcc, by their recipient type
_CONTACT_FIELDS, _NAMED_FIELDS = range(0x3A00, 0x3B00), range(0x8000, 0xFFFF)
_SMALLEST_WITH_A_SCAN = 2000  # bytes of packed RTF, which is slow to unpack
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)

Values = Mapping[int, bytes]


class Item(Protocol):
    """A message or an attachment."""

    def values(self) -> Values:
        """Its raw property values, by tag."""

    def recipients(self) -> Iterable[Values]: ...

    def attachments(self) -> Iterable["Item"]: ...

    def enclosed(self) -> "Item | bytes | None":
        """What an attachment holds if that is not a plain file: a message, or an embedded object."""


def tag(number: int, kind: int) -> int:
    return number << 16 | kind


class _Properties:
    def __init__(self, values: Values, charset: str | None) -> None:
        self.values = values
        self.charset = self.code_page(MESSAGE_CODE_PAGE) or charset

    def text(self, *numbers: int) -> str:
        """The text of the first of these properties that has any."""
        return next(filter(None, map(self._text, numbers)), "")

    def _text(self, number: int) -> str:
        if data := self.values.get(tag(number, UNICODE)):
            return decoded(data, "utf-16le").rstrip("\0")
        data = self.values.get(tag(number, LEGACY_TEXT), b"").rstrip(b"\0")
        return decoded(data, self.charset) if data else ""

    def number(self, number: int, kind: int = INTEGER) -> int:
        return int.from_bytes(self.values.get(tag(number, kind), b"")[: 8 if kind == TIME else 4], "little")

    def code_page(self, number: int) -> str | None:
        return charset_of(code_page) if (code_page := self.number(number)) else None

    def address(self, numbers: tuple[int, int, int]) -> str:
        """Format `Name <user@host>`, from the properties with these numbers: a name and two addresses.

        Exchange's own addresses, such as /O=FIRM/CN=CLERK, are dropped if there is a name.
        """
        name, address = self.text(numbers[0]), self.text(*numbers[1:])
        if name and ("@" not in address or address in name):
            address = ""
        if re.search('[,;"]', name):
            name = '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
        return f"{name} <{address}>" if name and address else name or address


def read_message(item: Item, charset: str | None = None) -> Message:
    """Build a message from its Outlook properties, recipients and attachments."""
    own = _Properties(item.values(), charset)
    markup = own.values.get(tag(_HTML_BODY, BINARY))
    html = decoded_html(markup, own.code_page(_INTERNET_CODE_PAGE)) if markup else own.text(_HTML_BODY)
    parts = [
        _part(attachment, number, own.charset) for number, attachment in enumerate(item.attachments(), 1)
    ]
    if not parts and own.number(_FLAGS) & _HAS_ATTACHMENTS:
        parts.append(Part.lost("the message says that it has attachments, and none can be found"))
    parts += base64_files(html)
    body = without_files(merged([own.text(BODY), html_text(html)]), parts)
    parts += _rich_text_parts(own.values.get(tag(_RTF_BODY, BINARY), b""), is_the_only_body=not body.strip())
    return Message(_fields(own, item), "\n".join([*_form_fields(own), body]), parts, html)


def _rich_text_parts(packed: bytes, *, is_the_only_body: bool) -> list[Part]:
    """The compressed RTF body as a part or, if another body has its words, only the files pasted into it."""
    from compressed_rtf import decompress

    if is_the_only_body:
        return [Part("body.rtf", lambda: BytesIO(decompress(packed)))] if packed else []
    if len(packed) < _SMALLEST_WITH_A_SCAN:
        return []
    try:
        with damage_refused("its rich text"):
            rtf = decompress(packed)
    except RefusalError as refusal:
        return [Part.damaged("body.rtf", str(refusal))]
    return [*rtf_files(rtf), *base64_files(rtf.decode("latin-1"))]


def _fields(own: _Properties, item: Item) -> MailFields:
    """Read a message's sender, recipients, subject, date and id from its properties."""
    recipients = [_Properties(values, own.charset) for values in item.recipients()]

    def addresses(kind: int) -> tuple[str, ...]:
        listed = [one.address(_RECIPIENT) for one in recipients if one.number(_RECIPIENT_TYPE) & 3 == kind]
        shown = own.text(_SHOWN_RECIPIENTS[kind]).split(";")
        return tuple(filter(None, map(str.strip, listed or shown)))

    senders = own.address(_AUTHOR), own.address(_SENDER)
    # A PST puts the length of a prefix such as "Re: " before the subject.
    subject = re.sub(r"(?s)^\x01.", "", own.text(SUBJECT))
    return MailFields(
        sender=next((sender for sender in senders if "@" in sender), senders[0] or senders[1] or None),
        to=addresses(1),
        cc=addresses(2),
        bcc=addresses(3),
        subject=subject or None,
        date=_date(own),
        message_id=own.text(MESSAGE_ID) or None,
    )


def _date(own: _Properties) -> str | None:
    for ticks in filter(None, (own.number(number, TIME) for number in _DATES)):
        with suppress(OverflowError):
            return (_EPOCH + timedelta(seconds=ticks // 10**7)).isoformat()
    return None


def _form_fields(own: _Properties) -> Iterator[str]:
    """Yield what a contact, a meeting or a task shows besides its body: numbers, addresses, a place."""
    if own.text(MESSAGE_CLASS).lower().startswith(("ipm.contact", "ipm.appoint", "ipm.schedule", "ipm.task")):
        numbers = sorted(key >> 16 for key in own.values if key & 0xFFFF in (UNICODE, LEGACY_TEXT))
        shown = (own.text(n) for n in numbers if n in _CONTACT_FIELDS or n in _NAMED_FIELDS)
        yield from dict.fromkeys(filter(None, shown))


def _part(attachment: Item, number: int, charset: str | None) -> Part:
    """Turn an attachment into a part: a file, an embedded object or a forwarded message."""
    own = _Properties(attachment.values(), charset)
    name = own.text(*_ATTACHMENT_NAMES) or f"part-{number}"
    if (data := own.values.get(tag(ATTACHMENT_DATA, BINARY))) is not None:
        return Part.of(name, data)
    if isinstance(inner := attachment.enclosed(), bytes):
        return Part.of(name, inner)
    if inner is not None:
        return Part(name + ".eml", lambda: BytesIO(read_message(inner, charset).as_mime()))
    message = "it is a link, or an object that is no file. Save it from the mail program"
    return Part.refused(name, Verdict.UNSUPPORTED, "not_pdf", message)
