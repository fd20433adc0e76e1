"""A catalog's status, in words."""

import textwrap
from collections.abc import Iterable, Iterator
from datetime import datetime

import click

from ocrtriage.archive import overview
from ocrtriage.archive.audit.statement import Statement, headline, limits, remarks
from ocrtriage.archive.exports.rows import exact_path
from ocrtriage.archive.overview import run_facts
from ocrtriage.archive.status import (
    Answers,
    Copies,
    EndState,
    FaultGroup,
    LastCommand,
    LastRun,
    Place,
    Status,
    WholeCatalog,
)
from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.files import EXAMPLES, Cause, Example
from ocrtriage.cli import summary
from ocrtriage.cli.remarks import install_lines
from ocrtriage.cli.terminal import styled, table
from ocrtriage.language.identify import name_of
from ocrtriage.model.locations import NoticeKind
from ocrtriage.settings import Settings
from ocrtriage.wording import command_line, counted, duration, printable, shell_word, shown_path

PATHS_SHOWN = 10
_WIDTH = 100


def status_text(status: Status, settings: Settings) -> str:
    parts = (
        overview_lines(status),
        cost_lines(status),
        totals_lines(status.totals),
        ocr_lines(status.progress, settings),
        end_state_lines(status.end_state, status.totals),
        faults_lines(status.faults),
        copies_lines(status.copies, settings),
        audit_lines(status.audit),
        review_lines(status.review, settings),
        exceptions_lines(status.exceptions, settings),
        places_lines(status.places, settings),
        last_run_lines(status.last_run),
        commands_lines(status.commands),
    )
    return "\n\n".join(filter(None, map("\n".join, parts)))


def overview_lines(status: Status) -> Iterator[str]:
    yield click.style(overview.headline(status).text, bold=True)
    yield from _paragraph(overview.gaps(status))
    yield from _paragraph(overview.findings(status))
    yield from _paragraph(overview.outcomes(status))


def cost_lines(status: Status) -> Iterator[str]:
    if status.totals.pages:
        yield from summary.cost_table(overview.cost_rows(status.cost))
        yield from (
            click.style(f"  {line}", dim=True) for line in _paragraph(overview.cost_basis(status.cost.rate))
        )


def _paragraph(sentences: Iterable[str]) -> list[str]:
    return textwrap.wrap(" ".join(sentences), _WIDTH)


def totals_lines(totals: WholeCatalog) -> Iterator[str]:
    if not totals.files:
        return
    yield f"The catalog has {counted(totals.files, 'file')}."
    yield ""
    yield from summary.verdict_table(totals)
    yield ""
    yield from summary.fact_table(summary.total_facts(totals))
    rows = [
        (f"{n:,}", reason.value, reason.meaning)
        for reason, n in overview.page_reasons(totals)
        if reason.needs_ocr
    ]
    if given := sum(totals.reasons_given_text.values()):
        rows.append((f"{given:,}", "", overview.GIVEN_TEXT))
    if rows:
        yield from ("", "Why pages need OCR:", *table(rows, "><<"))


def ocr_lines(ocr: Backlog, settings: Settings) -> Iterator[str]:
    if not ocr.pages:
        return
    done = {
        "verified": ocr.verified,
        "low-confidence": ocr.low_confidence,
        "empty": ocr.empty,
        "failed": ocr.failed,
        "accepted in replaced files": ocr.accepted,
    }
    parts = [*(f"{count:,} {word}" for word, count in done.items() if count), f"{ocr.waiting:,} waiting"]
    yield f"OCR, of {counted(ocr.pages, 'distinct page')} flagged: {', '.join(parts)}."
    if ocr.waiting_protected:
        yield (
            f"  Password-protected files hold {ocr.waiting_protected:,} of those waiting. Their text is"
            " stored only with --password-file and --store-protected-text."
        )
    if ocr.languages:
        yield f"  Languages: {', '.join(f'{name} {count:,}' for name, count in ocr.languages.items())}."
    for language, count in ocr.missing_languages.items():
        yield f"  {counted(count, 'page')} in {name_of(language)} ({language}): its data is not installed."
    if ocr.missing_languages:
        yield "  Install it, and the next `ocr` reads just those pages:"
        yield from (f"  {line}" for line in install_lines(ocr.missing_languages))
    doubts = {doubt: count for doubt, count in ocr.doubts.items() if not doubt.is_for_want_of_data}
    for doubt, count in doubts.items():
        yield f"  On {counted(count, 'page')}, {doubt.meaning}."
    if doubts:
        yield "  Search finds what was read there. --cloud google or --vlm gives those pages another try."
    if ocr.unchecked:
        yield f"  An earlier version verified {ocr.unchecked:,} of them. The next `ocr` checks them again."
    if ocr.waiting > ocr.waiting_protected or ocr.failed or ocr.unchecked:
        yield f"  To go on: {command_line('ocr', settings)}"


def end_state_lines(state: EndState, totals: WholeCatalog) -> Iterator[str]:
    if totals.pages:
        yield f"Searchable now: {overview.searchable(state, totals)}"
    yield from (f"  {home}" for home in overview.homes(state))
    if state.files_only_in_catalog:
        yield from (f"  {overview.WRITE_COPIES}", f"    {state.copies_command}")
    if state.not_searchable:
        yield "Still not searchable:"
    for cause in state.not_searchable:
        yield f"  {cause.description}: {overview.extent(cause)}."
        yield from _example_lines(cause.examples, cause.files)
        yield f"    {cause.next_step}"
        yield from (f"      {command}" for command in cause.commands)


