"""Gathering the report."""

import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import islice

from ocrtriage.archive import overview
from ocrtriage.archive.audit import statement
from ocrtriage.archive.commands import PLACEHOLDER, Commands
from ocrtriage.archive.overview import run_facts
from ocrtriage.archive.status import status_of
from ocrtriage.archive.summary import Summary
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.open_pages import counts_by_file
from ocrtriage.catalog.runs import latest_runs, options_by_source
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.settings import Settings
from ocrtriage.version import __version__
from ocrtriage.web.report import figures
from ocrtriage.web.report.exceptions import by_cause
from ocrtriage.web.report.folders import by_source, total
from ocrtriage.web.report.render import render_report
from ocrtriage.wording import printable

RUNS_SHOWN = 8
SOURCES_NAMED = 3
_LIBRARIES = ("pikepdf", "pypdfium2")


def report(catalog: Catalog, summary: Summary, settings: Settings) -> Iterator[str]:
    """Yield the report's HTML in pieces. It holds file names, and none of the files' text."""
    commands = Commands(catalog, settings, anywhere=True)
    status, sources = status_of(catalog, summary, settings, commands), commands.sources
    rows, runs = by_source(counts_by_file(catalog), sources), latest_runs(catalog, RUNS_SHOWN)
    root = path_text(sources[0].prefix) if len(sources) == len(rows) == 1 else ""
    larger = statement.larger_sample(status.audit) if status.audit else None
    lacks_globs = bool({source.uri for source in sources} - options_by_source(catalog).keys())
    defaults = DetectionSettings()
    return render_report(
        overview=overview,
        statement=statement,
        figures=figures,
        run_facts=run_facts,
        named=named,
        islice=islice,
        now=time.time(),
        status=status,
        sources=named([path_text(source.uri) for source in sources]),
        rows=rows,
        total=total(row.counts for row in rows),
        exceptions=by_cause(catalog, status, commands, root),
        audit_command=commands.audit(larger),
        runs=runs,
        placeholder=PLACEHOLDER,
        lacks_globs=lacks_globs and any(NoticeKind.EXCLUDED in run.counts.notices for run in runs),
        defaults={name: getattr(defaults, name) for name in DetectionSettings.__struct_fields__},
        versions={"ocrtriage": __version__} | {name: version(name) for name in _LIBRARIES},
    )


def named(sources: Sequence[str]) -> str:
    more = f" and {len(sources) - SOURCES_NAMED:,} more" if len(sources) > SOURCES_NAMED else ""
    return printable(", ".join(sources[:SOURCES_NAMED])) + more
