"""Gathering the report."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from typing import NamedTuple

from ocrtriage.archive import overview
from ocrtriage.archive.advice import WORST_FIRST
from ocrtriage.archive.audit import statement
from ocrtriage.archive.commands import PLACEHOLDER, Commands
from ocrtriage.archive.status import open_causes, status_of
from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.backlog import saved_ocr_pages
from ocrtriage.catalog.command_runs import RunState, history
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.open_pages import DOUBTED, counts_by_file, most_doubtful
from ocrtriage.catalog.runs import Run, latest_runs, options_by_source
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.settings import Settings
from ocrtriage.version import __version__
from ocrtriage.web.report import figures
from ocrtriage.web.report.exceptions import by_cause
from ocrtriage.web.report.folders import by_source, total
from ocrtriage.web.report.render import render_report
from ocrtriage.wording import printable

RUNS_SHOWN = 4
"""Of each command."""
DOUBTFUL_SHOWN = 20
SOURCES_NAMED = 3
_LIBRARIES = ("pikepdf", "pypdfium2")


class RunRow(NamedTuple):
    started_at: float
    finished_at: float | None
    name: str
    sources: str
    facts: list[overview.Fact]


def report(catalog: Catalog, summary: Summary, settings: Settings) -> Iterator[str]:
    """Yield the report's HTML in pieces. It holds file names, and none of the files' text."""
    commands = Commands(catalog, settings, anywhere=True)
    status, sources = status_of(catalog, summary, settings, commands), commands.sources
    pages = saved_ocr_pages(catalog)
    rows, runs = by_source(counts_by_file(catalog, pages), sources), latest_runs(catalog, RUNS_SHOWN)
    root = path_text(sources[0].prefix) if len(sources) == len(rows) == 1 else ""
    larger = statement.larger_sample(status.audit) if status.audit else None
    lacks_globs = bool({source.uri for source in sources} - options_by_source(catalog).keys())
    defaults, exceptions = DetectionSettings(), by_cause(catalog, status, pages, root)
    advice = {name: advice for name, advice, _ in open_causes(catalog, summary)}
    met = {*advice.values(), *(group.cause for group in exceptions)}
    steps = (
        (cause, commands.for_advice(cause, status.progress.missing_languages))
        for cause in WORST_FIRST
        if cause in met
    )
    return render_report(
        overview=overview,
        statement=statement,
        figures=figures,
        islice=islice,
        now=time.time(),
        status=status,
        sources=named([path_text(source.uri) for source in sources]),
        rows=rows,
        total=total(row.counts for row in rows),
        doubtful=[figures.doubt_row(page, root) for page in most_doubtful(catalog, pages, DOUBTFUL_SHOWN)],
        doubtful_count=sum(count.pages for name, count in summary.open_pages.items() if name in DOUBTED),
        doubtful_command=commands.line("export doubtful.csv --format doubtful"),
        advice=advice,
        exceptions=exceptions,
        steps=[(cause, lines) for cause, lines in steps if lines or cause.how],
        audit_command=commands.audit(larger),
        last_scan=runs[0] if runs else None,
        runs=sorted(run_rows(catalog, runs), key=lambda row: -row.started_at),
        placeholder=PLACEHOLDER,
        lacks_globs=lacks_globs and any(NoticeKind.EXCLUDED in run.counts.notices for run in runs),
        defaults={name: getattr(defaults, name) for name in DetectionSettings.__struct_fields__},
        versions={"ocrtriage": __version__} | {name: version(name) for name in _LIBRARIES},
    )


def run_rows(catalog: Catalog, scans: Sequence[Run]) -> Iterator[RunRow]:
    """Yield a row for each of these scans, and for the latest runs of the other commands."""
    for scan in scans:
        facts = overview.run_facts(scan.counts) if scan.finished_at else [("", "not finished")]
        yield RunRow(scan.started_at, scan.finished_at, "scan", named(scan.sources), facts)
    shown = Counter[str]()
    for run in history(catalog):
        shown[run.command] += 1
        if shown[run.command] <= RUNS_SHOWN and (run.command != "scan" or run.state is RunState.FAILED):
            facts = [("", overview.run_result(run.state, run.counts, run.error))]
            yield RunRow(run.started_at, run.finished_at, overview.run_name(run.command), "", facts)


def named(sources: Sequence[str]) -> str:
    more = f" and {len(sources) - SOURCES_NAMED:,} more" if len(sources) > SOURCES_NAMED else ""
    return printable(", ".join(sources[:SOURCES_NAMED])) + more
