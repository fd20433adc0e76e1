"""The `ocrtriage` command."""

import os
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from ocrtriage.cli import commands
from ocrtriage.cli.terminal import say
from ocrtriage.errors import OcrtriageError
from ocrtriage.version import __version__
from ocrtriage.wording import printable

# Modules of `commands`, in the order in which people use them.
COMMANDS = (
    *("run", "scan", "status", "ocr", "search", "replace", "restore", "export", "extract", "explain"),
    *("review", "calibrate", "audit", "forget", "worker"),
)


class _Commands(click.Group):
    """Imports only the command that is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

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
                ctx.fail(f"No such command {word!r}. To classify that path, put `scan` before it.")
            for meant in get_close_matches(word, names, 1):
                ctx.fail(f"No such command {word!r}. Did you mean {meant!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn an expected error into a message and an exit code."""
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
    """Find the PDF pages that need OCR, and read only those.

    Start with: ocrtriage run FOLDER
    """
    # Before numpy loads: its idle threads would spin, and take time from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
