"""One file's pages, with their evidence."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from ocrtriage.catalog.analyses import load_result, stamp_of, with_overrides
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.members import load_members
from ocrtriage.detect import identity
from ocrtriage.document.classify import Names, completed
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.jobs import draw as draw_page
from ocrtriage.jobs.classify import KIND, Classified, ClassifyJob
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location
from ocrtriage.model.results import Member, PageResult, Result, Verdict
from ocrtriage.model.unpack_limits import share_of
from ocrtriage.settings import Settings, detection_part, unpack_limits_of
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.web.review.backend import Pictures
from ocrtriage.workers.base import Runner

_SEPARATOR = MEMBER_SEPARATOR.decode()


@dataclass(frozen=True)
class Explanation:
    location: Location
    result: Result
    """With reviewers' answers applied."""
    overridden: frozenset[int] = frozenset()
    """The pages whose reason is not the detector's."""

    def members(self) -> Iterator[tuple[Location, Result]]:
        """At every depth, each container before what it holds."""
        for member in self.result.members:
            if member.result:
                inner = Explanation(self.location.inner(member.name), member.result)
                yield inner.location, inner.result
                yield from inner.members()


def explain(name: str | os.PathLike[str], settings: Settings) -> Explanation:
    """Classify the file as it is now, unless the catalog has done so with these settings. Writes nothing."""
    identity.check_tools(settings)
    if not Catalog.exists(settings.catalog):
        return _Explainer(settings, None).explain(os.fspath(name))
    with Catalog(settings.catalog) as catalog:
        return _Explainer(settings, catalog).explain(os.fspath(name))


def draw(explanation: Explanation, page: PageResult, image_format: str, settings: Settings) -> Pictures:
    """One of the explained pages, with its evidence drawn on it."""
    places, sha256 = (explanation.location,), explanation.result.sha256 or ""
    with open_local_runner(draw_page.KIND, settings) as runner:
        [outcome] = runner.run([draw_page.DrawJob(sha256, places, (page.number,), page, (), image_format)])
    if outcome.result is None:
        cause = outcome.problem.message if outcome.problem else "no cause is known"
        raise OcrtriageError(f"Page {page.number} cannot be drawn: {cause}.")
    return outcome.result


@dataclass
class _Explainer:
    settings: Settings
    catalog: Catalog | None
    _runner: Runner[ClassifyJob, Classified] = field(init=False)

    def explain(self, name: str) -> Explanation:
        with open_local_runner(KIND, self.settings, answer=self._must_classify) as self._runner:
            location, detected = self._find(name)

            def judge_member(names: Names, member: Member, byte_budget: int) -> Result:
                inner = Location(location.uri, location.members + names)
                return self._in_force(self._judge_member(inner, member, byte_budget))

            result = completed(self._in_force(detected), judge_member, unpack_limits_of(self.settings))
        pairs = zip(result.pages, detected.pages, strict=False)
        return Explanation(
            location, result, frozenset(page.number for page, before in pairs if page.reason != before.reason)
        )

    def _find(self, name: str) -> tuple[Location, Result]:
        """A real file's name may hold the separator too, so the longest start that is a file counts."""
        steps = name.split(_SEPARATOR)
        for count in range(len(steps), 0, -1):
            location = Location(uri_of(_SEPARATOR.join(steps[:count])))
            if Path(os.fsdecode(location.uri)).is_dir():
                raise UsageError(
                    f"{location} is a folder. `explain` takes one file, and `scan` takes folders."
                )
            if not Source(location.uri).is_missing:
                result = self._classify(self._job(location))
                if not (result.error and result.error.code == "not_found"):
                    return self._descend(location, result, steps[count:])
        raise UsageError(f"{Location(uri_of(name))} does not exist.")

    def _descend(self, location: Location, result: Result, names: list[str]) -> tuple[Location, Result]:
        byte_budget = unpack_limits_of(self.settings).budget_for(result.size or 0)
        for name in names:
            member = next((member for member in result.members if member.name == name), None)
            if member is None:
                cause = f": {result.error.message}" if result.error else ". `explain` lists those that it has"
                raise UsageError(f"{location} has no member {name}{cause}.")
            all_sizes = sum(other.size or 0 for other in result.members if other.result is None)
            location, byte_budget = location.inner(name), share_of(byte_budget, member.size or 0, all_sizes)
            result = self._judge_member(location, member, byte_budget)
        return location, result

    def _judge_member(self, location: Location, member: Member, byte_budget: int) -> Result:
        job = replace(self._job(location), stated_sha256=member.sha256, byte_budget=byte_budget)
        result = member.result or self._stored(member.sha256) or self._classify(job)
        return replace(result, sha256=member.sha256, size=member.size)

    def _job(self, location: Location) -> ClassifyJob:
        detection, unpack_limits = detection_part(self.settings), unpack_limits_of(self.settings)
        return ClassifyJob(0, location.uri, detection, members=location.members, unpack_limits=unpack_limits)

    def _classify(self, job: ClassifyJob) -> Result:
        [outcome] = self._runner.run([job])
        finding = outcome.result or Classified()
        result = finding.result or self._stored(finding.sha256)
        result = result or Result(verdict=Verdict.FAILED, error=outcome.problem)
        return replace(result, sha256=finding.sha256, size=finding.size)

    def _must_classify(self, _: ClassifyJob, sha256: str) -> bool:
        return self._stored(sha256) is None

    def _stored(self, sha256: str | None) -> Result | None:
        if not (self.catalog and sha256 and (stamp := stamp_of(self.catalog, sha256))):
            return None
        if stamp.fingerprint != identity.fingerprint(self.settings) or not Verdict(stamp.verdict).judged:
            return None
        result = load_result(self.catalog, sha256, as_detected=True)
        return result and replace(result, members=load_members(self.catalog, stamp.id))

    def _in_force(self, result: Result) -> Result:
        return with_overrides(self.catalog, result) if self.catalog else result
