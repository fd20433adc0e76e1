"""The `pdf2md` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from msgspec.structs import asdict

from ocrtriage.archive.exports.output import replacing
from ocrtriage.compat import keys
from ocrtriage.compat.arguments import Arguments
from ocrtriage.compat.calls import OcrMode, Processed, chosen_pages, detect_pdf_type, process_pdf
from ocrtriage.compat.console import Command, remark, write, write_json
from ocrtriage.compat.session import open_session, results_of
from ocrtriage.jobs.items import KIND, ItemsJob
from ocrtriage.model.page_ranges import PageRanges
from ocrtriage.settings import Settings, load_passwords, load_settings
from ocrtriage.wording import counted, page_ranges

_USAGE = """\
Usage: pdf2md <pdf_file> [output_file] [options]

Convert a PDF to Markdown. A page that needs OCR and has not had it gets a visible marker.

  --json                    The result as one line of JSON
  --raw                     Only the Markdown, on standard output
  --items-json              Positioned text, images, links and form fields
  --detect-only             Only the type, and the pages that need OCR
  --analyze                 Those, and the pages that have tables or columns
  --compact                 Shorten filler such as dot leaders
  --pages                   Put <!-- Page N --> before each page
  --select-pages 1,3,5-10   Convert only these pages
  --sample-pages N          Detect on N evenly spread pages instead of all
  --overwrite               Replace output_file even if pdf2md did not write it
  --password PW             Open an encrypted file
  --ocr off|auto|force      Recognise no page, the pages that need it, or all
  --language LANG           Tesseract's language names, such as eng+deu
  --ocr-dpi N               Resolution for OCR (300)
  --ocr-min-confidence N    Drop recognised words below this, from 0 to 1 (0)
  --ocr-hosted-threshold N  Recommend a better engine for pages below this (0.5)
  --ocr-offline             Use no network, which is always so

