"""The state of a catalog. `status --json` gives these records as they are."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from ocrtriage.archive.advice import FOR_FAULTS, FOR_PAGES, OUTDATED, Advice, for_error
from ocrtriage.archive.audit.statement import Statement, latest_statement
from ocrtriage.archive.commands import Commands
from ocrtriage.archive.copies.fates import Fate
from ocrtriage.archive.exports.rows import path_fields, timestamp
from ocrtriage.archive.ocr.cost import Costs, costs, rate_of
from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.command_runs import RunState, history
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.feed import change_token
from ocrtriage.catalog.file_faults import WorkStep, current_faults
from ocrtriage.catalog.files import EXAMPLES, Cause, Example, count_outdated, count_waiting
from ocrtriage.catalog.labels import answered_pages
from ocrtriage.catalog.locations import count_within
from ocrtriage.catalog.open_pages import OpenCount
from ocrtriage.catalog.runs import Counts, iter_notices, latest_runs
from ocrtriage.catalog.totals import Totals, count_missing
from ocrtriage.model.locations import Location, NoticeKind, path_text
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.sources.source import Source
from ocrtriage.wording import fault_line

FAULTS_SHOWN = 10
_WORST_FIRST = (Verdict.FAILED, Verdict.CORRUPT, Verdict.ENCRYPTED, Verdict.UNSUPPORTED)


class OpenCause(Struct):
    cause: str
    description: str
    files: int
    """A file may have several causes."""
    pages: int | None
    """None where they could not be counted."""
    distinct_pages: int | None
    """The same, with identical files counted once."""
    next_step: str
    commands: list[str]
    examples: list[Example]
    """The first few files, if the cause is a fault in pages or a password on their text."""


class EndState(Struct, kw_only=True):
    """How much of the files that are there can be searched, and why not more. Duplicates count each time."""

    searchable_files: int
    """Every page of these can be searched, and of any file in them."""
    searchable_pages: int
    """Their text can be had without OCR or a password, or OCR has verified them."""
    verified_pages: int
    not_searchable: list[OpenCause]
    files_replaced: int
    """Their recognised text is in the archive itself."""
    files_with_copy: int
    files_only_in_catalog: int
    """Other programs cannot find their recognised text."""
    copies_command: str
    """The command that writes searchable copies."""


def open_causes(catalog: Catalog, summary: Summary) -> Iterator[tuple[str, Advice, OpenCount]]:
    """Yield the name, the advice and the counts for each cause that keeps something from being searched."""
    pages, unread = summary.open_pages, Counter[tuple[str, Advice]]()
    yield from ((name, advice, pages[name]) for name, advice in FOR_PAGES.items() if name in pages)
    for group in summary.unclassified:
        unread[for_error(group.verdict, group.code)] += group.files
    if outdated := count_outdated(catalog):
        unread["outdated", OUTDATED] = outdated
    yield from ((name, advice, OpenCount(files, 0, 0)) for (name, advice), files in unread.most_common())


def end_state(catalog: Catalog, summary: Summary, commands: Commands) -> EndState:
    """Work out what can be searched, and give each cause of the rest its advice and commands."""

    def cause(name: str, advice: Advice, count: OpenCount) -> OpenCause:
        pages = (count.pages or None, count.distinct_pages or None)
        steps = commands.for_advice(advice, summary.ocr.missing_languages)
        examples = summary.examples.get(name, [])
        return OpenCause(name, advice.title, count.files, *pages, advice.next_step, steps, examples)

    totals, pages, homes = summary.totals, summary.open_pages, summary.homes
    causes = [cause(*found) for found in open_causes(catalog, summary)]
    return EndState(
        searchable_files=totals.files - summary.open_files,
        searchable_pages=totals.pages - sum(cause.pages or 0 for cause in causes),
        verified_pages=pages["verified"].pages if "verified" in pages else 0,
        not_searchable=causes,
        files_replaced=homes.in_place,
        files_with_copy=homes.in_a_copy,
        files_only_in_catalog=homes.in_the_catalog,
        copies_command=commands.write_copies(),
    )


class FaultGroup(Struct):
    """Files that `replace`, or the writing of copies, failed on or left alone."""

    cause: str
    description: str
    files: int
    next_step: str
    examples: list[Example]


def files_not_written(catalog: Catalog) -> Iterator[tuple[str, Example]]:
    """Yield each file that `replace` or copying failed on or left alone, grouped by its `FOR_FAULTS` key."""
    for step in (WorkStep.REPLACE, WorkStep.COPY):
        by_file = groupby(current_faults(catalog, step), lambda fault: (fault.left_alone, fault.location))
        for (left_alone, location), faults in by_file:
            message = "; ".join(fault.message for fault in faults)
            yield f"{step}_{'left_alone' if left_alone else 'failed'}", Example(str(location), message)


def fault_groups(catalog: Catalog) -> Iterator[FaultGroup]:
    for cause, files in groupby(files_not_written(catalog), lambda file: file[0]):
        advice = FOR_FAULTS[cause]
        group = FaultGroup(cause, advice.title, 0, advice.next_step, [])
        for _, example in files:
            group.files += 1
            if group.files <= EXAMPLES:
                group.examples.append(example)
        yield group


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
    """Also the copies of originals that are, or may be, damaged."""
    of_forgotten_originals: list[str]
    of_missing_originals: list[str]
    gone_folders: list[GoneFolder]
    unmirrored: int
    """Files that a mirror lacks."""


def copies_due(catalog: Catalog, summary: Summary) -> Copies:
    """Report the copies that the next `ocr` would change, and those that have lost their originals."""
    paths: dict[Fate, list[str]] = {fate: [] for fate in Fate}
    for fate, path in summary.copies:
        if os.path.lexists(path):
            paths[fate].append(path_text(path))
    return Copies(
        sum(len(paths[fate]) for fate in Fate if fate.is_outdated),
        paths[Fate.ORPHAN],
        paths[Fate.FORGOTTEN],
        paths[Fate.MISSING],
        [GoneFolder(**path_fields(Location(folder))) for folder in summary.gone_folders],
        summary.unmirrored,
    )


class Answers(Struct):
    answers: int
    missed: int
    """Pages that need OCR by their answer, and not by the detector."""
    needless: int
    unreviewed_misses: int


def answers(catalog: Catalog) -> Answers:
    """Count reviewers' answers, and how many of them disagree with the detector."""
    pairs = [(page.answer.needs_ocr, page.detected.needs_ocr) for page in answered_pages(catalog)]
    waiting = len(unreviewed_misses(catalog))
    return Answers(len(pairs), pairs.count((True, False)), pairs.count((False, True)), waiting)


