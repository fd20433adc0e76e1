"""Counting a large catalog by blocks of ids, so that only the blocks that changed are counted again.

A figure is a query over the locations, or the analyses, whose ids are in `BLOCK`. It may also read:

- for a location: its content, its copies and replacements, and for an outermost file the same of its members;
- for an analysis: its locations, and their copies and replacements;
- for a content, either way: its pages, OCR results, labels, extraction errors and `extracted`.

The triggers of migration 11 drop a block's saved counts when any of that changes. Whatever else a figure
depends on must be among its values. They leave out a location's `seen_run`, `change_run` and `moved_to`.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from operator import add
from typing import Any

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.version import __version__

BLOCK = "BETWEEN :first AND :last"
BLOCK_SIZE = 2048  # the triggers have it too
EVERY_BLOCK = {"first": 0, "last": 1 << 62}
FAMILIES = f"""families AS MATERIALIZED (
    SELECT l.id FROM locations top CROSS JOIN locations l USING (uri)
    WHERE top.id {BLOCK} AND top.parent = 0)"""
"""A block's outermost files, and all that lies in them."""
Row = tuple[Any, ...]
Span = dict[str, int]
"""The values for `BLOCK`."""
_decode = msgspec.json.Decoder(list[Row]).decode
# Another process may have changed the block since it was counted.
_SAVE = "REPLACE INTO block_counts SELECT id, ?, ? FROM blocks WHERE id = ? AND version = ?"


def span_of(block: int) -> Span:
    return {"first": block * BLOCK_SIZE, "last": (block + 1) * BLOCK_SIZE - 1}


def only(key: int) -> Span:
    return {"first": key, "last": key}


def by_block(catalog: Catalog, question: object, count: Callable[[Span], list[Row]]) -> dict[int, list[Row]]:
    """Each block's rows: as they were saved for this question, or else from `count`."""
    figure = hashlib.sha256(repr((__version__, question)).encode()).hexdigest()[:16]
    found = {}
    with nullcontext() if catalog.db.in_transaction else catalog.snapshot():
        for block, version, saved in catalog.db.execute(
            "SELECT id, version, counts FROM blocks LEFT JOIN block_counts ON block = id AND figure = ?",
            (figure,),
        ).fetchall():
            counts = saved or msgspec.json.encode(count(span_of(block))).decode()
            if not saved:
                catalog.write_if_possible(_SAVE, (figure, counts, block, version))
            found[block] = _decode(counts)
    return found


def rows_by_block(catalog: Catalog, query: str, **values: object) -> dict[int, list[Row]]:
    return by_block(
        catalog, (query, values), lambda span: catalog.db.execute(query, span | values).fetchall()
    )


def rows(catalog: Catalog, query: str, **values: object) -> Iterator[Row]:
    return (row for found in rows_by_block(catalog, query, **values).values() for row in found)


def summed(catalog: Catalog, query: str, groups: int) -> list[Row]:
    """What a query would give for all blocks at once. It groups by its first columns, and sums the rest."""
    return _sums(rows(catalog, query), groups)


def total(catalog: Catalog, query: str, **values: object) -> int:
    return sum(count for (count,) in rows(catalog, query, **values))


def _sums(parts: Iterable[Row], groups: int) -> list[Row]:
    sums: dict[Row, Row] = {}
    for row in parts:
        key, counts = row[:groups], row[groups:]
        sums[key] = tuple(map(add, sums[key], counts)) if key in sums else counts
    nulls_first = sorted(sums, key=lambda key: [(value is not None, value) for value in key])
    return [key + sums[key] for key in nulls_first]
