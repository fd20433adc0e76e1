import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from ocrtriage.archive.explain import Explanation, RepairedFont, draw, explain
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.rows import Row, review_fields, verdict_fields
from ocrtriage.cli import options
from ocrtriage.cli.remarks import remark_on_probe
from ocrtriage.cli.summary import LAYER_NAMES
from ocrtriage.cli.terminal import show, styled
from ocrtriage.detect.describe import describe, reason_in_words
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.jobs.draw import DrawnPage
from ocrtriage.jobs.marked_lines import split_lines
from ocrtriage.model.ocr import UNREAD
from ocrtriage.model.results import PageResult, Result, Verdict
from ocrtriage.settings import load_settings
from ocrtriage.wording import counted, named_pages, page_ranges, printable, shown_path

_IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_CODES_SHOWN = 8


@click.command("explain")
@click.argument("file")
@click.option(
    "--page", "number", type=click.IntRange(1), metavar="N", help="Only this page, with its wrong lines."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with the raw evidence.")
@click.option(
    "--image",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Draw the evidence on the page, as .png or .jpg. Without --page, on the first that needs OCR.",
)
@options.overwrite
@options.detection
@options.password_file
@options.catalog
def command(
    file: str, number: int | None, as_json: bool, image: Path | None, overwrite: bool, **flags: object
) -> None:
    """Show each page's verdict and the evidence for it.

    FILE is a path or s3://bucket/key. It need not have been scanned. A file inside a file is
    named as `scan` shows it, such as 'mail.eml!/scans.zip!/a.pdf'. Once `ocr` has repaired a
    garbled font, its map is shown too.

    \b
    Example:
      ocrtriage explain contract.pdf --page 3
    """
    settings = load_settings(flags)
    if image and image.suffix.lower() not in _IMAGE_FORMATS:
        raise UsageError(f"--image writes .png or .jpg, and {printable(image.name)} is neither.")
    explanation = explain(file, settings)
    result = explanation.result
    pages = _chosen_pages(result, number)
    lists_lines = not as_json and bool(image or len(pages) == 1)
    drawn = next((page for page in pages if page.needs_ocr), pages[0]) if pages else None
    if as_json:
        rows = [_page_row(page, explanation) for page in pages]
        members = [verdict_fields(*member) for member in explanation.members()]
        fonts = list(map(_font_row, explanation.repaired_fonts(page.number for page in pages)))
        fields = verdict_fields(explanation.location, result)
        fields |= {"pages": rows, "members": members, "repaired_fonts": fonts}
        sys.stdout.buffer.write(json_line(fields))
    else:
        show(_lines(explanation, pages, drawn if lists_lines else None))
    if image and not drawn:
        raise OcrtriageError("The file has no page to draw.")
    if drawn and (image or (lists_lines and drawn.evidence.wrong_words)):
        drawing = draw(
            explanation, drawn, _IMAGE_FORMATS[image.suffix.lower()] if image else "JPEG", settings
        )
        if lists_lines:
            show(_wrong_lines(drawn, drawing))
        if image:
            _write_image(drawn, drawing, image, overwrite)
    remark_on_probe(result.pages_awaiting_probe, result.missing_languages)
    if result.verdict is Verdict.FAILED:
        sys.exit(1)


def _write_image(page: PageResult, drawing: DrawnPage, out: Path, overwrite: bool) -> None:
    """Write the drawing to `out`, and print the legend of its colours on stderr."""
    with replacing(out, overwrite=overwrite) as file:
        file.write(drawing.image)
    click.echo(f"\nDrew page {page.number} in {printable(str(out))}.", err=True)
    for marking in drawing.markings:
        click.echo(f"  {marking.colour_name}: {marking.meaning}", err=True)


def _chosen_pages(result: Result, number: int | None) -> Sequence[PageResult]:
    if number is None or not result.pages:
        return result.pages
    if number > result.page_count:
        raise UsageError(f"There is no page {number}: the file has {counted(result.page_count, 'page')}.")
    return [result.page(number)]


def _page_row(page: PageResult, explanation: Explanation) -> Row:
    return {
        "page": page.number,
        "needs_ocr": page.needs_ocr,
        "reason": page.reason,
        "confidence": page.confidence,
        "layer": page.layer,
        **review_fields(explanation.answers.get(page.number)),
        "detected_reason": explanation.detected_reason(page),
        "description": describe(page),
        "evidence": page.evidence,
    }


def _font_row(font: RepairedFont) -> Row:
    return {"name": font.name, "source": font.source.name.lower(), "pages": font.pages, "map": font.texts}


def _font_lines(font: RepairedFont) -> Iterator[str]:
    pages = named_pages(font.pages)
    yield f"  {printable(font.name)}, {pages}: {counted(len(font.texts), 'code')}, told by {font.source}"
    # Letters say more of a map than the signs that its first codes tend to be.
    shown = sorted(font.texts.items(), key=lambda entry: not entry[1].isalpha())[:_CODES_SHOWN]
    entries = [f"{code} -> {printable(text) if text.strip() else 'space'}" for code, text in shown]
    yield "    " + ", ".join(entries) + (", ..." if len(font.texts) > len(shown) else "")
    if unread := list(font.texts.values()).count(UNREAD):
        yield f"    {counted(unread, 'code')} could not be read"


def _wrong_lines(page: PageResult, drawing: DrawnPage) -> Iterator[str]:
    """Yield the page's lines that have wrong words, with those marked `>>so<<`."""
    failed, _ = split_lines(drawing.lines, page.evidence.wrong_words)
    if failed:
        yield from ("", f"Wrong words on page {page.number}, >>marked<< in their lines (a sample):")
    for line in failed:
        text = " ".join(f">>{word}<<" if is_wrong else word for word, is_wrong in line.words)
        yield f"  {printable(text) or '(a word that extracts as nothing)'}"


def _lines(explanation: Explanation, pages: Sequence[PageResult], listed: PageResult | None) -> Iterator[str]:
    """Yield the printed explanation: the verdict, each page's evidence, repaired fonts and members.

    `listed` is the page whose wrong words the caller prints next, so it gets no hint about `--page`.
    """
    result = explanation.result
    yield click.style(shown_path(explanation.location), bold=True)
    yield f"{styled(result.verdict)}: {_headline(result)}"
    if result.damaged:
        yield "The file is damaged: pages or content were lost in repair."
    for page in pages:
        answer = (
            click.style("needs OCR", fg="yellow") if page.needs_ocr else click.style("no OCR", fg="green")
        )
        yield ""
        yield f"Page {page.number}: {answer}, {page.reason} ({reason_in_words(page)})"
        yield from (f"  {printable(line)}" for line in describe(page))
        if page is not listed and page.evidence.wrong_words:
            yield f"  --page {page.number} lists the lines with wrong words"
        yield from ("  " + click.style(line, dim=True) for line in _who_settled(page, explanation))
    if fonts := explanation.repaired_fonts(page.number for page in pages):
        yield from ("", "Repaired fonts (--json gives the whole maps):")
        yield from (line for font in fonts for line in _font_lines(font))
    if result.members:
        yield from ("", "Members:")
    for location, member in explanation.members():
        yield f"  {shown_path(location)}"
        yield f"    {styled(member.verdict)}: {_headline(member)}"


def _who_settled(page: PageResult, explanation: Explanation) -> Iterator[str]:
    """Yield which stage of the detector decided the page, and whether a reviewer or an audit overrode it."""
    detected, answer = explanation.detected_reason(page), explanation.answers.get(page.number)
    how = f"{LAYER_NAMES[page.layer]}, with confidence {page.confidence:.2f}."
    stands = detected is page.reason
    yield f"Settled by {how}" if stands else f"The detector said {detected}, by {how}"
    if answer:
        effect = "agrees with" if stands else "overrides"
        yield f'A reviewer answered "{answer.meaning}", which {effect} the detector.'
    elif not stands:
        yield "An audit read words here that its text lacks, which overrides the detector."


def _headline(result: Result) -> str:
    """The words after a file's verdict: its error, or which pages need OCR and what it holds."""
    if result.error:
        return printable(result.error.message)
    if result.page_count and not result.members:
        return _about_pages(result)
    verdicts = Counter(member.result.verdict for member in result.members if member.result)
    held = f"it holds {counted(len(result.members), 'file')}"
    held += (
        f" ({', '.join(f'{count:,} {verdict}' for verdict, count in verdicts.items())})" if verdicts else ""
    )
    return f"{_about_pages(result)}, and {held}" if result.page_count else held


def _about_pages(result: Result) -> str:
    flagged = result.pages_needing_ocr
    if result.page_count == 1:
        return "its one page needs " + ("OCR" if flagged else "no OCR")
    if not flagged:
        return f"none of its {result.page_count:,} pages needs OCR"
    verb = "needs" if len(flagged) == 1 else "need"
    return f"{len(flagged):,} of {result.page_count:,} pages {verb} OCR: {page_ranges(flagged)}"
