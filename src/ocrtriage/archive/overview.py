"""Where the work stands and what it costs, in the sentences that `status` and the report share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ocrtriage.archive.audit.statement import in_short
from ocrtriage.archive.ocr.cost import Cost, Costs, Rate
from ocrtriage.archive.status import Answers, EndState, OpenCause, Status
from ocrtriage.catalog.command_runs import RunState
from ocrtriage.catalog.runs import Counts
from ocrtriage.catalog.totals import Totals
from ocrtriage.model.locations import NoticeKind
from ocrtriage.model.results import Reason
from ocrtriage.wording import NOTICE_NOUNS, agreeing, counted, percent, printable, rough_duration, rough_price

_SCAN_STATES = {"running": "A scan is still running.", "interrupted": "The last scan was interrupted."}
_FAULT_PHRASES = {
    "replace_failed": "The replacement failed for {}.",
    "replace_left_alone": "Other programs cannot search {} that had to be left alone.",
    "copy_failed": "Writing the copy failed for {}.",
    "copy_left_alone": "No searchable copy was made of {}.",
}
_RUN_NAMES = {"run": "unattended run", "ocr": "OCR run", "replace": "replacement", "forget": "erasure"}
RUN_ENDINGS = {
    RunState.RUNNING: "is still running",
    RunState.FINISHED: "finished",
    RunState.INCOMPLETE: "ended with faults",
    RunState.STOPPED: "was stopped, as asked",
    RunState.FAILED: "failed",
    RunState.INTERRUPTED: "was interrupted",
}
_COUNT_NOUNS = {
    "files_listed": ("file listed", "files listed"),
    "pages_read": ("page read", "pages read"),
    "pages_checked": ("page checked", "pages checked"),
    "copies_written": ("copy written", "copies written"),
    "files_replaced": ("file replaced", "files replaced"),
    "files_restored": ("file restored", "files restored"),
    "misses": ("miss", "misses"),
    "faults": ("fault", "faults"),
}
WRITE_COPIES = "To write copies that other programs can search:"
GIVEN_TEXT = "has since been given OCR's text"
Fact = tuple[str, str]


class Headline(NamedTuple):
    state: Literal["incomplete", "empty", "unchecked", "working", "open", "done"]
    text: str


class CostRow(NamedTuple):
    label: str
    pages: str
    time: str
    price: str


def headline(status: Status) -> Headline:
    """Sum up the catalog's state in one sentence."""
    totals, left = status.totals, status.cost.left.pages
    if any(gaps(status)):
        return Headline("incomplete", "These figures are incomplete.")
    if not totals.files:
        return Headline("empty", "No files were found to check.")
    if not totals.pages and totals.unclassified:
        return Headline("unchecked", "No page could be checked.")
    if not totals.pages:
        return Headline("empty", "No pages were found.")
    if left:
        return Headline("working", f"{agreeing(left, 'page', 'is', 'are')} still to be read with OCR.")
    if files := totals.files - status.end_state.searchable_files:
        return Headline(
            "open", f"No page is waiting for OCR, but {counted(files, 'file')} cannot be searched in full."
        )
    if (audit := status.audit) and audit.misses and audit.sample < audit.population:
        return Headline("open", "No page is waiting for OCR, but the audit suggests that more pages need it.")
    if status.faults:
        return Headline("open", "Every page can be searched with ocrtriage, but not with other programs.")
    pages = "the one page" if totals.pages == 1 else f"all {totals.pages:,} pages"
    means = " with ocrtriage" if status.end_state.files_only_in_catalog else ""
    return Headline("done", f"The work is done: {pages} can be searched{means}.")


def gaps(status: Status) -> Iterator[str]:
    """Yield sentences on why the figures are incomplete, if they are."""
    if status.last_run and status.last_run.state in _SCAN_STATES:
        yield _SCAN_STATES[status.last_run.state]
    if waiting := status.totals.waiting:
        yield f"{agreeing(waiting, 'file', 'is', 'are')} still to be checked, and in no count."
    gone = {place.path for place in status.places if place.kind is NoticeKind.GONE}
    if unlisted := {place.path for place in status.places} - gone:
        yield f"{agreeing(len(unlisted), 'place', 'has', 'have')} not been listed in full."
    if gone:
        yield (
            f"{agreeing(len(gone), 'place', 'is', 'are')} no longer there, which leaves out"
            f" {counted(status.totals.missing, 'file')}."
        )


