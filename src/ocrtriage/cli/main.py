"""The `ocrtriage` command."""

import os
import pkgutil
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from ocrtriage.cli import commands
from ocrtriage.cli.terminal import printable, say
from ocrtriage.errors import OcrtriageError
from ocrtriage.version import __version__

# In the help, commands stand in the order in which people use them; others follow by name.
_ORDER = ("scan", "status", "explain", "export", "review", "calibrate", "ocr", "search", "audit")


class _Commands(click.Group):
    """Finds commands in the `commands` package, and imports only the one that is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(names, key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word, names = args[0], self.list_commands(ctx)
        if word not in names and not ctx.resilient_parsing:
            if os.path.exists(word):  # noqa: PTH110, since pathlib raises for a name that is too long
                ctx.fail(f"No such command {word!r}. To judge that path, put `scan` before it.")
            for meant in get_close_matches(word, names, 1):
                ctx.fail(f"No such command {word!r}. Did you mean {meant!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OcrtriageError as error:
            say(f"Error: {printable(str(error))}")
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has seen enough
        except OSError as error:
            say(f"Error: {printable(str(error))}")
            ctx.exit(1)
        except KeyboardInterrupt:
            say("Interrupted. What was finished is saved, and the same command goes on from there.")
            ctx.exit(1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="ocrtriage")
def main() -> None:
    """Find the PDF pages that need OCR.

    Start with: ocrtriage scan FOLDER
    """
