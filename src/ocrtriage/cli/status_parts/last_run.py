from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Literal

from msgspec import Struct

from ocrtriage.archive.exports.rows import timestamp
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.runs import Counts, iter_notices, latest_runs
from ocrtriage.cli import summary
from ocrtriage.cli.terminal import duration, shown_path
from ocrtriage.settings import Settings

ORDER = 40
FAULTS_SHOWN = 10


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


def gather(catalog: Catalog, settings: Settings) -> LastRun | None:
    for run in latest_runs(catalog):
        faults = [
            summary.fault_line(notice)
            for notice in islice(iter_notices(catalog, run.id, faults=True), FAULTS_SHOWN)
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
        )
        if run.finished_at is not None:
            last.state = "incomplete" if faults else "finished"
            last.finished_at, last.counts = timestamp(run.finished_at), run.counts
            last.seconds = round(run.finished_at - run.started_at, 2)
        elif not catalog.is_running("scan"):
            last.state = "interrupted"
        return last
    return None


def lines(run: LastRun | None, settings: Settings) -> Iterator[str]:
    if run is None:
        return
    ending = {
        "running": "is still running",
        "interrupted": "was interrupted. Run it again to resume",
        "incomplete": "could not list everything",
        "finished": f"took {duration(run.seconds or 0)}",
    }
    started = datetime.fromisoformat(run.started_at).astimezone()
    yield f"The last scan started on {started:%Y-%m-%d at %H:%M} and {ending[run.state]}."
    more = f" and {len(run.sources) - 3:,} more" if len(run.sources) > 3 else ""
    sources = ", ".join(shown_path(source.encode()) for source in run.sources[:3]) + more
    facts = summary.run_facts(run.counts) if run.counts else []
    yield from summary.fact_table([("Sources", sources), *facts])
