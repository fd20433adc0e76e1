"""What `ocr` will do and has done, in words."""

from collections.abc import Iterator

from ocrtriage.archive.copies.fates import Fate
from ocrtriage.archive.copies.folder import CopyReport
from ocrtriage.archive.ocr.estimate import Estimate
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport
from ocrtriage.cli.remarks import remark_lines
from ocrtriage.cli.terminal import table
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.ocr import OcrStatus, Tier
from ocrtriage.settings import Settings
from ocrtriage.wording import byte_size, counted, duration, printable

_KEPT_SHOWN = 20
_KEPT = {
    Fate.SET_ASIDE: (
        "Some originals changed in a way that may be damage. Check them."
        " Their earlier copies are kept, for their owner alone, until you give --prune:"
    ),
    Fate.ORPHAN: "Copies whose originals are gone or may be damaged are kept, until you give --prune:",
    Fate.FORGOTTEN: "Copies of forgotten files are kept, until you give --prune:",
    Fate.MISSING: "Copies whose originals lie in a place that has gone are kept. `status` says what to do:",
}


def estimate_lines(estimate: Estimate, options: OcrOptions) -> Iterator[str]:
    """Yield the lines that `ocr --dry-run` prints."""
    rows = [("Tier", "Pages", "Time", "Price"), ("skip", f"{estimate.skipped_pages:,}", "none", _money(0))]
    for tier, share in estimate.tiers.items():
        name = f"{tier} ({share.engine}{', off' if tier is Tier.CLOUD and not options.remote else ''})"
        time = f"about {duration(share.seconds)}" if share.pages else "none"
        price = "unknown" if tier is Tier.CLOUD and options.vlm else _money(share.price)
        rows.append((name, f"{share.pages:,}", time, price))
    yield from table(rows, "<>>>")
    yield ""
    if beyond := sum(share.beyond_bounds for share in estimate.tiers.values()):
        yield f"Beyond --limit or --max-cost: {counted(beyond, 'page')}."
    if protected := estimate.protected_pages:
        yield f"Left out without --store-protected-text: {counted(protected, 'protected page')}."
    if options.remote and estimate.tiers[Tier.LOCAL].pages:
        where = "the cloud too. --max-cost bounds the bill" if options.cloud else "the vision model too"
        yield f"Local pages that come out poorly will go to {where}."
    elif not options.remote and estimate.tiers[Tier.CLOUD].pages:
        yield "Complex pages are sent away only with --cloud google or --vlm."
    if estimate.mirror_bytes is not None:
        yield f"The mirror needs about {byte_size(estimate.mirror_bytes)} more, unless files can be cloned."
    yield "This was a dry run. Identical files count once."


def report_lines(report: OcrReport, settings: Settings, options: OcrOptions, seconds: float) -> Iterator[str]:
    """Yield the lines that say what an `ocr` run did."""
    total = report.pages_read
    yield f"Read {counted(total, 'page')} in {duration(seconds)}." if total else "No page was read."
    if total:
        tiers = [tier for tier in Tier if report.outcomes[tier]]
        rows = [
            [o.replace("_", "-"), *(f"{report.outcomes[tier][o]:,}" for tier in tiers)] for o in OcrStatus
        ]
        heading = ["", *(options.config(tier, settings).engine for tier in tiers)]
        yield from table([heading, *rows], "<" + ">" * len(tiers))
    if report.uploads:
        price = _money(report.uploads * settings.price_per_1000_pages / 1000)
        sent = f"Sent {counted(report.uploads, 'page')} to {options.remote}"
        yield f"{sent}, for about {price}." if options.cloud else f"{sent}."
    yield from _copy_lines(report.copies, options)


def failure_lines(report: OcrReport) -> Iterator[str]:
    """Yield the lines for stderr."""
    yield from remark_lines("Pages that could not be read:", report.new_failures)
    yield from remark_lines("Copies that could not be brought up to date:", report.copies.failed)


def _copy_lines(copies: CopyReport, options: OcrOptions) -> Iterator[str]:
    def some(count: int) -> str:
        return counted(count, "copy", "copies")

    written = counted(copies.written, "searchable copy", "searchable copies")

    if options.output:
        current = f"; {copies.current:,} already up to date" if copies.current else ""
        yield f"\nWrote {written} to {printable(str(options.output))}{current}."
    elif copies.written:
        yield f"Wrote {written} to keep earlier output folders up to date."
    if copies.cloned or options.mirror:
        yield f"Put {counted(copies.cloned, 'other file')} into the mirror unchanged."
    if copies.moved:
        yield f"Moved {some(copies.moved)} after renamed originals."
    if copies.withdrawn:
        yield f"Withdrew {some(copies.withdrawn)} of content that has changed, moved or been locked."
    if copies.pruned:
        yield f"Removed {some(copies.pruned)} of deleted, broken or forgotten originals."
    for fate, heading in _KEPT.items():
        paths = sorted(path for path, its_fate in copies.kept.items() if its_fate is fate)
        yield from remark_lines(heading, [Remark(Location(path), "") for path in paths[:_KEPT_SHOWN]])
        if len(paths) > _KEPT_SHOWN:
            yield f"  and {len(paths) - _KEPT_SHOWN:,} more, which `status --json` lists"
    yield from remark_lines("Copies with pages that still need OCR:", copies.flagged)
    yield from remark_lines("Copies that could not be made PDF/A:", copies.not_pdfa)
    yield from remark_lines("Copies that were written anew, and lack something:", copies.written_anew)
    yield from remark_lines("No copy was written of these. `search` has what OCR read:", copies.refused)


def _money(dollars: float) -> str:
    return f"${dollars:,.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"
