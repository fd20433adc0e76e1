"""A container's members enter the catalog as a manifest's rows do: by name and hash, with no file read."""

from collections.abc import Callable

from ocrtriage.archive.scan.planning import ReusePolicy
from ocrtriage.catalog import locations, members
from ocrtriage.catalog.analyses import stamp_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import files_by_id
from ocrtriage.catalog.locations import FileState, FileToRead
from ocrtriage.catalog.members import Container
from ocrtriage.catalog.runs import add_notices
from ocrtriage.model.locations import Location, Notice, NoticeKind
from ocrtriage.model.progress import Reporter
from ocrtriage.model.results import Member, Problem, Result
from ocrtriage.model.unpack_limits import UnpackLimits, shares

CONTAINERS_AT_ONCE = 500


class MemberLister:
    """Enters containers' members into the catalog, one depth of nesting at a time."""

    def __init__(
        self,
        catalog: Catalog,
        reuse: ReusePolicy,
        reporter: Reporter,
        unpack_limits: UnpackLimits,
        tell_failure: Callable[[Location, Problem], None],
    ) -> None:
        self.listed = 0
        self.to_read = 0
        self._catalog, self._reuse, self._reporter = catalog, reuse, reporter
        self._unpack_limits, self._tell_failure = unpack_limits, tell_failure
        self._settled: list[int] = []

    def take(self, depth: int) -> int | None:
        """Enter the members of the containers at this depth, and queue those that must be read.

        Returns how many were queued, or None if there is no container at this depth.
        """
        catalog, run = self._catalog, self._reuse.run
        uri, count, size, unsettled, before = None, 0, None, None, self.to_read
        locations.start_todo(catalog)
        for containers in members.containers_at(catalog, run, depth, CONTAINERS_AT_ONCE):
            with catalog.transaction():
                for container in containers:
                    if container.uri != uri:
                        uri, (count, size) = container.uri, members.extent_of(catalog, container.uri, run)
                    if refusal := self._unpack_limits.refusal(depth, count + container.member_count, size):
                        self._refuse(container, refusal)
                        changed = True
                    else:
                        count += container.member_count
                        changed = self._enter(container)
                    if changed and unsettled != uri:
                        members.unsettle(catalog, unsettled := container.uri)
            self._reporter.saved(files_by_id(catalog, self._settled, containers=False))
            self._settled = []
        return None if uri is None else self.to_read - before

    def finish(self) -> None:
        """Give the containers their verdicts, now that their members are classified."""
        catalog, run = self._catalog, self._reuse.run
        with catalog.transaction():
            members.delete_departed(catalog, run)
        for outermost in members.containers_at(catalog, run, 0, CONTAINERS_AT_ONCE):
            with catalog.transaction():
                done = [found for top in outermost for found in members.roll_up(catalog, top.uri)]
            self._reporter.saved(files_by_id(catalog, done))

    def _refuse(self, container: Container, refusal: Result) -> None:
        """Record and report that a container is over an unpacking limit."""
        assert refusal.error
        self._record(FileState(container.id, None, container.sha256, container.size), refusal)
        self._settled.append(container.id)
        self._tell_failure(Location.stored(container.uri, container.member), refusal.error)

    def _enter(self, container: Container) -> bool:
        """Enter a container's members. Returns whether any member's result is new, or yet to come."""
        outer = Location.stored(container.uri, container.member)
        listed = members.load_members(self._catalog, container.analysis)
        byte_budget = container.byte_budget or self._unpack_limits.budget_for(container.size)
        changed = False
        for member, share in shares(byte_budget, listed):
            changed |= self._enter_member(container, outer.inner(member.name), member, share)
        return changed

    def _enter_member(
        self, container: Container, location: Location, member: Member, byte_budget: int
    ) -> bool:
        """Give a member its known result, or queue it. Returns whether its result is new or yet to come."""
        catalog, reuse, own = self._catalog, self._reuse, member.result
        if own and own.error and own.error.code == NoticeKind.MAC_METADATA:
            add_notices(catalog, reuse.run, [Notice(bytes(location), NoticeKind.MAC_METADATA)])
            return False
        self.listed += 1
        placed = members.place(catalog, container, location, byte_budget, reuse.run)
        stamp = None if own else stamp_of(catalog, member.sha256 or "")
        if found := own or (stamp.id if stamp and reuse.serves(stamp) else None):
            self._settled.append(placed.id)
            if found == placed.analysis or (
                own and (own.verdict, member.sha256) == (placed.verdict, placed.sha256)
            ):
                return False
            self._record(FileState(placed.id, None, member.sha256, member.size), found)
            return True
        if placed.sha256 != member.sha256:
            locations.withdraw_result(catalog, placed.id)
        todo = FileToRead(
            placed.id, location.uri, member.size, member.sha256, None, None, location.chain, byte_budget
        )
        locations.add_todo(catalog, [todo])
        self.to_read += 1
        return True

    def _record(self, reading: FileState, found: int | Result) -> None:
        locations.record(self._catalog, reading, found, self._reuse.fingerprint, self._reuse.run)
