"""A catalog's status in Prometheus's text format. No label holds a user's text."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from ocrtriage.archive.advice import FOR_FAULTS, FOR_PAGES
from ocrtriage.archive.status import Status
from ocrtriage.catalog.command_runs import RunState

_OUTCOMES = ("waiting", "verified", "low_confidence", "empty", "failed", "accepted")


def metric_lines(status: Status) -> Iterator[str]:
    for name, meaning, samples in _gauges(status):
        yield from (f"# HELP ocrtriage_{name} {meaning}", f"# TYPE ocrtriage_{name} gauge")
        for labels, value in (samples if isinstance(samples, Mapping) else {"": samples}).items():
            yield f"ocrtriage_{name}{labels and f'{{{labels}}}'} {value + 0}"  # a bool becomes 0 or 1


def _gauges(status: Status) -> Iterator[tuple[str, str, float | Mapping[str, float]]]:
    """Yield each name and meaning, with its value or its values by label."""
    totals, end, commands = status.totals, status.end_state, status.commands
    yield "files", "Files in the archive.", totals.files
    yield "pages", "Pages in the archive.", totals.pages
    yield "searchable_files", "Files that can be searched in full.", end.searchable_files
    yield "searchable_pages", "Pages that can be searched.", end.searchable_pages
    # An alert on a rise needs the zero that came before it.
    pages = {cause.cause: cause.pages or 0 for cause in end.not_searchable}
    yield (
        "unsearchable_pages",
        "Pages that cannot be searched.",
        _by("cause", {name: pages.get(name, 0) for name in FOR_PAGES}),
    )
    yield (
        "ocr_pages",
        "Distinct pages that need OCR or have had it.",
        _by("outcome", {name: getattr(status.progress, name) for name in _OUTCOMES}),
    )
    unread = {
        verdict.lower(): tally.files for verdict, tally in totals.verdicts.items() if not verdict.judged
    }
    yield "unclassified_files", "Files that could not be checked.", _by("verdict", unread)
    faults = dict.fromkeys(FOR_FAULTS, 0) | {group.cause: group.files for group in status.faults}
    yield "faulty_files", "Files that were not replaced or copied.", _by("cause", faults)
    yield "waiting_files", "Files that are listed and not yet classified.", totals.waiting
    yield "unlisted_places", "Places that have gone or could not be listed.", len(status.places)
    states = {
        f'command="{name}",state="{state}"': run.state is state
        for name, run in commands.items()
        for state in RunState
    }
    yield "command_state", "1 for the state of the command's last run.", states
    starts = {name: _seconds(run.started_at) for name, run in commands.items()}
    yield "command_last_start_timestamp_seconds", "When it last started.", _by("command", starts)
    successes = {name: _seconds(run.last_success_at) for name, run in commands.items()}
    yield (
        "command_last_success_timestamp_seconds",
        "When it last ended well, or 0.",
        _by("command", successes),
    )
    if audit := status.audit:
        yield "audit_misses", "Pages that the last audit found to be missed.", len(audit.misses)
        yield "audit_upper_bound_ratio", "The share of skipped pages that may be missed.", audit.upper_bound
        yield "audit_stale", "1 if the audit no longer speaks for the archive.", audit.is_stale


def _by(label: str, values: Mapping[str, float]) -> dict[str, float]:
    return {f'{label}="{name}"': value for name, value in values.items()}


def _seconds(timestamp: str | None) -> int:
    return round(datetime.fromisoformat(timestamp).timestamp()) if timestamp else 0
