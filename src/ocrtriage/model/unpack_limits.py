"""How much of a container may be unpacked."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ocrtriage.model.results import Member, Result, Verdict

MEGABYTE = 1_000_000
ORDINARY_RATIO = 100
"""A file may always unpack to this many times its size."""
_LEAST_BUDGET = 16 * MEGABYTE
_TINY_FILE_SHARE, _BYTES_A_MEMBER = 25, 10


class UnpackLimits(Struct, frozen=True, array_like=True):
    """For one outermost file, with all that it holds."""

    nesting: int = 16
    members: int = 250_000
    unpacked_bytes: int = 1000 * MEGABYTE

    def budget_for(self, size: int) -> int:
        """How many bytes an outermost file's members may have."""
        return max(self.unpacked_bytes, ORDINARY_RATIO * size)

    def refusal(self, depth: int, members: int, size: int | None = None) -> Result | None:
        """The FAILED result for a container at this depth that brings the members to this number, or None.

        `size` is the outermost file's. A tiny one has many members only by holding copies of copies.
        """
        most = self.members
        if size is not None:
            most = min(most, max(most // _TINY_FILE_SHARE, size // _BYTES_A_MEMBER))
        if depth >= self.nesting:
            message = f"its members lie more than {self.nesting} files deep (max_nesting)"
            return Result.unclassified(Verdict.FAILED, "too_deep", message)
        if members > most:
            message = f"it brings one file's members to more than {most:,} (max_members)"
            return Result.unclassified(Verdict.FAILED, "too_many", message)
        return None


def shares(byte_budget: int, members: Sequence[Member]) -> Iterator[tuple[Member, int]]:
    """Pair each member with its share of the container's byte budget, so that nesting cannot multiply it."""
    all_sizes = max(1, sum(member.size or 0 for member in members if member.result is None))
    return ((member, max(_LEAST_BUDGET, byte_budget * (member.size or 0) // all_sizes)) for member in members)
