"""Printing, error reports and pdf-inspector's exit codes, shared by `detect-pdf` and `pdf2md`."""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.compat.arguments import Arguments, BadUsageError, parse
from ocrtriage.errors import OcrtriageError
from ocrtriage.wording import printable
from ocrtriage.workers.process import WorkerProcess


class Command(NamedTuple):
    usage: str
    switches: Collection[str]
    valued: Collection[str]
    most_files: int
    work: Callable[[Arguments], int]
    report_failure: Callable[[Arguments, str], None]

    def main(self, words: Sequence[str] | None) -> int:
        """Parse the arguments, run the command, report any failure, and return the exit code."""
        WorkerProcess.may_fork = words is None
        try:
            arguments = parse(
                sys.argv[1:] if words is None else words, self.switches, self.valued, self.most_files
            )
        except BadUsageError as error:
            remark(f"Error: {error}\n\n{self.usage}" if error.args else self.usage)
            return 1
        for option in arguments.ignored:
            remark(f"Ignored the unknown option {option}")
        try:
            return self.work(arguments)
        except BrokenPipeError:  # the reader has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (OcrtriageError, ValueError, OSError) as error:
            message = f"IO error: {error}" if isinstance(error, OSError) else str(error)
            self.report_failure(arguments, message.encode("utf-8", "backslashreplace").decode())
        except KeyboardInterrupt:
            pass
        return 1


def write(data: bytes) -> None:
    """Write to standard output as bytes, since results are UTF-8 whatever the locale."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def write_json(value: object) -> None:
    write(json_line(value))


def remark(message: str) -> None:
    """Print a message to standard error, with control characters escaped."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)