def faults_lines(groups: list[FaultGroup]) -> Iterator[str]:
    for group in groups:
        yield f"{group.description}: {counted(group.files, 'file')}."
        yield from _example_lines(group.examples, group.files)
        yield f"  {group.next_step}"


def _example_lines(examples: list[Example], files: int) -> Iterator[str]:
    for example in examples:
        yield "    " + ": ".join(
            filter(None, (shown_path(example.path.encode()), printable(example.message)))
        )
    if 0 < len(examples) < files:
        yield f"    and {files - len(examples):,} more, which `status --html` lists"


def copies_lines(copies: Copies, settings: Settings) -> Iterator[str]:
    if copies.outdated:
        count = counted(copies.outdated, "searchable copy", "searchable copies")
        yield f"Out of date: {count}. To move or withdraw them: {command_line('ocr', settings)}"
    if copies.unmirrored:
        files = counted(copies.unmirrored, "file")
        yield f"A mirror lacks {files}. To add them: {command_line('ocr', settings)}"
    prune = command_line("ocr --prune", settings)
    for heading, paths in (
        (
            f"Copies whose originals are gone or may be damaged. To remove them: {prune}",
            copies.of_deleted_originals,
        ),
        (f"Copies of forgotten files. To remove them: {prune}", copies.of_forgotten_originals),
        ("Copies whose originals lie in a place that has gone:", copies.of_missing_originals),
    ):
        if paths:
            yield from (heading, *(f"  {shown_path(path.encode())}" for path in paths[:PATHS_SHOWN]))
        if len(paths) > PATHS_SHOWN:
            yield f"  and {len(paths) - PATHS_SHOWN:,} more"
    for folder in (exact_path(gone.path, gone.path_base64) for gone in copies.gone_folders):
        yield f"The output folder {shown_path(folder)} is missing or empty, so its copies are not updated."
        yield f"  If it was renamed: {command_line('ocr --output NEW_NAME', settings)}"
        yield f"  If it has gone for good: {command_line(f'forget {shell_word(folder)}', settings)}"


def audit_lines(audit: Statement | None) -> Iterator[str]:
    if audit:
        yield f"Audit of {audit.day}. {headline(audit)}"
        yield from (f"  {remark}" for remark in (*limits(audit), *remarks(audit)))


def review_lines(review: Answers, settings: Settings) -> Iterator[str]:
    if review.answers:
        yield overview.answered(review)
    if review.unreviewed_misses:
        misses = counted(review.unreviewed_misses, "miss", "misses")
        yield f"To look at the {misses} that audits found: {command_line('review', settings)}"


def exceptions_lines(causes: list[Cause], settings: Settings) -> Iterator[str]:
    if not causes:
        return
    yield "Not classified:"
    for cause in causes:
        label = styled(cause.verdict) + " " * (
            max(len(other.verdict) for other in causes) - len(cause.verdict)
        )
        for example in cause.examples:
            yield f"  {label}   {shown_path(example.path.encode())}: {printable(example.message)}"
        if cause.files > EXAMPLES:
            yield f"  {label}   and {cause.files - EXAMPLES:,} more like these"
    if cut := dict.fromkeys(cause.verdict for cause in causes if cause.files > EXAMPLES):
        yield "  To list them all: " + command_line(
            f"export unclassified.csv --verdict {','.join(cut)}", settings
        )


def places_lines(places: list[Place], settings: Settings) -> Iterator[str]:
    if places:
        yield "Places that could not be listed:"
    for place in places[:PATHS_SHOWN]:
        uri = exact_path(place.path, place.path_base64)
        path, word = shown_path(uri), shell_word(uri)
        yield f"  {path}: {printable(place.message)}"
        if place.kind is NoticeKind.GONE:
            yield f"    The totals leave out its {counted(place.files, 'file')}. If it is back, scan it."
            yield f"    If it has gone for good: {command_line(f'scan {word} --accept-missing', settings)}"
        elif not place.files:
            yield f"    Scan it again. If it is of no interest: {command_line(f'forget {word}', settings)}"
    if len(places) > PATHS_SHOWN:
        yield f"  and {len(places) - PATHS_SHOWN:,} more"


def last_run_lines(run: LastRun | None) -> Iterator[str]:
    if run is None:
        return
    ending = {
        "running": "is still running",
        "interrupted": "was interrupted",
        "incomplete": "could not list everything",
        "finished": f"took {duration(run.seconds or 0)}",
    }
    started = datetime.fromisoformat(run.started_at).astimezone()
    yield f"The last scan started on {started:%Y-%m-%d at %H:%M} and {ending[run.state]}."
    more = f" and {len(run.sources) - 3:,} more" if len(run.sources) > 3 else ""
    sources = ", ".join(shown_path(source.encode()) for source in run.sources[:3]) + more
    facts = run_facts(run.counts) if run.counts else []
    yield from summary.fact_table([("Sources", sources), *facts])
    if run.state == "interrupted":
        yield f"  To resume: {run.command}"


def commands_lines(commands: dict[str, LastCommand]) -> Iterator[str]:
    rows = [
        (
            name,
            f"{datetime.fromisoformat(run.started_at).astimezone():%Y-%m-%d %H:%M}",
            overview.run_result(run.state, run.counts, run.error),
        )
        for name, run in commands.items()
        if name != "scan" or run.error
    ]
    if rows:
        yield from ("Last runs:", *table(rows, "<<<"))
