"""The state of a catalog. `status --json` gives these records as they are."""

import os
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from ocrtriage.archive.audit.statement import Statement, latest_statement
from ocrtriage.archive.commands import Commands
from ocrtriage.archive.copies.fates import Fate
from ocrtriage.archive.copies.outputs import gone_folders
from ocrtriage.archive.end_state import EndState, end_state
from ocrtriage.archive.exports.rows import path_fields, timestamp
from ocrtriage.archive.ocr.cost import Costs, costs, rate_of
from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.feed import change_token
from ocrtriage.catalog.files import Cause, count_waiting
from ocrtriage.catalog.labels import answered_pages
from ocrtriage.catalog.locations import count_within
from ocrtriage.catalog.ocr_work import Backlog
from ocrtriage.catalog.runs import Counts, iter_notices, latest_runs
from ocrtriage.catalog.totals import Totals, count_missing
from ocrtriage.model.locations import Location, NoticeKind, path_text
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.sources.source import Source
from ocrtriage.wording import fault_line

FAULTS_SHOWN = 10
_WORST_FIRST = (Verdict.FAILED, Verdict.CORRUPT, Verdict.ENCRYPTED, Verdict.UNSUPPORTED)


class WholeCatalog(Totals, frozen=True, kw_only=True):
    waiting: int
    """Files that are listed and not yet classified. They are in no other count."""
    missing: int
    """Files in places that have gone. They are in no other count either."""
    excluded: int
    """Files that a scan once listed, and that globs now leave out. Nor are these."""


def catalog_totals(catalog: Catalog, summary: Summary) -> WholeCatalog:
    return WholeCatalog(
        waiting=count_waiting(catalog),
        missing=count_missing(catalog),
        excluded=count_excluded(catalog),
        **asdict(summary.totals),
    )


class GoneFolder(Struct):
    path: str
    path_base64: str | None


class Copies(Struct):
    outdated: int
    """Their originals have changed, moved or been locked."""
    of_deleted_originals: list[str]
    """Or of ones that are, or may be, damaged."""
    of_forgotten_originals: list[str]
    of_missing_originals: list[str]
    gone_folders: list[GoneFolder]
    unmirrored: int
    """Files that a mirror lacks."""


def copies_due(catalog: Catalog, summary: Summary) -> Copies:
    paths: dict[Fate, list[str]] = {fate: [] for fate in Fate}
    for fate, path in summary.copies:
        if os.path.lexists(path):
            paths[fate].append(path_text(path))
    return Copies(
        sum(len(paths[fate]) for fate in Fate if fate.is_outdated),
        paths[Fate.ORPHAN],
        paths[Fate.FORGOTTEN],
        paths[Fate.MISSING],
        [GoneFolder(**path_fields(Location(folder))) for folder in gone_folders(catalog)],
        summary.unmirrored,
    )


class Answers(Struct):
    answers: int
    missed: int
    """Pages that need OCR by their answer, and not by the detector."""
    needless: int
    unreviewed_misses: int


def answers(catalog: Catalog) -> Answers:
    pairs = [(page.answer.needs_ocr, page.detected.needs_ocr) for page in answered_pages(catalog)]
    waiting = len(unreviewed_misses(catalog))
    return Answers(len(pairs), pairs.count((True, False)), pairs.count((False, True)), waiting)


class Place(Struct):
    """It could not be listed, or has gone."""

    path: str
    path_base64: str | None
    kind: NoticeKind
    message: str
    files: int
    """That the catalog knows in it."""


def unlisted_places(catalog: Catalog) -> list[Place]:
    return [
        Place(
            **path_fields(Location(f.uri)),
            kind=f.kind,
            message=f.message,
            files=count_within(catalog, f.uri, Source(f.uri).prefix),
        )
        for f in open_faults(catalog)
    ]


class LastRun(Struct):
    state: Literal["running", "interrupted", "incomplete", "finished"]
    started_at: str
    finished_at: str | None
    seconds: float | None
    sources: list[str]
    version: str
    fingerprint: str
    counts: Counts | None
    faults: list[str]
    command: str
    """It scans the catalog's sources again."""


def last_run(catalog: Catalog, commands: Commands) -> LastRun | None:
    for run in latest_runs(catalog):
        faults = [
            fault_line(notice) for notice in islice(iter_notices(catalog, run.id, faults=True), FAULTS_SHOWN)
        ]
        last = LastRun(
            "running",
            timestamp(run.started_at),
            None,
            None,
            run.sources,
            run.version,
            run.fingerprint,
            None,
            faults,
            commands.scan(),
        )
        if run.finished_at is not None:
            last.state = "incomplete" if faults else "finished"
            last.finished_at, last.counts = timestamp(run.finished_at), run.counts
            last.seconds = round(run.finished_at - run.started_at, 2)
        elif not catalog.is_running("scan"):
            last.state = "interrupted"
        return last
    return None


class Status(Struct, frozen=True):
    totals: WholeCatalog
    ocr: Backlog
    copies: Copies
    audit: Statement | None
    review: Answers
    exceptions: list[Cause]
    """Files that were not classified, by cause."""
    places: list[Place]
    last_run: LastRun | None
    end_state: EndState
    change_token: str
    """For `export --since`."""
    cost: Costs


def status_of(
    catalog: Catalog, summary: Summary, settings: Settings, commands: Commands | None = None
) -> Status:
    totals, ocr = catalog_totals(catalog, summary), summary.ocr
    commands = commands or Commands(catalog, settings)
    return Status(
        totals,
        ocr,
        copies_due(catalog, summary),
        latest_statement(catalog),
        answers(catalog),
        sorted(summary.unclassified, key=lambda cause: _WORST_FIRST.index(cause.verdict)),
        unlisted_places(catalog),
        last_run(catalog, commands),
        end_state(catalog, summary, commands),
        change_token(catalog),
        costs(rate_of(catalog, settings), totals, ocr),
    )