class Place(Struct):
    """A place that could not be listed, or has gone."""

    path: str
    path_base64: str | None
    kind: NoticeKind
    message: str
    files: int
    """How many files the catalog knows in it."""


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
    """The command that scans the catalog's sources again."""


def last_run(catalog: Catalog, commands: Commands) -> LastRun | None:
    """Describe the latest scan, and whether it is running, was interrupted or has ended."""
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


class LastCommand(Struct):
    """A command's latest run."""

    state: RunState
    started_at: str
    finished_at: str | None
    error: str | None
    counts: dict[str, int]
    last_success_at: str | None = None
    """When it last finished, or stopped as asked. For `run`, single files' faults do not count against it."""


def last_commands(catalog: Catalog) -> dict[str, LastCommand]:
    """Describe each command's latest run, the newest first."""
    commands: dict[str, LastCommand] = {}
    for run in history(catalog):
        end = timestamp(run.finished_at) if run.finished_at else None
        latest = LastCommand(run.state, timestamp(run.started_at), end, run.error, run.counts)
        latest = commands.setdefault(run.command, latest)
        went_through = run.command == "run" and run.state is RunState.INCOMPLETE and not run.error
        if went_through or run.state in (RunState.FINISHED, RunState.STOPPED):
            latest.last_success_at = latest.last_success_at or end
    return commands


class Status(Struct, frozen=True):
    totals: WholeCatalog
    ocr: Backlog
    """The pages that are flagged now."""
    progress: Backlog
    """The same with those that `replace` gave text, and without damaged ones."""
    copies: Copies
    audit: Statement | None
    review: Answers
    exceptions: list[Cause]
    """Files that were not classified, by cause."""
    places: list[Place]
    last_run: LastRun | None
    """The last scan."""
    commands: dict[str, LastCommand]
    end_state: EndState
    faults: list[FaultGroup]
    change_token: str
    """For `export --since`."""
    cost: Costs


def status_of(
    catalog: Catalog, summary: Summary, settings: Settings, commands: Commands | None = None
) -> Status:
    """Gather all that `status` shows, from the summary and from a few cheap queries."""
    totals, ocr = catalog_totals(catalog, summary), summary.ocr
    commands = commands or Commands(catalog, settings)
    return Status(
        totals,
        summary.flagged,
        ocr,
        copies_due(catalog, summary),
        latest_statement(catalog),
        answers(catalog),
        sorted(summary.unclassified, key=lambda cause: _WORST_FIRST.index(cause.verdict)),
        unlisted_places(catalog),
        last_run(catalog, commands),
        last_commands(catalog),
        end_state(catalog, summary, commands),
        list(fault_groups(catalog)),
        change_token(catalog),
        costs(rate_of(catalog, settings), totals, ocr),
    )