def findings(status: Status) -> Iterator[str]:
    """Yield the sentences that lead from the pages checked to those still to read."""
    totals, ocr = status.totals, status.progress
    if totals.pages:
        yield need(totals.pages_for_ocr, totals.pages)
    if repeats := totals.pages_for_ocr - totals.distinct_pages_for_ocr:
        yield (
            f"Identical files are read only once, which spares {repeats:,} of those pages and leaves"
            f" {totals.distinct_pages_for_ocr:,}."
        )
    if totals.missing and (away := ocr.pages - totals.distinct_pages_for_ocr):
        yield f"OCR also counts {counted(away, 'page')} in files that are no longer there."
    if ocr.pages:
        yield progress(ocr.pages, ocr.waiting, ocr.failed)
    if damaged := totals.reasons[Reason.UNREADABLE]:
        yield f"OCR cannot mend {counted(damaged, 'damaged page')}."
    if totals.excluded:
        yield f"The figures leave out {counted(totals.excluded, 'excluded file')} that a scan once listed."
    if files := totals.unclassified:
        yield f"The figures leave out any pages in {counted(files, 'file')} that could not be checked."


def outcomes(status: Status) -> Iterator[str]:
    """Yield sentences on what came of replacing, copying and auditing, and on runs that broke off."""
    if files := status.end_state.files_replaced:
        yield f"OCR's text has been put in the archive itself for {counted(files, 'file')}."
    yield from (_FAULT_PHRASES[group.cause].format(counted(group.files, "file")) for group in status.faults)
    if status.audit:
        yield in_short(status.audit)
    for name, state in broken_runs(status):
        yield f"The last {run_name(name)} {RUN_ENDINGS[state]}."


def broken_runs(status: Status) -> Iterator[tuple[str, RunState]]:
    """Yield the commands whose last run failed or was killed, unless a `run` has done their work since."""
    redone: tuple[str, ...] = ()
    for name, run in status.commands.items():
        if name == "run" and run.state in (RunState.FINISHED, RunState.INCOMPLETE):
            redone = ("scan", "ocr", "replace")
        # `gaps` tells of an interrupted scan.
        is_broken = run.state is RunState.FAILED or (run.state is RunState.INTERRUPTED and name != "scan")
        if is_broken and name not in redone:
            yield name, run.state


def run_name(command: str) -> str:
    return _RUN_NAMES.get(command, command)


def run_result(state: RunState, counts: dict[str, int], error: str | None) -> str:
    """Say how a command's run ended, and what it did."""
    done = ", ".join(
        counted(counts[name], *nouns) for name, nouns in _COUNT_NOUNS.items() if counts.get(name)
    )
    details = ". ".join(filter(None, (done, error and printable(error))))
    return RUN_ENDINGS[state] + (f": {details}" if details else "")


def page_reasons(totals: Totals) -> list[tuple[Reason, int]]:
    """The pages by reason, the most first, without those whose reason only describes our own text."""
    pages = ((reason, n - totals.reasons_given_text.get(reason, 0)) for reason, n in totals.reasons.items())
    return sorted((pair for pair in pages if pair[1]), key=lambda pair: -pair[1])


def need(flagged: int, pages: int) -> str:
    """Say how many of the pages checked need OCR."""
    if pages == 1:
        return f"The one page checked was found to need {'OCR' if flagged else 'no OCR'}."
    if not flagged:
        return f"None of the {pages:,} pages checked was found to need OCR."
    if flagged == pages:
        return f"All {pages:,} pages checked were found to need OCR."
    verb = "was" if flagged == 1 else "were"
    return f"Of {pages:,} pages checked, {flagged:,} ({percent(flagged, pages)}) {verb} found to need OCR."


def progress(pages: int, waiting: int, failed: int) -> str:
    """Say how many of the flagged pages OCR has read."""
    read = pages - waiting - failed
    if read == pages:
        return f"OCR has read {'it' if pages == 1 else f'all {pages:,}'}."
    if waiting == pages:
        return f"OCR has not read {'it' if pages == 1 else 'any of them'} yet."
    if pages == 1:
        return "OCR failed on it."
    failures = f" It failed on {failed:,}, which it will try again." if failed else ""
    return f"OCR has read {f'{read:,}' if read else 'none'} of the {pages:,}.{failures}"


