"""Windows and NFSv4 access lists, which decide in place of a file's mode. No function here does I/O.

Both are entries that allow or deny rights, read in order, and both give a right the same bit. Who belongs
to a group is unknown here, so two lists are compared by the names in them, and a doubt counts as "wider".
"""

import struct
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

ALLOW, DENY = 0, 1
READ, WRITE, ENTER, ALL_RIGHTS = 0x1, 0x2, 0x20, 0x1F01FF
_LIST_FOLDER = 0x1200A9
_GENERIC_READ, _GENERIC_ALL, _GENERIC_ENTER = 0x8000_0000, 0x1000_0000, 0x2000_0000
# Whoever may change the list or the owner can make himself a reader.
_LEADS_TO_READING = READ | _GENERIC_READ | _GENERIC_ALL | 0x4_0000 | 0x8_0000
_PASSED_ON, _ONLY_PASSED_ON = 0x3, 0x8  # flags of an entry, for what is made in a folder
_NFS4_GROUP = 0x40
# Bits of a security descriptor's control field.
_HAS_LIST, _ASK_TO_INHERIT, _INHERITS, _PROTECTED, _SELF_RELATIVE = 0x4, 0x100, 0x400, 0x1000, 0x8000


def sid(authority: int, *parts: int) -> bytes:
    """Encode a Windows security identifier: `sid(5, 18)` is S-1-5-18."""
    return bytes([1, len(parts)]) + authority.to_bytes(6) + struct.pack(f"<{len(parts)}I", *parts)


EVERYONE = sid(1, 0)
_AUTHENTICATED, _CREATOR, _OWNER_RIGHTS = sid(5, 11), sid(3, 0), sid(3, 4)
_LIKE_ROOT = {sid(5, 18), sid(5, 32, 544)}  # SYSTEM and Administrators, whom no list can keep out
_GUESTS = (501, 514)


class AclKind(StrEnum):
    WINDOWS = "windows"
    NFS4 = "nfs4"
    UNSEEN = "unseen"
    """There may be a list, but it is not shown here, or it would mean something else here."""


class AclEntry(NamedTuple):
    type: int
    flags: int
    rights: int
    who: bytes


class RichAcl(NamedTuple):
    kind: AclKind
    entries: tuple[AclEntry, ...] = ()
    owner: bytes = b""
    group: bytes = b""
    control: int = 0


UNSEEN = RichAcl(AclKind.UNSEEN)
UNSEEN_AND_OPEN = RichAcl(AclKind.UNSEEN, (AclEntry(ALLOW, 0, ALL_RIGHTS, EVERYONE),))
"""Where not even the mode says anything, the worst is assumed."""


# What a list allows


def readers(acl: RichAcl) -> set[bytes]:
    """All who may be able to read, apart from the owner. An entry of an unknown type may allow it."""
    return _readers_in(_in_force(acl), acl.owner)


def is_private(acl: RichAcl) -> bool:
    """Whether only the owner and administrators can read the file, and whatever inherits from it."""
    return not _readers_in(acl.entries, acl.owner)


def is_within(found: RichAcl, allowed: RichAcl | None) -> bool:
    """Whether `found` lets nobody read whom `allowed` keeps out."""
    if not (found_readers := readers(found)):
        return True
    if allowed is None or allowed.kind is not found.kind or allowed.kind is AclKind.UNSEEN:
        return False
    if _denies(allowed, READ):
        kept = allowed._replace(entries=_entries_for(found.owner, allowed))
        return _reading(found._replace(entries=_entries_for(found.owner, found))) == _reading(kept)
    return all(_admits(allowed, who, READ) for who in found_readers)


def is_open_to_all(folder: RichAcl) -> bool:
    return (
        folder.kind is not AclKind.UNSEEN and not _denies(folder, ENTER) and _admits(folder, EVERYONE, ENTER)
    )


def mode_within(acl: RichAcl, gid: int) -> int:
    """The widest mode that gives no more than the list, to a file of this group."""
    if acl.kind is not AclKind.NFS4 or _denies(acl, READ):
        return 0o700
    return 0o700 | 0o055 * _admits(acl, EVERYONE, READ) | 0o050 * _admits(acl, _nfs4_group(gid), READ)


def only_restates(acl: RichAcl, mode: int) -> bool:
    """Whether an NFSv4 list says no more about reading and entering than the mode does.

    An NFSv4 server shows a list for every file, and makes one up from the mode if there is none.
    """
    classes = (acl.owner, acl.group, EVERYONE)
    if acl.kind is not AclKind.NFS4 or any(e.who not in classes or e.flags & _PASSED_ON for e in acl.entries):
        return False

    def allows(names: tuple[bytes, ...], right: int) -> bool:
        return next((e.type == ALLOW for e in acl.entries if e.who in names and e.rights & right), False)

    return all(
        allows(names, right) == bool(mode & bit << shift)
        for names, shift in (((acl.group, EVERYONE), 3), ((EVERYONE,), 0))
        for right, bit in ((READ, 4), (ENTER, 1))
    )


