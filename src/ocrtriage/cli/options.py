"""Options that several commands share.

Each is named after its setting and is None unless given, so a command gathers them with `**flags`
and calls `load_settings(flags)`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ocrtriage.model.results import Verdict

F = TypeVar("F", bound=Callable[..., Any])


class Bounded(click.Option):
    """An option whose range is checked, but left out of the help."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


catalog = click.option(
    "--catalog", metavar="DIR", help="The folder that holds all state.  [default: ./ocrtriage-catalog]"
)
jobs = click.option(
    "--jobs",
    "-j",
    cls=Bounded,
    type=click.IntRange(1),
    metavar="N",
    help="Worker processes.  [default: all usable cores]",
)
password_file = click.option(
    "--password-file", metavar="FILE", help="Passwords to try on locked files, one a line."
)
store_protected_text = click.option(  # no setting: it must be asked for on each run
    "--store-protected-text", is_flag=True, help="Keep password-protected files' text in the catalog."
)
overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace the output file even if ocrtriage did not write it."
)
list_only = click.option("--dry-run", is_flag=True, help="List what would be done, and do nothing.")
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
broker = click.option(
    "--broker", metavar="URL", help="The Redis or RabbitMQ broker that joins workers to a run."
)
language = click.option(
    "--language",
    metavar="LANG",
    help="auto, or Tesseract's language names, such as eng+deu.  [default: auto]",
)
vlm = click.option(  # these two are no settings: pages leave only when a command says so
    "--vlm", metavar="URL", help="Send complex pages, and only those, to this OpenAI-compatible server."
)
vlm_model = click.option("--vlm-model", metavar="NAME", help="The vision model that reads them there.")
seed = click.option(
    "--seed",
    cls=Bounded,
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help="Repeat a sample.  [default: a new one]",
)
depth = click.option(
    "--depth",
    cls=Bounded,
    type=click.IntRange(2, 3),
    metavar="2|3",
    help="2 stops before looking at pixels, and flags what is in doubt.  [default: 3]",
)
cross_check = click.option(
    "--cross-check/--no-cross-check", default=None, help="Skip a page only if Poppler's pdftotext agrees."
)


def detection(command: F) -> F:
    """Add the options that can change a verdict to a command."""
    return depth(language(cross_check(command)))


def _parse_verdicts(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> tuple[Verdict, ...]:
    names = [name.strip() for value in given for name in value.split(",")]
    for name in names:
        if name.upper() not in Verdict.__members__:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(Verdict)}.")
    return tuple(Verdict(name.upper()) for name in names)


verdicts = click.option(
    "--verdict",
    "verdicts",
    multiple=True,
    metavar="VERDICT",
    callback=_parse_verdicts,
    help="Only files with this verdict. Repeat it, or join several with commas.",
)