def cost_rows(costs: Costs, *, left_is_wider: bool = False) -> Iterator[CostRow]:
    """Yield the rows of the cost table. `left_is_wider` says that the backlog covers more than this scan."""
    whole, part = (", in the whole catalog", " in this scan") if left_is_wider else ("", "")
    yield _cost_row(f"Still to read{whole}", costs.left)
    if left_is_wider or costs.needed.pages > costs.left.pages:
        yield _cost_row(f"All{part} that need OCR or have had it", costs.needed)
    yield _cost_row(f"Every page{part}, for comparison", costs.everything)
    if costs.saved.pages:
        yield _cost_row(f"Saved{part}", costs.saved)


def _cost_row(label: str, cost: Cost) -> CostRow:
    time = rough_duration(cost.seconds) if cost.pages else "none"
    return CostRow(label, f"{cost.pages:,}", time, rough_price(cost.price))


def time_or_price(cost: Cost) -> str:
    return f"{rough_duration(cost.seconds)} locally, or {rough_price(cost.price)} in the cloud"


def cost_basis(rate: Rate) -> Iterator[str]:
    """Yield sentences on what the estimates of time and price rest on."""
    pace = "measured on these files" if rate.measured else "assumed until some are read"
    yield (
        f"Reading locally is free. The time is for {counted(rate.workers, 'page')} at once, at"
        f" {rate.seconds_a_page:.2g} s a page ({pace})."
    )
    yield (
        f"The price is what a cloud service would charge instead, at {rough_price(rate.price_per_1000_pages)}"
        " for 1,000 pages."
    )


def searchable(state: EndState, totals: Totals) -> str:
    """Say how many pages and files can be searched."""
    return (
        f"{state.searchable_pages:,} of {counted(totals.pages, 'page')}, and"
        f" {state.searchable_files:,} of {counted(totals.files, 'file')} in full."
    )


def extent(cause: OpenCause) -> str:
    """Say how many pages and files a cause affects."""
    files = counted(cause.files, "file")
    if not cause.pages:
        return files
    once = f" ({cause.distinct_pages:,} without duplicates)" if cause.distinct_pages != cause.pages else ""
    return f"{counted(cause.pages, 'page')} in {files}{once}"


def homes(state: EndState) -> Iterator[str]:
    """Yield sentences on where the text that OCR read is kept."""
    for files, home in (
        (state.files_replaced, "the archive itself"),
        (state.files_with_copy, "searchable copies"),
    ):
        if files:
            yield f"The text that OCR read in {counted(files, 'file')} is in {home}."
    if files := state.files_only_in_catalog:
        yield f"Only ocrtriage's search and exports have the text that OCR read in {counted(files, 'file')}."


def all_clear(status: Status) -> str:
    """What to say under "What needs attention" when no file has a problem."""
    if any(gaps(status)):
        return "Nothing so far, but the scan has not finished."
    return "Nothing, apart from running OCR." if status.end_state.not_searchable else "Nothing."


def answered(review: Answers) -> str:
    """Say how many pages reviewers answered, and how that changed the OCR work."""
    return (
        f"Reviewers answered {counted(review.answers, 'page')}. They added {review.missed:,} to the"
        f" OCR work and took {review.needless:,} off it."
    )


def run_facts(counts: Counts) -> list[Fact]:
    """Put a scan's counts into pairs of a label and a phrase."""
    changes = {name: getattr(counts, name) for name in ("new", "changed", "moved", "deleted", "unchanged")}
    facts = [
        ("Changes", ", ".join(f"{count:,} {name}" for name, count in changes.items() if count) or "none")
    ]
    if counts.read != counts.listed or counts.unchanged:
        facts.append(
            (
                "Read",
                f"{counted(counts.read, 'file')}, of which {counts.judged:,} had to be classified"
                if counts.read
                else "no file",
            )
        )
    for label, faults in (("Ignored", False), ("Not listed", True)):
        kinds = [kind for kind in counts.notices if kind.is_fault == faults]
        for index, kind in enumerate(kinds):
            facts.append(("" if index else label, counted(counts.notices[kind], *NOTICE_NOUNS[kind])))
    return facts
