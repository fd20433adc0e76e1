"""The fate of a copy, for every combination of the facts that it rests on."""

from itertools import product

import pytest

from ocrtriage.archive.copies.fates import Fate, fate_of
from ocrtriage.catalog.copies import CopyRecord, Original
from ocrtriage.model.locations import Location

RECORD = CopyRecord(b"/out/a.pdf", b"/out", Location(b"/in/a.pdf"), "old", "recipe", "digest")
NOTHING_KNOWN = Original._make([*[False] * (len(Original._fields) - 1), None])
AS_IT_WAS = NOTHING_KNOWN._replace(known=True, listed=True, elsewhere=True, sha256="old")


@pytest.fixture(scope="module")
def states():
    """Also those that no scan is expected to leave. A new fact of `Original` joins them by itself."""
    either = (False, True)
    records = [
        RECORD._replace(sha256=sha256, orphaned=orphaned, change_unproved=unproved)
        for sha256, orphaned, unproved in product(("old", None), either, either)
    ]
    originals = map(Original._make, product(*[either] * (len(Original._fields) - 1), ("old", "new", None)))
    return [
        (record, original, in_place, fate_of(record, original, in_place=in_place))
        for original, record, in_place in product(originals, records, either)
    ]


def evidence_for_withdrawal(record, original):
    was_read = original.sha256 is not None and not original.unread
    return (
        original.locked
        or (record.orphaned and original.elsewhere)
        or (original.rewritten and not (record.orphaned or record.change_unproved or original.ruined))
        or (record.sha256 is None and original.listed and was_read and not original.ruined)
    )


def test_no_copy_is_withdrawn_without_evidence(states):
    withdrawn = [(record, original) for record, original, _, fate in states if fate is Fate.WITHDRAW]
    assert [state for state in withdrawn if not evidence_for_withdrawal(*state)] == []
    assert {fate for *_, fate in states} == set(Fate)


def test_a_lock_always_withdraws_and_otherwise_an_unchanged_original_keeps_its_copy(states):
    for record, original, in_place, fate in states:
        if original.locked:
            assert fate is Fate.WITHDRAW
        elif original.listed and record.sha256 == original.sha256 == "old":
            assert fate is (Fate.KEEP if in_place else Fate.MOVE)


def test_a_copy_of_other_content_never_passes_for_current(states):
    for record, original, _, fate in states:
        if original.listed and (record.sha256, original.sha256) == ("old", "new"):
            assert fate not in (Fate.KEEP, Fate.MOVE, Fate.MISSING)


def test_only_a_loss_that_was_seen_lets_a_copy_be_pruned(states):
    for record, original, _, fate in states:
        if fate is Fate.ORPHAN:
            is_there = original.listed or original.missing or original.unread
            assert record.orphaned or original.ruined or not is_there
        elif fate is Fate.FORGOTTEN:
            assert not original.known


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"sha256": None, "unread": True}, Fate.KEEP),  # it could not be read, and never had a hash
        ({"listed": False, "unread": True}, Fate.KEEP),  # its container could not be read
        ({"listed": False}, Fate.ORPHAN),  # deleted, by a scan that was then cut short
        ({"sha256": "new", "ruined": True}, Fate.ORPHAN),
        ({"sha256": "new"}, Fate.SET_ASIDE),
        ({"sha256": "new", "unread": True}, Fate.SET_ASIDE),
        ({"sha256": None}, Fate.SET_ASIDE),
        ({"sha256": "new", "rewritten": True}, Fate.WITHDRAW),
        ({"listed": False, "missing": True}, Fate.MISSING),
        ({"listed": False, "missing": True, "sha256": "new"}, Fate.SET_ASIDE),
        ({"listed": False, "missing": True, "sha256": "new", "rewritten": True}, Fate.WITHDRAW),
    ],
    ids=str,
)
def test_what_scans_leave(facts, expected):
    assert fate_of(RECORD, AS_IT_WAS._replace(elsewhere=False, **facts), in_place=True) is expected
