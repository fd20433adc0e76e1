import os
import re
from collections.abc import Callable
from pathlib import Path

import click
from msgspec.structs import replace

from ocrtriage.api.arguments import check_settings
from ocrtriage.cli import options
from ocrtriage.cli.remarks import remark_on_build
from ocrtriage.cli.terminal import say
from ocrtriage.errors import UsageError
from ocrtriage.settings import load_passwords, load_settings
from ocrtriage.system import usable_cores
from ocrtriage.wording import counted

_TOKEN = re.compile(r"[A-Za-z0-9._~+/-]{16,}=*")


def _number(flag: str, default: int, least: int, most: int, text: str) -> Callable[[options.F], options.F]:
    bounds = click.IntRange(least, most)
    return click.option(
        flag, cls=options.Bounded, type=bounds, default=default, show_default=True, metavar="N", help=text
    )


@click.command("serve")
@_number("--port", 9998, 0, 65535, "0 takes any that is free.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Any but loopback needs a token.",
)
@click.option(
    "--token-file",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Holds the token that clients must send.  [default: the variable OCRTRIAGE_TOKEN]",
)
@_number("--max-mb", 256, 1, 1 << 20, "The largest file, in MB.")
@_number("--timeout", 300, 1, 10**6, "Seconds for a request, with its wait for a worker.")
@_number("--max-waiting", 64, 0, 256, "Requests that may wait for a worker.")
@options.jobs
@options.language
@options.password_file
def command(
    port: int,
    host: str,
    token_file: Path | None,
    max_mb: int,
    timeout: int,
    max_waiting: int,
    **flags: object,
) -> None:
    """Give files' text over HTTP, in Apache Tika's protocol too.

    It takes a file's bytes, and keeps nothing. It runs until Ctrl-C or SIGTERM.

    \b
    Example:
      ocrtriage serve --port 9998
      curl -T scan.pdf -H "Accept: text/plain" http://localhost:9998/tika
    """
    from ocrtriage.cli.service.admission import Policy, RequestQueue
    from ocrtriage.cli.service.reading import Service
    from ocrtriage.cli.service.server import serve

    settings = check_settings(load_settings(flags))
    # Every client gets to use these passwords, so a setting that was made for scans is not enough.
    passwords = load_passwords(settings) if flags["password_file"] else ()
    jobs = settings.jobs or usable_cores()
    policy = Policy(
        token=_token(token_file), jobs=jobs, max_waiting=max_waiting, max_mb=max_mb, timeout=timeout
    )
    service = Service(replace(settings, jobs=1, password_file=None), passwords, policy, RequestQueue(policy))
    remark_on_build()
    serve(service, host, port, lambda url: say(f"Serving at {url} with {counted(jobs, 'worker')}."))


def _token(file: Path | None) -> str | None:
    """Read and check the token in `file`, or else in OCRTRIAGE_TOKEN. Removes that variable either way."""
    given = os.environ.pop("OCRTRIAGE_TOKEN", "")  # workers open clients' files, and need not inherit it
    token = (file.read_text("utf-8-sig", "replace") if file else given).strip()
    if (file or token) and not _TOKEN.fullmatch(token):
        raise UsageError("The token must be 16 or more letters, digits or -._~+/. Try: openssl rand -hex 24")
    return token or None