def meaning(acl: RichAcl) -> list[object]:
    """Return a key that is equal for lists that differ only as a server may rewrite one.

    That is in order, or in empty entries.
    """
    return [acl.kind, acl.owner, acl.group, bool(acl.control & _PROTECTED), _runs(acl.entries, ~0)]


def serves_as(found: RichAcl, wanted: RichAcl) -> bool:
    """Whether setting `wanted` would change nothing of note. A server may round the lesser rights."""
    reading_and_writing = [_runs(_entries_for(found.owner, acl), READ | WRITE) for acl in (found, wanted)]
    can_be_widened = found.kind is AclKind.WINDOWS and not found.control & _PROTECTED
    return (
        reading_and_writing[0] == reading_and_writing[1] and is_within(found, wanted) and not can_be_widened
    )


def _in_force(acl: RichAcl) -> list[AclEntry]:
    return [entry for entry in acl.entries if entry.rights and not entry.flags & _ONLY_PASSED_ON]


def _readers_in(entries: Iterable[AclEntry], owner: bytes) -> set[bytes]:
    names = {entry.who for entry in entries if entry.type != DENY and entry.rights & _LEADS_TO_READING}
    return names - {owner, _CREATOR, _OWNER_RIGHTS, *_LIKE_ROOT}


def _denies(acl: RichAcl, right: int) -> bool:
    """Whether any entry may deny this right to anyone, as one of an unknown type may."""
    rights = right | _GENERIC_ALL | (_GENERIC_READ if right == READ else _GENERIC_ENTER)
    return any(entry.type != ALLOW and entry.rights & rights for entry in _in_force(acl))


def _admits(acl: RichAcl, who: bytes, right: int) -> bool:
    """Whether an entry allows `who` this right, by name or as one of everyone. Ignores denials."""
    names = {entry.who for entry in _in_force(acl) if entry.type == ALLOW and entry.rights & right}
    is_account = who[2:12] == sid(5, 21)[2:] and int.from_bytes(who[-4:], "little") not in _GUESTS
    return who in names or EVERYONE in names or (is_account and _AUTHENTICATED in names)


def _reading(acl: RichAcl) -> list[object]:
    return _runs(acl.entries, _LEADS_TO_READING)


def _runs(entries: Iterable[AclEntry], rights: int) -> list[object]:
    """Merge consecutive entries of one type, limited to `rights`, into a form that can be compared.

    Order matters only between entries of different types.
    """
    runs: list[object] = []
    for entry_type, run in groupby((e for e in entries if e.rights & rights), lambda entry: entry.type):
        merged: dict[tuple[bytes, int], int] = defaultdict(int)
        for entry in run:
            merged[entry.who, entry.flags] |= entry.rights & rights
        runs.append((entry_type, sorted(merged.items())))
    return runs


def _entries_for(owner: bytes, acl: RichAcl) -> tuple[AclEntry, ...]:
    """Return the entries in force, without their flags, and without those for the file's owner."""
    own = (owner, _OWNER_RIGHTS, acl.owner if acl.kind is AclKind.NFS4 else owner)
    return tuple(entry._replace(flags=0) for entry in _in_force(acl) if entry.who not in own)


# Lists that are derived from others


def for_nobody(acl: RichAcl) -> RichAcl:
    return acl._replace(entries=())


def behind(acl: RichAcl, folder: RichAcl) -> RichAcl:
    """Return `acl` without the grants to those who cannot enter `folder`."""
    return _limited(acl, folder, ENTER)


def common(acl: RichAcl, other: RichAcl | None) -> RichAcl:
    """Return `acl` without the readers whom `other` keeps out."""
    if is_within(acl, other):
        return acl
    return _limited(acl, other, READ) if other else for_nobody(acl)


def _limited(acl: RichAcl, limit: RichAcl, right: int) -> RichAcl:
    """Keep only the grants to those whom `limit` gives `right`. No entries if that cannot be told."""
    if limit.kind is not acl.kind or _denies(limit, right):
        return for_nobody(acl)
    return acl._replace(
        entries=tuple(e for e in acl.entries if e.type != ALLOW or _admits(limit, e.who, right))
    )


def for_listing(acl: RichAcl) -> RichAcl:
    """The list of a folder that shows its names to the readers of `acl`, and lets them change nothing."""
    entries = (
        entry._replace(rights=_LIST_FOLDER) if entry.type == ALLOW else entry
        for entry in _in_force(acl)
        if entry.type != ALLOW or entry.rights & READ
    )
    return acl._replace(entries=tuple(entries))