Exit 0 on success, 1 for an error, and 2 when there is no Markdown without --ocr."""
_NO_MARKDOWN = ("--items-json", "--detect-only", "--analyze")
_OCR_VALUES = ("--ocr-dpi", "--ocr-min-confidence", "--ocr-hosted-threshold", "--ocr-model-dir")
_SWITCHES = ("--json", "--raw", "--compact", "--pages", "--ocr-offline", "--overwrite", *_NO_MARKDOWN)
_VALUED = ("--select-pages", "--sample-pages", "--password", "--language", "--ocr", *_OCR_VALUES)
_HOSTED_THRESHOLD = 0.5
_NEEDS_OCR = 2


def _work(arguments: Arguments) -> int:
    """Run `pdf2md` with parsed arguments, and return the exit code."""
    ocr = _ocr_mode(arguments)
    dpi, threshold = arguments.number("--ocr-dpi", 72, 1200), arguments.number("--ocr-hosted-threshold", 0, 1)
    settings = load_settings({"ocr_dpi": dpi and round(dpi), "language": arguments.options.get("--language")})
    if arguments.has("--items-json"):
        write_json(_items(arguments, settings))
        return 0
    found = _process(arguments, settings, ocr)
    with_markdown = not arguments.has(*_NO_MARKDOWN)
    if not arguments.has("--json"):
        return _print(arguments, found, with_markdown)
    if ocr:
        write_json(keys.recognised(found, _HOSTED_THRESHOLD if threshold is None else threshold))
    else:
        write_json(
            keys.converted(found, sampled=arguments.has("--sample-pages"), with_markdown=with_markdown)
        )
    return 0


def _ocr_mode(arguments: Arguments) -> OcrMode | None:
    """The value of `--ocr`, or None. Raises ValueError if it is unknown, or the options conflict."""
    mode = arguments.options.get("--ocr")
    for option in arguments.options:
        if mode is None and option.startswith("--ocr-"):
            raise ValueError(f"{option} needs --ocr")
        if mode is not None and option in _NO_MARKDOWN:
            raise ValueError(f"--ocr cannot be used with {option}")
    if mode not in (None, *get_args(OcrMode)):
        raise ValueError("--ocr takes off, auto or force")
    if arguments.has("--ocr-model-dir"):
        raise ValueError(
            "--ocr-model-dir is not supported: the engine is Tesseract, which reads TESSDATA_PREFIX"
        )
    return cast(OcrMode | None, mode)


def _passwords(arguments: Arguments, settings: Settings) -> tuple[str, ...]:
    given = arguments.options.get("--password")
    if given and given.encode(errors="replace").decode() != given:
        raise ValueError("--password is not text in this terminal's encoding")
    return (given, *load_passwords(settings)) if given else load_passwords(settings)


def _selection(arguments: Arguments) -> PageRanges | None:
    option = "--select-pages"
    return PageRanges(arguments.options[option], option) if arguments.has(option) else None


def _process(arguments: Arguments, settings: Settings, ocr: OcrMode | None) -> Processed:
    """Convert the PDF as the options say or, with `--detect-only`, only detect its type."""
    path, pages, passwords = arguments.files[0], _selection(arguments), _passwords(arguments, settings)
    if arguments.has("--detect-only"):
        detection = detect_pdf_type(path, sample=arguments.sample, passwords=passwords, settings=settings)
        return Processed(**asdict(detection))
    return process_pdf(
        path,
        pages,
        ocr=ocr,
        min_word_confidence=arguments.number("--ocr-min-confidence", 0, 1) or 0.0,
        page_markers=arguments.has("--pages"),
        compact=arguments.has("--compact"),
        sample=arguments.sample,
        passwords=passwords,
        settings=settings,
    )


def _items(arguments: Arguments, settings: Settings) -> keys.Keys:
    """The JSON object of `pdf2md --items-json`."""
    pages = _selection(arguments)
    with open_session(arguments.files[0], settings, _passwords(arguments, settings)) as pdf:
        detection = pdf.detect()
        [items] = results_of(
            pdf.session.run(KIND, [ItemsJob(*pdf.target, (), chosen_pages(detection, pages))])
        )
    return {"total_items": len(items), "pages_needing_ocr": detection.pages_needing_ocr, "items": items}


def _print(arguments: Arguments, found: Processed, with_markdown: bool) -> int:
    """Write the Markdown and its banner where the options say, and return the exit code."""
    raw = with_markdown and arguments.has("--raw")
    if not raw:
        remark(_banner(found))
    if not with_markdown:
        return 0
    if found.markdown is None:
        remark(f"Error: this PDF is {found.pdf_type} and needs OCR. Add --ocr auto to recognise its pages.")
        return _NEEDS_OCR
    if raw or len(arguments.files) == 1:
        write(found.markdown.encode())
    else:
        source, out = map(Path, arguments.files)
        if out.exists() and out.samefile(source):
            raise ValueError(f"{out} is the PDF itself, and ocrtriage does not overwrite it")
        with replacing(out, overwrite=arguments.has("--overwrite")) as file:
            file.write(found.markdown.encode())
        remark(f"Markdown written to: {arguments.files[1]}")
    return 0


def _banner(found: Processed) -> str:
    """The lines on standard error that give the PDF's type and its notable pages."""
    sampled = f", {found.pages_sampled} read" if found.pages_sampled < found.page_count else ""
    lists = {
        "Pages needing OCR": found.pages_needing_ocr,
        "Pages sent to OCR": list(found.readings),
        "Pages with tables": found.pages_with_tables,
        "Pages with columns": found.pages_with_columns,
    }
    heading = (
        f"Type: {found.pdf_type.upper().replace('_', '-')} ({counted(found.page_count, 'page')}{sampled})"
    )
    return "\n".join([heading, *(f"{name}: {page_ranges(pages)}" for name, pages in lists.items() if pages)])


def _report_failure(arguments: Arguments, message: str) -> None:
    if not arguments.has("--json", "--items-json"):
        remark(f"Error: {message}")
    elif arguments.has("--ocr"):
        write_json({"schema_version": keys.OCR_SCHEMA_VERSION, "error": message})
    else:
        write_json({"error": message})


def main(words: Sequence[str] | None = None) -> int:
    return Command(_USAGE, _SWITCHES, _VALUED, 2, _work, _report_failure).main(words)
