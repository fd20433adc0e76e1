"""The walk through a file's members, within its limits."""

from collections.abc import Callable

from msgspec.structs import replace

from ocrtriage.model.locations import Location
from ocrtriage.model.results import Member, Result, Verdict
from ocrtriage.model.unpack_limits import UnpackLimits, shares
from ocrtriage.model.verdicts import VerdictFacts, with_members


def walk_members(
    start: Location,
    outermost: Result,
    classify_member: Callable[[Location, Member, int], Result],
    unpack_limits: UnpackLimits,
) -> Result:
    """Classify a file's members at every depth, and return its result with theirs and the combined verdict.

    `start` is the file's location. `classify_member` gets a member's location, entry and byte budget.
    """
    count = 0

    def complete(location: Location, result: Result, byte_budget: int) -> tuple[Result, VerdictFacts]:
        """Fill in one file's members, recursively. Returns its result, and what its container needs of it."""
        nonlocal count
        depth = len(location.members) - len(start.members)
        if result.members and (
            refusal := unpack_limits.refusal(depth, count + len(result.members), outermost.size)
        ):
            result = replace(refusal, sha256=result.sha256, size=result.size, media_type=result.media_type)
        if not result.members:
            return result, VerdictFacts.of(result)
        count += len(result.members)
        members, standings = [], []
        for member, share in shares(byte_budget, result.members):
            inner = location.inner(member.name)
            found, standing = complete(inner, member.result or classify_member(inner, member, share), share)
            members.append(replace(member, result=replace(found, sha256=member.sha256, size=member.size)))
            standings.append(standing)
        whole = with_members(VerdictFacts.of(result), standings)
        return replace(
            result, members=tuple(members), verdict=Verdict(whole.verdict or result.verdict)
        ), whole

    return complete(start, outermost, unpack_limits.budget_for(outermost.size or 0))[0]
