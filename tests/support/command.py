"""Running the `ocrtriage` command, in this process or in one of its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner
from support.servers import wait_until

from ocrtriage.cli.main import main

TESTS = Path(__file__).parents[1]
IMPORT_PATH = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))


class Background(subprocess.Popen):
    """A Python process whose output goes to a log."""

    def __init__(self, arguments, log, **options):
        self._log = log
        with log.open("wb") as file:
            super().__init__(
                [sys.executable, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                env={**os.environ, "PYTHONPATH": IMPORT_PATH, **options.pop("env", {})},
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
                **options,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, text):
        wait_until(lambda: text in self.output or self.poll() is not None)
        assert text in self.output, self.output


class Command:
    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def __call__(self, *arguments, code=0):
        result = CliRunner().invoke(
            main,
            [os.fsdecode(word) if isinstance(word, bytes) else str(word) for word in arguments],
            catch_exceptions=False,
        )
        assert result.exit_code == code, result.output
        return result

    def scan(self, *arguments, code=0):
        """The scan's rows, by path below the current folder. Each must come once."""
        return self._by_path(self("scan", "--jsonl", "--depth", 2, "--jobs", 1, *arguments, code=code))

    def rows(self, *arguments):
        return self._by_path(self("export", "-", *arguments))

    def status(self, *arguments):
        return json.loads(self("status", "--json", *arguments).stdout)

    def counts(self, *arguments):
        """Those of the last scan that are not zero."""
        return {name: count for name, count in self.status(*arguments)["last_run"]["counts"].items() if count}

    def _by_path(self, result):
        rows = [json.loads(line) for line in result.stdout.splitlines()]
        by_path = {row["path"].removeprefix(f"{self._folder}/"): row for row in rows}
        assert len(by_path) == len(rows)
        return by_path

    def start(self, *arguments, **options):
        return self.python("-m", "ocrtriage", *arguments, **options)

    def python(self, *arguments, **options):
        self._started.append(
            Background(arguments, self._folder / f"process-{len(self._started)}.log", **options)
        )
        return self._started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()


def verdicts(rows):
    return {path: row["verdict"] for path, row in rows.items()}