def carried(wanted: RichAcl | None, onto: RichAcl, *, is_folder: bool) -> RichAcl:
    """Return the list to set on a file whose list is `onto`, so that it admits whom `wanted` does.

    Its owner stays, with all rights, and it inherits nothing. For None, it is private.
    """
    entries = _entries_for(onto.owner, wanted) if wanted and wanted.kind is onto.kind else ()
    if any(entry.type not in (ALLOW, DENY) for entry in entries):
        entries = ()
    # Windows expects the denials first.
    at = next((n for n, entry in enumerate(entries) if entry.type == ALLOW), 0)
    if onto.kind is AclKind.WINDOWS:
        own, control = AclEntry(ALLOW, _PASSED_ON if is_folder else 0, ALL_RIGHTS, onto.owner), _PROTECTED
    else:  # for a file, the right to enter would make it a program
        own, control = AclEntry(ALLOW, 0, ALL_RIGHTS if is_folder else ALL_RIGHTS & ~ENTER, onto.owner), 0
    return onto._replace(entries=(*entries[:at], own, *entries[at:]), control=control)


# The two encodings


def parse_descriptor(data: bytes) -> RichAcl:
    """Parse a self-relative Windows security descriptor. Raises ValueError."""

    def sid_at(start: int) -> bytes:
        return _exactly(data, start, 8 + 4 * _exactly(data, start, 2)[1]) if start else b""

    _, control, owner, group, _, start = struct.unpack("<HHIIII", _exactly(data, 0, 20))
    if not owner:
        raise ValueError("it names no owner")
    entries = []
    if start and control & _HAS_LIST:
        count, at = int.from_bytes(_exactly(data, start + 4, 2), "little"), start + 8
        for _ in range(count):
            entry_type, flags, size, rights = struct.unpack("<BBHI", _exactly(data, at, 8))
            who = sid_at(at + 8) if entry_type in (ALLOW, DENY) else _exactly(data, at + 8, size - 8)
            entries.append(AclEntry(entry_type, flags, rights, who))
            at += size
    else:  # no list at all, unlike an empty one, lets everyone in
        entries.append(AclEntry(ALLOW, 0, ALL_RIGHTS, EVERYONE))
    kept = control & (_PROTECTED | _INHERITS)
    return RichAcl(AclKind.WINDOWS, tuple(entries), sid_at(owner), sid_at(group), kept)


def as_descriptor(acl: RichAcl) -> bytes:
    """Encode a list as a self-relative Windows security descriptor."""
    body = b"".join(
        struct.pack("<BBHI", e.type, e.flags, 8 + len(e.who), e.rights) + e.who for e in acl.entries
    )
    entries = struct.pack("<HHHH", 2, 8 + len(body), len(acl.entries), 0) + body
    # A server drops the mark of automatic inheritance unless it is also asked for.
    control = _SELF_RELATIVE | _HAS_LIST | acl.control | (_ASK_TO_INHERIT if acl.control & _INHERITS else 0)
    group_at = 20 + len(acl.owner)
    head = struct.pack("<HHIIII", 1, control, 20, group_at if acl.group else 0, 0, group_at + len(acl.group))
    return head + acl.owner + acl.group + entries


def parse_nfs4(data: bytes, uid: int, gid: int) -> RichAcl:
    """Parse the value of the `system.nfs4_acl` attribute.

    OWNER@ and GROUP@ get the file's numbers, so that lists can be compared. Raises ValueError.
    """
    owner, group = b"OWNER@ %d" % uid, _nfs4_group(gid)
    special = {b"OWNER@": owner, b"GROUP@": group, b"EVERYONE@": EVERYONE}
    entries, at = [], 4
    for _ in range(int.from_bytes(_exactly(data, 0, 4))):
        entry_type, flags, rights, length = struct.unpack(">IIII", _exactly(data, at, 16))
        name = _exactly(data, at + 16, length)
        who = special.get(name) or (b"group " if flags & _NFS4_GROUP else b"user ") + name
        entries.append(AclEntry(entry_type, flags & ~_NFS4_GROUP, rights, who))
        at += 16 + length + -length % 4
    return RichAcl(AclKind.NFS4, tuple(entries), owner, group)


def as_nfs4(acl: RichAcl) -> bytes:
    """Encode a list as the value of the `system.nfs4_acl` attribute."""
    data = len(acl.entries).to_bytes(4)
    for entry in acl.entries:
        first, _, rest = (b"EVERYONE@" if entry.who == EVERYONE else entry.who).partition(b" ")
        name = first if first.endswith(b"@") else rest
        flags = entry.flags | (_NFS4_GROUP if first in (b"group", b"GROUP@") else 0)
        data += (
            struct.pack(">IIII", entry.type, flags, entry.rights, len(name)) + name + bytes(-len(name) % 4)
        )
    return data


def _nfs4_group(gid: int) -> bytes:
    return b"GROUP@ %d" % gid


def _exactly(data: bytes, start: int, length: int) -> bytes:
    if length < 0 or start + length > len(data):
        raise ValueError("it is cut short")
    return data[start : start + length]
