"""The `detect-pdf` command."""

import mmap
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ocrtriage.compat import keys
from ocrtriage.compat.arguments import Arguments
from ocrtriage.compat.calls import detect_pdf_type, process_pdf
from ocrtriage.compat.console import Command, remark, write_json
from ocrtriage.settings import load_passwords, load_settings

_USAGE = """\
Usage: detect-pdf <pdf_file> [--json] [--analyze] [--sample-pages N]

Say whether a PDF is text_based, scanned, image_based or mixed, and which pages need OCR.

  --json            One line of JSON, which is also what you get without it
  --analyze         Also find the pages that have tables or columns
  --sample-pages N  Read N evenly spread pages instead of all

Exit 0 for any type, and 1 for an error."""
_PAGE_OBJECT = re.compile(rb"/Type\s*/Page(?![A-Za-z])")


def _work(arguments: Arguments) -> int:
    """Run `detect-pdf` with parsed arguments, and print its JSON. Returns the exit code, always 0."""
    settings, sample = load_settings(), arguments.sample
    if arguments.has("--analyze"):
        processed = process_pdf(
            arguments.files[0], sample=sample, passwords=load_passwords(settings), settings=settings
        )
        write_json(keys.analysed(processed, sampled=sample is not None))
        return 0
    found = detect_pdf_type(
        arguments.files[0], sample=sample, passwords=load_passwords(settings), settings=settings
    )
    write_json(keys.detected(found))
    return 0


def _report_failure(arguments: Arguments, message: str) -> None:
    """Print the error as JSON, with a guessed page count if any. Without `--json`, on stderr too."""
    hint = _count_page_objects(Path(arguments.files[0]))
    write_json({"error": message} | ({"page_count_hint": hint} if hint else {}))
    if not arguments.has("--json"):
        remark(f"Error: {message}")


def _count_page_objects(path: Path) -> int:
    """Guess a broken PDF's page count from the `/Type /Page` entries in its bytes."""
    with suppress(OSError, ValueError):  # an empty file cannot be mapped
        if path.is_file():
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return len(_PAGE_OBJECT.findall(data))
    return 0


COMMAND = Command(_USAGE, ("--json", "--analyze"), ("--sample-pages",), 1, _work, _report_failure)


def main(words: Sequence[str] | None = None) -> int:
    return COMMAND.main(words)
