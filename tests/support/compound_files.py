"""Compound files, and Outlook messages within them."""

import struct

_END, _FAT, _NONE = 0xFFFFFFFE, 0xFFFFFFFD, 0xFFFFFFFF
_SECTOR, _SMALL_SECTOR, _SMALL_STREAM = 512, 64, 4096


class _Space:
    """Sectors, and the table that chains them."""

    def __init__(self, size):
        self.size, self.data, self.table = size, b"", []

    def add(self, data):
        first, count = len(self.table), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.table += [*range(first + 1, first + count), _END][:count]
        return first if count else _END

    def packed_table(self):
        return struct.pack(f"<{len(self.table)}I", *self.table) + b"\xff" * (-4 * len(self.table) % _SECTOR)


def compound_file(tree):
    """`tree` maps names to bytes, or to further trees."""
    large, small, entries = _Space(_SECTOR), _Space(_SMALL_SECTOR), [None]

    def enter(children):
        following = _NONE
        for name in sorted(children, key=lambda name: (len(name), name.upper()), reverse=True):
            value = children[name]
            if isinstance(value, dict):
                entry = _entry(name, 1, following, enter(value), 0, 0)
            else:
                space = small if len(value) < _SMALL_STREAM else large
                entry = _entry(name, 2, following, _NONE, space.add(value), len(value))
            entries.append(entry)
            following = len(entries) - 1
        return following

    child = enter(tree)
    entries[0] = _entry("Root Entry", 5, _NONE, child, large.add(small.data), len(small.data))
    small_table = small.packed_table()
    small_table_at, directory_at = large.add(small_table), large.add(b"".join(entries))
    tables = list(range(len(large.table), len(large.table) + len(large.table) // 127 + 1))
    large.table += [_FAT] * len(tables)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I",
        *(0x3E, 3, 0xFFFE, 9, 6, len(tables), directory_at, 0, _SMALL_STREAM),
        *(small_table_at, len(small_table) // _SECTOR, _END, 0),
    )
    header = (header + struct.pack(f"<{len(tables)}I", *tables)).ljust(_SECTOR, b"\xff")
    return header + large.data + large.packed_table().ljust(len(tables) * _SECTOR, b"\xff")


def _entry(name, kind, right, child, start, size):
    encoded = name.encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded) + 2, kind, 1, _NONE, right, child, start, size)


def outlook_tree(subject, body, attachments=(), code_page=None):
    """An attachment is a name with bytes, or with another message's tree."""

    def text(tag, value):
        if code_page:
            return {f"__substg1.0_{tag}001E": value.encode(f"cp{code_page}")}
        return {f"__substg1.0_{tag}001F": value.encode("utf-16-le")}

    numbers = struct.pack("<4I", 0x3FFD0003, 6, code_page, 0) if code_page else b""
    tree = {"__properties_version1.0": bytes(32) + numbers} | text("0037", subject) | text("1000", body)
    for index, (name, data) in enumerate(attachments):
        stream = "__substg1.0_3701" + ("000D" if isinstance(data, dict) else "0102")
        tree[f"__attach_version1.0_#{index:08X}"] = text("3707", name) | {stream: data}
    return tree
