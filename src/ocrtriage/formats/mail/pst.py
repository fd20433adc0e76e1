"""Outlook's PST and OST, through libpff. A message is read only when it is wanted."""

import ctypes
import os
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any, BinaryIO

import pypff

from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.mail.mapi import ATTACHMENT_DATA, OBJECT, Values, read_message, tag
from ocrtriage.formats.parts import LOST, Part

_ATTACHMENT_METHOD, _EMBEDDED_MESSAGE = 0x37050003, 5
_NODE_TYPE, _SEARCH_FOLDER = 0x1F, 3
_HEADER_BYTES, _FIRST_UNICODE_VERSION = 512, 21
_REPAIR = "Repair a copy with Outlook's scanpst"
_ITEM_POINTERS = 3  # in the binding's item: to libpff's own, to a record set and to its parent


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_parts(file, context))


def _parts(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    """Yield a part for each message, and a lost part if the file is shorter than its header states."""
    is_cut_short = _stated_size(file.read(_HEADER_BYTES)) > file.seek(0, os.SEEK_END)
    file.seek(0)
    try:
        store = pypff.open_file_object(file)
    except OSError:
        raise ValueError(f"its index cannot be read. {_REPAIR}") from None
    context.stack.callback(store.close)
    yield from _messages(store, context)
    if is_cut_short:
        yield Part.lost("the file is cut short, so something may be missing")


def _stated_size(header: bytes) -> int:
    is_unicode = header[10] >= _FIRST_UNICODE_VERSION
    return int.from_bytes(header[184:192] if is_unicode else header[168:172], "little")


def _messages(store: Any, context: UnpackContext) -> Iterator[Part]:
    """Yield a part for each message in each folder, and then for those in no folder."""
    folders, seen = [("", store.root_folder)], set()
    while folders:
        path, folder = folders.pop()
        # A search folder only points to messages that lie elsewhere.
        if folder.identifier in seen or folder.identifier & _NODE_TYPE == _SEARCH_FOLDER:
            continue
        seen.add(folder.identifier)
        try:
            inner = [
                (f"{path}{(sub.name or 'unnamed').replace('/', '%2F')}/", sub) for sub in folder.sub_folders
            ]
            folders += reversed(inner)
            for index in range(folder.number_of_sub_messages):
                context.heartbeat()
                yield _message(path, index, partial(folder.get_sub_message, index))
        except OSError:
            yield Part.damaged(path + LOST, f"the folder is damaged. {_REPAIR}")
    for index in range(store.number_of_orphan_items):
        if isinstance(store.get_orphan_item(index), pypff.message):
            yield _message("orphans/", index, partial(store.get_orphan_item, index))


def _message(path: str, index: int, fetch: "partial[Any]") -> Part:
    """Make a part for a message, named by its number in the store, which stays as others come and go."""
    try:
        name = f"{path}message-{fetch().identifier}.eml"
    except OSError:
        return Part.damaged(f"{path}lost-message-{index + 1}.eml", "the message is damaged")
    return Part(name, lambda: BytesIO(read_message(_PstItem(fetch())).as_mime()))


class _PstItem:
    def __init__(self, item: Any) -> None:
        self._item = item

    def values(self) -> Values:
        return _values(self._item.get_record_set(0))

    def recipients(self) -> Iterator[Values]:
        table = self._item.recipients
        return map(_values, table.record_sets if table else ())

    def attachments(self) -> Iterator["_PstItem"]:
        return (
            _PstItem(self._item.get_attachment(index)) for index in range(self._item.number_of_attachments)
        )

    def enclosed(self) -> "_PstItem | bytes | None":
        values = self.values()
        if tag(ATTACHMENT_DATA, OBJECT) not in values:
            return None
        if int.from_bytes(values.get(_ATTACHMENT_METHOD, b""), "little") == _EMBEDDED_MESSAGE:
            return _forwarded(self._item)
        return bytes(self._item.read_buffer(self._item.size))


def _forwarded(attachment: Any) -> _PstItem | None:
    """Open the message in an attachment, by a call of libpff's that the binding lacks.

    None where the binding is not laid out as is known, or does not export the call.
    """
    library, pointer = ctypes.CDLL(pypff.__file__), ctypes.c_void_p
    is_known = type(attachment).__basicsize__ == object.__basicsize__ + _ITEM_POINTERS * ctypes.sizeof(
        pointer
    )
    if not is_known or not hasattr(library, "libpff_attachment_get_item"):
        return None
    own, message = pointer.from_address(id(attachment) + object.__basicsize__), pointer()
    if library.libpff_attachment_get_item(own, ctypes.byref(message), None) == 1:
        library.libpff_item_free(ctypes.byref(message), None)
    return _PstItem(attachment.get_sub_item(0)) if attachment.number_of_sub_items else None


def _values(record_set: Any) -> Values:
    return {tag(entry.entry_type, entry.value_type): entry.data or b"" for entry in record_set.entries}
