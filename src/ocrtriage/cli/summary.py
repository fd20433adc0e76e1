"""The totals that `scan` and `status` print."""

from collections.abc import Iterable

import click

from ocrtriage.archive.overview import CostRow, Fact
from ocrtriage.catalog.totals import Totals
from ocrtriage.cli.terminal import styled, table
from ocrtriage.formats.registry import extra_for
from ocrtriage.installation import install_command
from ocrtriage.model.results import Verdict
from ocrtriage.wording import counted, percent, printable

MEANINGS = {
    Verdict.SKIP: "no page needs OCR",
    Verdict.PARTIAL: "some pages need OCR",
    Verdict.OCR_REQUIRED: "no page has usable text",
    Verdict.CORRUPT: "no page can be read",
    Verdict.ENCRYPTED: "needs --password-file",
    Verdict.UNSUPPORTED: "a kind that is not classified",
    Verdict.FAILED: "the next scan tries again",
}
LAYER_NAMES = {1: "text", 2: "image area", 3: "pixels"}
TYPES_SHOWN = 8


def verdict_table(totals: Totals) -> list[str]:
    rows = [[click.style(title, dim=True) for title in ("Verdict", "Files", "Pages", "Need OCR")] + [""]]
    for verdict, tally in totals.verdicts.items():
        if verdict.judged or tally.files:
            pages = [
                f"{count:,}" if verdict.judged else "" for count in (tally.pages, tally.pages_needing_ocr)
            ]
            meaning = click.style(_meaning(verdict, totals), dim=True)
            rows.append([styled(verdict), f"{tally.files:,}", *pages, meaning])
    sums = ("Total", f"{totals.files:,}", f"{totals.pages:,}", f"{totals.pages_needing_ocr:,}")
    rows.append([click.style(cell, bold=True) for cell in sums] + [""])
    return table(rows, "<>>><")


def _meaning(verdict: Verdict, totals: Totals) -> str:
    if verdict is not Verdict.PARTIAL or not totals.partly_checked:
        return MEANINGS[verdict]
    if flagged := totals.verdicts[verdict].files - totals.partly_checked:
        return (
            f"some pages need OCR ({flagged:,}), or a part could not be checked ({totals.partly_checked:,})"
        )
    return "a part could not be checked"


def cost_table(rows: Iterable[CostRow]) -> list[str]:
    titles = ("Cost of OCR", "Pages", "Time locally", "Or in the cloud")
    return table([[click.style(title, dim=True) for title in titles], *rows], "<>>>")


def total_facts(totals: Totals) -> list[Fact]:
    """Pairs of a label and a phrase on duplicates, members, unsupported kinds, damage and layers."""
    facts = [
        (
            "Duplicates",
            f"{counted(totals.duplicates, 'file')} with the same content as another"
            if totals.duplicates
            else "none",
        )
    ]
    if totals.members:
        facts.append(
            ("Members", f"{counted(totals.members, 'file')} inside {counted(totals.containers, 'other')}")
        )
    facts += _unsupported_facts(totals)
    if totals.damaged:
        facts.append(("Damaged", f"{counted(totals.damaged, 'file')} lost pages or content"))
    if totals.pages:
        shares = (
            f"{LAYER_NAMES[layer]} {percent(pages, totals.pages)}" for layer, pages in totals.layers.items()
        )
        facts.append(("Settled by", ", ".join(shares)))
    return facts


def _unsupported_facts(totals: Totals) -> list[Fact]:
    kinds = list(totals.unsupported.items())
    lines = [f"{files:,} {printable(media_type)}" for media_type, files in kinds[:TYPES_SHOWN]]
    if rest := sum(files for _, files in kinds[TYPES_SHOWN:]):
        lines.append(f"{rest:,} of other types")
    if totals.awaiting_extra:
        extras = dict.fromkeys(filter(None, map(extra_for, totals.unsupported)))
        wanted = [extra for extra in extras if not extra.is_installed()] or list(extras)
        lines.append(f"Extras ({', '.join(wanted)}) would read {totals.awaiting_extra:,} of them.")
        lines.append("Install them, and scan again:")
        lines += (f"  {printable(install_command(extra))}" for extra in wanted)
    return [("" if index else "Unsupported", line) for index, line in enumerate(lines)]


def fact_table(facts: list[Fact]) -> list[str]:
    return table([(click.style(label, dim=True), text) for label, text in facts], "<<")


def steps_after_scan(totals: Totals, awaiting_ocr: bool) -> dict[str, str]:
    """Map each command to suggest after a scan to what it is for."""
    steps = {}
    if awaiting_ocr:
        steps["review"] = "check some of the verdicts in the browser"
        steps["ocr"] = "recognise the pages that need it"
    else:
        steps["export files.csv"] = "list every file with its verdict"
    if unclassified := totals.unclassified:
        steps["status"] = f"see the {counted(unclassified, 'file')} that could not be classified"
    return steps
