import click

from ocrtriage.archive.serving import serve
from ocrtriage.cli import options
from ocrtriage.cli.remarks import remark_on_build
from ocrtriage.cli.terminal import say
from ocrtriage.settings import load_settings


@click.command("worker")
@options.broker
@options.jobs
@options.password_file
@click.option("--name", help="What runs call this worker.  [default: host name and process id]")
def command(name: str | None, **flags: object) -> None:
    """Take work from a scan or ocr that was given --broker.

    It must see the files under the same paths as that run does, and needs no catalog. It runs until
    Ctrl-C or SIGTERM.

    \b
    Example:
      ocrtriage worker --broker rediss://queue.internal:6380/0
    """
    settings = load_settings(flags)
    remark_on_build()
    serve(settings, say, name)
