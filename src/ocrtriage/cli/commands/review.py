import html
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import click

from ocrtriage import system
from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.catalog.labels import count_answers
from ocrtriage.cli import options
from ocrtriage.cli.terminal import say, show
from ocrtriage.errors import UsageError
from ocrtriage.model.results import Verdict
from ocrtriage.settings import load_passwords, load_settings
from ocrtriage.web.review.rendering import PageRenderer
from ocrtriage.web.review.sample import DEFAULT_SIZE, Request, Sample, answered_sample, open_sample
from ocrtriage.web.review.session import ReviewSession
from ocrtriage.wording import agreeing, command_line, counted, shown_path


@click.command("review")
@click.option(
    "--sample",
    "size",
    cls=options.Bounded,
    type=click.IntRange(1, 100_000),
    metavar="N",
    help=f"Pages to show.  [default: {DEFAULT_SIZE}]",
)
@options.seed
@options.verdicts
@click.option("--new", is_flag=True, help="Draw a new sample, although the last one is not finished.")
@click.option("--answered", is_flag=True, help="Show pages that have an answer, to check or change it.")
@click.option(
    "--port",
    cls=options.Bounded,
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on this machine.  [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.password_file
@options.catalog
def command(
    size: int | None,
    seed: int | None,
    verdicts: tuple[Verdict, ...],
    new: bool,
    answered: bool,
    port: int,
    no_browser: bool,
    **flags: object,
) -> None:
    """Check a sample of verdicts in the browser.

    It shows one page of each file: an audit's misses, then PARTIAL files and the least sure pages.
    Answers are saved at once, and override the detector from then on. An unfinished sample goes on
    where it stopped, and several reviewers can share it.

    \b
    Examples:
      ocrtriage review
      ocrtriage review --verdict SKIP --sample 50
    """
    from ocrtriage.web.review.server import listening

    for verdict in verdicts:
        if not verdict.judged:
            raise UsageError(f"{verdict} files have no pages to show. `ocrtriage status` says why.")
    settings = load_settings(flags)
    request = Request(size, seed, frozenset(verdicts), unlocked=bool(load_passwords(settings)))
    with open_catalog(settings) as catalog:
        sample = answered_sample(catalog, request) if answered else open_sample(catalog, request, new=new)
        if not sample.pages:
            say(f"There is no {'answered' if answered else 'unanswered'} page to show.")
            if not answered and (kept := count_answers(catalog)):
                say(_earlier_answers(kept))
            return
        opens = not no_browser and sys.stdout.isatty() and system.has_desktop()
        with (
            PageRenderer(settings) as renderer,
            ReviewSession(catalog, sample, shown_path) as session,
            listening(session, renderer, port) as (server, url),
            _in_browser(url, catalog.folder) if opens else nullcontext(),
            suppress(KeyboardInterrupt),
        ):
            say(f"{_intro(sample, session.info.earlier_answers)} Press Ctrl-C here to stop.")
            show([url])
            server.serve_forever()
    say(f"\nSaved {counted(len(session.answered), 'answer')}.")
    if session.answered:
        say(f"To try other thresholds against them: {command_line('calibrate', settings)}")


def _intro(sample: Sample, kept: int) -> str:
    """The opening message, which describes the sample. `kept` is the number of earlier answers."""
    pages, seed = counted(len(sample.pages), "page"), f"(--seed {sample.seed})"
    if sample.shows_answered:
        return f"{counted(len(sample.pages), 'answered page')} to review {seed}."
    if sample.is_resumed:
        return (
            f"Going on with the unfinished sample {seed}: {kept:,} of {pages} answered. --new draws another."
        )
    if kept:
        return f"{_earlier_answers(kept)}\nThis is a new sample of {pages} {seed}."
    return f"{pages} to review {seed}."


def _earlier_answers(count: int) -> str:
    them = "it" if count == 1 else "them"
    return f"{agreeing(count, 'earlier answer', 'is', 'are')} kept, and --answered shows {them}."


@contextmanager
def _in_browser(url: str, folder: Path) -> Iterator[None]:
    """Open the address through a private file, since other users can read the browser's command line."""
    with tempfile.TemporaryDirectory(prefix="review-", dir=folder) as private:
        redirect = Path(private, "open.html")
        redirect.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">', "utf-8")
        threading.Thread(target=webbrowser.open, args=(redirect.as_uri(),), daemon=True).start()
        yield
