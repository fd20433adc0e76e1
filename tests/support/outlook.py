"""Outlook's messages as PST and as TNEF, from the formats' published layouts.

A message is a dictionary of values by tag, and may have lists of such under "recipients" and "attachments".
"""

import struct
import zlib
from itertools import count

SUBJECT, BODY, NAME, FILE_NAME = 0x0037001F, 0x1000001F, 0x3001001F, 0x3707001F
DATA, ENCLOSED, METHOD = 0x37010102, 0x3701000D, 0x37050003
_ROW_ID, _ROW_VERSION = 0x67F20003, 0x67F30003
_BLOCK_BYTES, _LONGEST_IN_HEAP = 8176, 1000


def outlook_message(subject, body, *attachments):
    """An attachment is a name with bytes, or with another message."""
    recipients = [("Board", "board@example.org", 1), ("Audit, Internal", "audit@example.org", 3)]
    return {
        0x001A001F: "IPM.Note",
        SUBJECT: subject,
        BODY: body,
        0x00390040: struct.pack("<Q", 133485768000000000),  # 10:00 on 1 January 2024
        0x0C1A001F: "Clerk",
        0x5D01001F: "clerk@example.org",
        0x1035001F: "<1@example.org>",
        "recipients": [{NAME: name, 0x39FE001F: to, 0x0C150003: kind} for name, to, kind in recipients],
        "attachments": [
            {FILE_NAME: name}
            | ({METHOD: 5, ENCLOSED: data} if isinstance(data, dict) else {METHOD: 1, DATA: data})
            for name, data in attachments
        ],
    }


def as_bytes(value):
    if isinstance(value, int):
        return struct.pack("<I", value)
    return value.encode("utf-16-le") if isinstance(value, str) else value


def tagged(item):
    return sorted((key, value) for key, value in item.items() if isinstance(key, int))


def tnef(message):
    def attribute(level, name, data):
        return struct.pack("<BHHI", level, name, 6, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)

    def properties(item):
        data = struct.pack("<I", len(tagged(item)))
        for key, value in tagged(item):
            value = bytes(16) + tnef(value) if key == ENCLOSED else as_bytes(value)
            length = b"" if key & 0xFFFF in (0x03, 0x40) else struct.pack("<II", 1, len(value))
            data += struct.pack("<I", key) + length + value + bytes(-len(value) % 4)
        return data

    rows = struct.pack("<I", len(message["recipients"])) + b"".join(map(properties, message["recipients"]))
    data = b"\x78\x9f\x3e\x22\1\0" + attribute(1, 0x9003, properties(message)) + attribute(1, 0x9004, rows)
    for attachment in message["attachments"]:
        data += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x9005, properties(attachment))
    return data


def write_pst(file, folders, spare_bytes=0):
    """`folders` maps names to messages. Each table is one block, which has room for 390 rows."""
    store, numbers = _Store(file), count(0x1000)

    def add_folder(node, parent, name, inner, messages):
        store.nodes.append((node, *store.properties({NAME: name}), parent))
        for kind, rows in ((0x0D, inner), (0x0E, messages), (0x0F, [])):
            store.nodes.append((node & ~0x1F | kind, store.table([{_ROW_ID: row} for row in rows]), 0, 0))

    children = []
    for name, messages in folders.items():
        children.append(folder := next(numbers) << 5 | 0x02)
        held = []
        for message in messages:
            held.append(next(numbers) << 5 | 0x04)
            store.nodes.append((held[-1], *store.properties(message), folder))
        add_folder(folder, 0x122, name, [], held)
    add_folder(0x122, 0x122, "", children, [])
    store.nodes.append((0x21, *store.properties({NAME: "Store"}), 0))
    store.finish(spare_bytes)


