"""One file's pages, with their evidence."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ocrtriage.archive.exclusion import Exclusions
from ocrtriage.archive.session import CatalogSession
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import answers_of
from ocrtriage.catalog.ocr_results import best_result_ids, load_ocr_result
from ocrtriage.detect import identity
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.jobs import draw as draw_page
from ocrtriage.jobs.draw import DrawnPage
from ocrtriage.jobs.session import FileSession
from ocrtriage.model.labels import Answer
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location
from ocrtriage.model.ocr import FontMap, MapSource
from ocrtriage.model.results import PageResult, Reason, Result
from ocrtriage.model.unpack_limits import shares
from ocrtriage.settings import Settings, load_passwords, unpack_limits_of
from ocrtriage.sources.source import Source, uri_of

_SEPARATOR = MEMBER_SEPARATOR.decode()


@dataclass(frozen=True)
class RepairedFont:
    name: str
    source: MapSource
    pages: list[int]
    texts: dict[str, str]
    """As in a `FontMap`, for all of these pages."""


@dataclass(frozen=True)
class Explanation:
    location: Location
    result: Result
    """With reviewers' answers applied."""
    overridden: Mapping[int, Reason] = field(default_factory=dict)
    """The detector's reason, for pages where an answer or an audit has put another in its place."""
    answers: Mapping[int, Answer] = field(default_factory=dict)
    font_maps: Mapping[int, Sequence[FontMap]] = field(default_factory=dict)
    """By page, as `ocr` stored them."""

    def detected_reason(self, page: PageResult) -> Reason:
        return self.overridden.get(page.number, page.reason)

    def repaired_fonts(self, pages: Iterable[int]) -> list[RepairedFont]:
        """The fonts that `ocr` repaired on these pages, each with its maps merged."""
        fonts: dict[tuple[str, MapSource], RepairedFont] = {}
        for page in pages:
            for found in self.font_maps.get(page, ()):
                font = RepairedFont(found.name, found.source, [], {})
                font = fonts.setdefault((found.font, found.source), font)
                font.pages.append(page)
                font.texts.update(found.texts)
        return [
            replace(font, texts=dict(sorted(font.texts.items()))) for font in fonts.values() if font.texts
        ]

    def members(self) -> Iterator[tuple[Location, Result]]:
        """Yield the members at every depth, each container before what it holds."""
        for member in self.result.members:
            if member.result:
                inner = Explanation(self.location.inner(member.name), member.result)
                yield inner.location, inner.result
                yield from inner.members()


def explain(name: str | os.PathLike[str], settings: Settings) -> Explanation:
    """Classify the file as it is now, unless the catalog has done so with these settings. Writes nothing."""
    identity.check_tools(settings)
    passwords = load_passwords(settings)
    if not Catalog.exists(settings.catalog):
        with FileSession(settings, passwords) as session:
            return _explain(session, os.fspath(name), Exclusions(settings))
    with Catalog(settings.catalog) as catalog, CatalogSession(catalog, settings, passwords) as session:
        found = _explain(session, os.fspath(name), Exclusions(settings, catalog))
        sha256 = found.result.sha256 or ""
        detected = {
            page: reason for (content, page), reason in session.overridden.items() if content == sha256
        }
        readings = best_result_ids(catalog, sha256)
        maps = {page: load_ocr_result(catalog, reading).font_maps for page, reading in readings.items()}
        return Explanation(found.location, found.result, detected, answers_of(catalog, sha256), maps)


def draw(explanation: Explanation, page: PageResult, image_format: str, settings: Settings) -> DrawnPage:
    """Draw one of the explained pages with its evidence on it."""
    places, sha256 = (explanation.location,), explanation.result.sha256 or ""
    with FileSession(settings, load_passwords(settings)) as session:
        job = draw_page.DrawJob(sha256, places, (page.number,), page, painted_as=image_format)
        [outcome] = session.run(draw_page.KIND, [job])
    if outcome.result is None:
        cause = outcome.problem.message if outcome.problem else "no cause is known"
        raise OcrtriageError(f"Page {page.number} cannot be drawn: {cause}.")
    return outcome.result


def _explain(session: FileSession, name: str, exclusions: Exclusions) -> Explanation:
    """Classify the file or member that `name` leads to, with its own members."""
    location, result, names = _outermost(session, name, exclusions)
    byte_budget = unpack_limits_of(session.settings).budget_for(result.size or 0)
    for inner in names:
        members = {member.name: (member, share) for member, share in shares(byte_budget, result.members)}
        if inner not in members:
            cause = f": {result.error.message}" if result.error else ". `explain` lists those that it has"
            raise UsageError(f"{location} has no member {inner}{cause}.")
        location, (member, byte_budget) = location.inner(inner), members[inner]
        result = session.classify_member(location, member, byte_budget)
    return Explanation(location, session.with_members(location, result))


def _outermost(session: FileSession, name: str, exclusions: Exclusions) -> tuple[Location, Result, list[str]]:
    """Classify the file in a name like `a.zip!/b.pdf`, and return it with the members' names that follow.

    A real file's name may hold the separator too, so the longest start that is a file counts.
    """
    steps = name.split(_SEPARATOR)
    for count in range(len(steps), 0, -1):
        location = Location(uri_of(_SEPARATOR.join(steps[:count])))
        if Path(os.fsdecode(location.uri)).is_dir():
            raise UsageError(f"{location} is a folder. `explain` takes one file, and `scan` takes folders.")
        if not Source(location.uri).is_missing:
            exclusions.check(location.uri)
            result = session.classify(location)
            if not (result.error and result.error.code == "not_found"):
                return location, result, steps[count:]
    raise UsageError(f"{Location(uri_of(name))} does not exist.")
