import html
import secrets
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import click

from ocrtriage import system
from ocrtriage.catalog.database import Catalog
from ocrtriage.cli import options
from ocrtriage.cli.terminal import say, show
from ocrtriage.errors import UsageError
from ocrtriage.model.results import Verdict
from ocrtriage.settings import load_passwords, load_settings
from ocrtriage.web.review.sample import draw_sample
from ocrtriage.web.review.session import ReviewSession
from ocrtriage.wording import command_line, counted, shown_path


@click.command("review")
@click.option(
    "--sample",
    cls=options.Bounded,
    type=click.IntRange(1),
    default=200,
    show_default=True,
    metavar="N",
    help="Pages to show.",
)
@options.seed
@options.verdicts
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
    sample: int,
    seed: int | None,
    verdicts: tuple[Verdict, ...],
    answered: bool,
    port: int,
    no_browser: bool,
    **flags: object,
) -> None:
    """Check a sample of verdicts in the browser.

    It shows one page of each file: an audit's misses, then PARTIAL files and the least sure pages.
    Answers are saved at once, and override the detector from then on.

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
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    unlocked = bool(load_passwords(settings))
    with Catalog(settings.catalog) as catalog:
        pages = draw_sample(catalog, sample, seed, verdicts, answered=answered, unlocked=unlocked)
        if not pages:
            say(f"There is no {'answered' if answered else 'unanswered'} page to show.")
            return
        opens = not no_browser and sys.stdout.isatty() and system.has_desktop()
        with (
            ReviewSession(catalog, settings, pages, shown_path) as session,
            listening(session, port) as (server, url),
            _in_browser(url, catalog.folder) if opens else nullcontext(),
            suppress(KeyboardInterrupt),
        ):
            say(f"{counted(len(pages), 'page')} to review (--seed {seed}). Press Ctrl-C here to finish.")
            show([url])
            server.serve_forever()
    say(f"\nSaved {counted(len(session.answered), 'answer')}.")
    if session.answered:
        say(f"To try other thresholds against them: {command_line('calibrate', settings)}")


@contextmanager
def _in_browser(url: str, folder: Path) -> Iterator[None]:
    """By way of a private file, since other users can read the browser's command line."""
    with tempfile.TemporaryDirectory(prefix="review-", dir=folder) as private:
        door = Path(private, "open.html")
        door.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">', "utf-8")
        threading.Thread(target=webbrowser.open, args=(door.as_uri(),), daemon=True).start()
        yield