def _checksum(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


class _Heap:
    def __init__(self):
        self.pieces = []

    def add(self, data):
        self.pieces += [data] if data else []
        return len(self.pieces) << 5 if data else 0

    def tree(self, key_bytes, value_bytes, records):
        return self.add(struct.pack("<4BI", 0xB5, key_bytes, value_bytes, 0, self.add(records)))

    def packed(self, client, root):
        offsets = [12]
        for piece in self.pieces:
            offsets.append(offsets[-1] + len(piece))
        padding = bytes(offsets[-1] % 2)
        header = struct.pack("<HBBI4x", offsets[-1] + len(padding), 0xEC, client, root)
        page_map = struct.pack(f"<{2 + len(offsets)}H", len(self.pieces), 0, *offsets)
        return header + b"".join(self.pieces) + padding + page_map


class _Store:
    def __init__(self, file):
        self.file, self.nodes, self._blocks, self._ids = file, [], [], count(4, 4)
        file.write(bytes(0x4800))

    def properties(self, item):
        """The block of its properties, and that of its subnodes."""
        heap, subnodes, records = _Heap(), [], b""
        for key, value in tagged(item):
            node = len(subnodes) + 0x1000 << 5
            if key == ENCLOSED:
                subnodes.append((node | 0x04, *self.properties(value)))
                value = heap.add(struct.pack("<II", node | 0x04, 1))
            elif len(as_bytes(value)) > _LONGEST_IN_HEAP:
                subnodes.append((value_node := node | 0x1F, self._data(as_bytes(value)), 0))
                value = value_node
            elif not isinstance(value, int):
                value = heap.add(as_bytes(value))
            records += struct.pack("<HHI", key >> 16, key & 0xFFFF, value)
        if recipients := item.get("recipients"):
            rows = [row | {_ROW_ID: number} for number, row in enumerate(recipients)]
            subnodes.append((0x692, self.table(rows), 0))
        if attachments := {0x2000 + n << 5 | 0x05: one for n, one in enumerate(item.get("attachments", ()))}:
            subnodes += [(node, *self.properties(one)) for node, one in attachments.items()]
            subnodes.append((0x671, self.table([{_ROW_ID: node} for node in attachments]), 0))
        entries = b"".join(struct.pack("<3Q", *subnode) for subnode in sorted(subnodes))
        listed = self._block(struct.pack("<BBH4x", 2, 0, len(subnodes)) + entries, 2) if subnodes else 0
        return self._block(heap.packed(0xBC, heap.tree(2, 6, records))), listed

    def table(self, rows):
        heap = _Heap()
        columns = [_ROW_ID, _ROW_VERSION, *sorted({key for row in rows for key in row} - {_ROW_ID})]
        cells = [[row.get(key, 0) for key in columns] for row in rows]
        matrix = b"".join(
            b"".join(as_bytes(cell if isinstance(cell, int) else heap.add(as_bytes(cell))) for cell in row)
            + b"\xff"
            for row in cells
        )
        index = heap.tree(4, 4, b"".join(struct.pack("<II", row[0], at) for at, row in enumerate(cells)))
        width = 4 * len(columns)
        info = struct.pack(
            "<BB4H3I", 0x7C, len(columns), width, width, width, width + 1, index, heap.add(matrix), 0
        )
        described = sorted((key, 4 * at, 4, at) for at, key in enumerate(columns))
        info += b"".join(struct.pack("<IHBB", *column) for column in described)
        return self._block(heap.packed(0x7C, heap.add(info)))

    def _data(self, data):
        blocks = [self._block(data[at : at + _BLOCK_BYTES]) for at in range(0, len(data), _BLOCK_BYTES)]
        return self._block(struct.pack(f"<BBHI{len(blocks)}Q", 1, 1, len(blocks), len(data), *blocks), 2)

    def _block(self, data, internal=0):
        block, at = next(self._ids) | internal, self.file.tell()
        trailer = struct.pack("<HHIQ", len(data), self._signature(at, block), _checksum(data), block)
        self.file.write(data + bytes(-(len(data) + 16) % 64) + trailer)
        self._blocks.append((block, at, len(data), 2))
        return block

    @staticmethod
    def _signature(at, block):
        return ((at ^ block) >> 16 ^ at ^ block) & 0xFFFF

    def _index(self, kind, entries, level=0):
        """The id and the offset of a B-tree's root page."""
        size, pages = len(entries[0]), []
        for first in range(0, len(entries), 488 // size):
            own, page, at = entries[first : first + 488 // size], next(self._ids), self.file.tell()
            body = b"".join(own).ljust(488, b"\0") + struct.pack("<4B4x", len(own), 488 // size, size, level)
            self.file.write(
                body + struct.pack("<BBHIQ", kind, kind, self._signature(at, page), _checksum(body), page)
            )
            pages.append(own[0][:8] + struct.pack("<QQ", page, at))
        return pages[0][8:] if len(pages) == 1 else self._index(kind, pages, level + 1)

    def finish(self, spare_bytes):
        self.file.write(bytes(-self.file.tell() % 512))
        nodes = self._index(0x81, [struct.pack("<3QI4x", *node) for node in sorted(self.nodes)])
        blocks = self._index(0x80, [struct.pack("<QQHH4x", *block) for block in self._blocks])
        self.file.write(bytes(spare_bytes))
        root = struct.pack("<4xQQ16x", self.file.tell(), 0x4400) + nodes + blocks + bytes(4)
        header = b"SM" + struct.pack("<HHBB164x", 23, 19, 1, 1) + root + bytes(260) + b"\x80" + bytes(11)
        self.file.seek(0)
        self.file.write(b"!BDN" + struct.pack("<I", _checksum(header[:471])) + header)
        self.file.write(struct.pack("<I", _checksum(header)))
