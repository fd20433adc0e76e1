"""What a file's members mean for its verdict, and how much may be unpacked."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from ocrtriage.model.results import Result, Verdict

MEGABYTE = 1_000_000
ORDINARY_RATIO = 100
"""A file may always unpack to this many times its size."""
_LEAST_BUDGET = 16 * MEGABYTE
_TINY_FILE_SHARE, _BYTES_A_MEMBER = 25, 10
_PAGELESS_TYPES = ("text/plain", "audio/", "video/", "font/", "application/pkcs7-signature")
_PAGELESS_CODES = ("empty", "mac_metadata")


class UnpackLimits(Struct, frozen=True, array_like=True):
    """For one outermost file, with all that it holds."""

    nesting: int = 16
    members: int = 250_000
    unpacked_bytes: int = 1000 * MEGABYTE

    def budget_for(self, size: int) -> int:
        """How many bytes an outermost file's members may have."""
        return max(self.unpacked_bytes, ORDINARY_RATIO * size)

    def refusal(self, depth: int, members: int, size: int | None = None) -> Result | None:
        """For a container that lies in `depth` others, and would bring the members to this number.

        `size` is the outermost file's. A tiny one has many members only by holding copies of copies.
        """
        most = self.members
        if size is not None:
            most = min(most, max(most // _TINY_FILE_SHARE, size // _BYTES_A_MEMBER))
        if depth >= self.nesting:
            message = f"its members lie more than {self.nesting} files deep (max_nesting)"
            return Result.unjudged(Verdict.FAILED, "too_deep", message)
        if members > most:
            message = f"it brings one file's members to more than {most:,} (max_members)"
            return Result.unjudged(Verdict.FAILED, "too_many", message)
        return None


def share_of(byte_budget: int, size: int, all_sizes: int) -> int:
    """Members share their container's byte budget by size, so that nesting cannot multiply it."""
    return max(_LEAST_BUDGET, byte_budget * size // max(all_sizes, 1))


class Standing(NamedTuple):
    """As much of a member's result as its container's verdict depends on."""

    verdict: str | None
    """None while it waits."""
    has_text: bool
    code: str | None = None
    media_type: str | None = None

    @property
    def is_unread(self) -> bool:
        """It was not classified, and could hide a scan."""
        if self.verdict == Verdict.UNSUPPORTED:
            return self.code not in _PAGELESS_CODES and not (self.media_type or "").startswith(
                _PAGELESS_TYPES
            )
        return self.verdict is None or not Verdict(self.verdict).judged


def with_members(own: Standing, members: Iterable[Standing]) -> Standing:
    """`own` speaks of the container's own pages, if it has any."""
    parts = {own, *members}
    has_text = any(part.has_text for part in parts)
    verdicts = {part.verdict for part in parts}
    if own.is_unread:
        return own._replace(has_text=has_text)
    if Verdict.PARTIAL in verdicts or any(part.is_unread for part in parts):
        return Standing(Verdict.PARTIAL, has_text)
    if Verdict.OCR_REQUIRED in verdicts:
        return Standing(Verdict.PARTIAL if has_text else Verdict.OCR_REQUIRED, has_text)
    return Standing(Verdict.SKIP, has_text)
