"""The pure rules, against a plain evaluation of the list for every kind of reader."""

import random
from itertools import combinations

import pytest

from ocrtriage.system import rich_acl
from ocrtriage.system.rich_acl import (
    ALLOW,
    DENY,
    ENTER,
    EVERYONE,
    READ,
    WRITE,
    AclEntry,
    AclKind,
    RichAcl,
    sid,
)

ME, *NAMES = (sid(5, 21, 7, 8, 9, number) for number in range(1000, 1004))
PEOPLE = [{EVERYONE, *names} for size in range(4) for names in combinations(NAMES, size)]


def who_can(acl, right=READ):
    def can(names):
        deciding = (e.type for e in acl.entries if e.who in names and e.rights & right and not e.flags & 0x8)
        return next(deciding, DENY) == ALLOW

    return {number for number, names in enumerate(PEOPLE) if can(names)}


def random_list(chance):
    entries = (
        AclEntry(
            chance.choice([ALLOW, ALLOW, ALLOW, DENY]),
            chance.choice([0, 0, 0x3, 0xB, 0x10]),
            chance.choice([0, READ, WRITE, ENTER, READ | ENTER, rich_acl.ALL_RIGHTS]),
            chance.choice([ME, EVERYONE, *NAMES]),
        )
        for _ in range(chance.randrange(5))
    )
    return RichAcl(AclKind.WINDOWS, tuple(entries), chance.choice([ME, NAMES[0]]), NAMES[1])


def test_no_derived_list_has_a_new_reader():
    chance, within = random.Random(1), 0
    for _ in range(3000):
        acl, other = random_list(chance), random_list(chance)._replace(owner=ME)
        assert rich_acl.parse_descriptor(rich_acl.as_descriptor(acl)) == acl
        copy = rich_acl.carried(acl, other, is_folder=False)
        assert who_can(copy) == who_can(acl)
        assert who_can(rich_acl.behind(acl, other)) <= who_can(acl) & who_can(other, ENTER)
        assert who_can(rich_acl.common(other, acl)) <= who_can(acl) & who_can(other)
        assert who_can(rich_acl.for_listing(acl)) <= who_can(acl)
        if rich_acl.is_within(other, acl):
            within += bool(who_can(other))
            assert who_can(other) <= who_can(acl)
    assert within > 20


def test_a_descriptor_without_a_list_lets_everyone_in():
    data = bytearray(rich_acl.as_descriptor(RichAcl(AclKind.WINDOWS, (), ME)))
    assert rich_acl.is_private(rich_acl.parse_descriptor(bytes(data)))
    data[16:20] = bytes(4)
    assert rich_acl.readers(rich_acl.parse_descriptor(bytes(data))) == {EVERYONE}


def test_a_list_that_is_cut_short_is_an_error():
    windows = rich_acl.as_descriptor(RichAcl(AclKind.WINDOWS, (AclEntry(DENY, 0, READ, EVERYONE),), ME))
    nfs = rich_acl.as_nfs4(RichAcl(AclKind.NFS4, (AclEntry(DENY, 0, READ, b"group 1234"),)))
    for data, parse in ((windows, rich_acl.parse_descriptor), (nfs, lambda d: rich_acl.parse_nfs4(d, 0, 0))):
        assert parse(data).entries[0].type == DENY
        for length in range(len(data)):
            with pytest.raises(ValueError):
                parse(data[:length])


def test_the_list_that_linuxs_nfs_server_makes_up_from_a_mode():
    acl = rich_acl.parse_nfs4(
        b"\0\0\0\x03\0\0\0\0\0\0\0\0\0\x16\x01\x87\0\0\0\x06OWNER@\0\0\0\0\0\0\0\0\0\0\0\x12\0\x81\0\0\0\x06GROUP@"
        b"\0\0\0\0\0\0\0\0\0\0\0\x12\0\x81\0\0\0\tEVERYONE@\0\0\0",
        5,
        6,
    )
    assert rich_acl.only_restates(acl, 0o644) and not rich_acl.only_restates(acl, 0o640)
    assert rich_acl.parse_nfs4(rich_acl.as_nfs4(acl), 5, 6) == acl
