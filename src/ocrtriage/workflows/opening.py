"""Reaching a content from a worker, wherever it still lies."""

from collections.abc import Sequence
from typing import BinaryIO

from ocrtriage.locations import Location
from ocrtriage.runners.base import Context
from ocrtriage.sources.content import ReadError, open_content

_last: dict[str, BinaryIO] = {}


def open_any(sha256: str, locations: Sequence[Location], context: Context) -> BinaryIO:
    """Leave it open: a long file comes in many jobs, and is read once for all of them. Raises ReadError."""
    if sha256 not in _last:
        while _last:
            _last.popitem()[1].close()
        _last[sha256] = _first_readable(sha256, locations, context)
    _last[sha256].seek(0)
    return _last[sha256]


def _first_readable(sha256: str, locations: Sequence[Location], context: Context) -> BinaryIO:
    failure = ReadError("not_found", "the file is not there")
    for location in locations:
        try:
            return open_content(location, sha256, context.progress)
        except ReadError as error:
            failure = error
    raise failure
