"""TNEF, or winmail.dat: a message's Outlook properties and attachments, sent as one attachment."""

import struct
from dataclasses import dataclass, field
from io import BytesIO
from typing import BinaryIO

from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.mail import mapi
from ocrtriage.formats.mail.mapi import Values, read_message, tag
from ocrtriage.formats.parts import Part

_SIGNATURE = b"\x78\x9f\x3e\x22"
_LEVELS = _MESSAGE_LEVEL, _ATTACHMENT_LEVEL = 1, 2
_UNCHECKED = (0x8008, 0x0006)  # the message's classes, whose checksums old writers get wrong
_NEW_ATTACHMENT, _MESSAGE_PROPERTIES, _RECIPIENTS, _ATTACHMENT_PROPERTIES = 0x9002, 0x9003, 0x9004, 0x9005
# Older attributes, and the properties that they stand for.
_ATTRIBUTES = {
    0x8004: tag(mapi.SUBJECT, mapi.LEGACY_TEXT),
    0x800C: tag(mapi.BODY, mapi.LEGACY_TEXT),
    0x800F: tag(mapi.ATTACHMENT_DATA, mapi.BINARY),
    0x8010: tag(mapi.SHORT_NAME, mapi.LEGACY_TEXT),
    0x9007: tag(mapi.MESSAGE_CODE_PAGE, mapi.INTEGER),
}
_FIXED_BYTES = {**dict.fromkeys((1, 2, 3, 4, 10, 11), 4), **dict.fromkeys((5, 6, 7, 20, 64), 8), 72: 16}
_MULTIPLE, _FIRST_NAMED, _GUID_BYTES = 0x1000, 0x8000, 16
_OBJECT_DATA, _FILE_DATA = tag(mapi.ATTACHMENT_DATA, mapi.OBJECT), tag(mapi.ATTACHMENT_DATA, mapi.BINARY)


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    item = _TnefItem()
    try:
        _read_into(item, _Source(file.read()))
    except EOFError:
        item.is_damaged = True
    message = read_message(item)
    if item.is_damaged:
        message.parts.append(Part.lost("the file is damaged or cut short"))
    return message.inside()


@dataclass
class _TnefItem:
    properties: dict[int, bytes] = field(default_factory=dict)
    addressed: list[Values] = field(default_factory=list)
    attached: list["_TnefItem"] = field(default_factory=list)
    is_damaged: bool = False

    def values(self) -> Values:
        if _OBJECT_DATA in self.properties:  # then the file is only a stand-in for older programs
            return {key: value for key, value in self.properties.items() if key != _FILE_DATA}
        return self.properties

    def recipients(self) -> list[Values]:
        return self.addressed

    def attachments(self) -> list["_TnefItem"]:
        return self.attached

    def enclosed(self) -> bytes | None:
        """The bytes of an attached object, or None. A forwarded message is TNEF again, so needs no more."""
        return self.properties.get(_OBJECT_DATA, b"")[_GUID_BYTES:] or None


class _Source(BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise EOFError
        return data

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def counted(self) -> bytes:
        """Read a value that has its length before it, and skip its padding to 4 bytes."""
        data = self.take(self.number())
        self.read(-len(data) % 4)
        return data


def _read_into(message: _TnefItem, source: _Source) -> None:
    """Parse TNEF's attributes into the message and its attachments. Raises EOFError if it is cut short."""
    source.take(len(_SIGNATURE) + 2)
    end = len(source.getvalue().rstrip(b"\0\r\n "))  # some gateways add a line's end
    while source.tell() < end:
        level, name, size = struct.unpack("<BH2xI", source.take(9))
        data, checksum = source.take(size), int.from_bytes(source.take(2), "little")
        if level not in _LEVELS:
            raise EOFError
        message.is_damaged |= name not in _UNCHECKED and sum(data) & 0xFFFF != checksum
        if name == _NEW_ATTACHMENT or (level == _ATTACHMENT_LEVEL and not message.attached):
            message.attached.append(_TnefItem())
        item = message.attached[-1] if level == _ATTACHMENT_LEVEL else message
        if name in (_MESSAGE_PROPERTIES, _ATTACHMENT_PROPERTIES):
            item.properties |= _properties(_Source(data))
        elif name == _RECIPIENTS:
            rows = _Source(data)
            message.addressed += (_properties(rows) for _ in range(rows.number()))
        elif name in _ATTRIBUTES:
            item.properties.setdefault(_ATTRIBUTES[name], data)


def _properties(source: _Source) -> dict[int, bytes]:
    """Parse one list of MAPI properties into values by tag."""
    values = {}
    for _ in range(source.number()):
        key = source.number()
        if key >> 16 >= _FIRST_NAMED:
            source.take(_GUID_BYTES)
            has_text_name = source.number()
            source.counted() if has_text_name else source.number()
        size = _FIXED_BYTES.get(key & 0xFFFF & ~_MULTIPLE)
        for _ in range(source.number() if key & _MULTIPLE or not size else 1):
            values[key] = source.take(size) if size else source.counted()
    return values
