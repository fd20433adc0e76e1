"""What `replace` and `restore` say and ask."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import click

from ocrtriage.archive.replacing.report import Confirm, ReplaceReport
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.remarks import remark_lines
from ocrtriage.cli.terminal import ask_to_go_on, say, show
from ocrtriage.model.locations import Remark
from ocrtriage.wording import counted


class Words(NamedTuple):
    """The phrases in which `replace` and `restore` differ. Each but the first has a place for a count."""

    question: str
    will_exchange: str
    will_do_to_images: str
    exchanged: str
    done_to_images: str


def run(
    work: Callable[[Confirm], ReplaceReport], words: Words, bar: ProgressBar, *, yes: bool, dry_run: bool
) -> ReplaceReport:
    """Call `work` with a callback that lists the plan and asks, then print the result.

    Exits with 1 if the user declines, or if the work did not finish and is no dry run.
    """
    told: set[Remark] = set()
    went_ahead = False

    def confirm(plan: ReplaceReport) -> None:
        nonlocal went_ahead
        bar.close()
        show(_plan_lines(plan, words))
        told.update(plan.left_alone, plan.failed)
        ask_to_go_on(f"\n{words.question}", "changed", yes=yes)
        went_ahead = True

    report = work(confirm)
    bar.close()
    if went_ahead:
        show(_result_lines(report, words, told))
    else:
        show([*_plan_lines(report, words), "", "This was a dry run." if dry_run else "No file was changed."])
    if report.stopped:
        say(f"Error: {report.stopped}")
    if not (report.finished or dry_run):
        sys.exit(1)
    return report


def _plan_lines(plan: ReplaceReport, words: Words) -> Iterator[str]:
    for heading, noun, places in (
        (words.will_exchange, "PDF", plan.files),
        (words.will_do_to_images, "image", plan.images),
    ):
        yield from remark_lines(heading.format(counted(len(places), noun)), [Remark(at, "") for at in places])
    yield from remark_lines("Left alone:", plan.left_alone)
    yield from remark_lines("Could not be checked:", plan.failed)


def _result_lines(report: ReplaceReport, words: Words, told: set[Remark]) -> Iterator[str]:
    """Yield what was done, and the remarks that are not in `told`, which the plan already showed."""
    yield from remark_lines(
        "Left alone after all:", [remark for remark in report.left_alone if remark not in told]
    )
    yield from remark_lines("Failed:", [each for each in report.failed if each not in told])
    yield ""
    yield click.style(words.exchanged.format(counted(len(report.files), "PDF")), bold=True)
    if report.images:
        yield words.done_to_images.format(counted(len(report.images), "image"))
