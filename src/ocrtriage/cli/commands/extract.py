import hashlib
import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
from msgspec.structs import replace

from ocrtriage import system
from ocrtriage.api.documents import Document
from ocrtriage.api.extraction import NEEDS_OCR, extract
from ocrtriage.cli import options
from ocrtriage.cli.extract_formats import FORMATS, name_of, without_positions
from ocrtriage.cli.terminal import say
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.model.locations import MountPoint, Notice, NoticeKind, path_text
from ocrtriage.model.page_ranges import PageRanges
from ocrtriage.ocr.engines import UploadsStoppedError
from ocrtriage.ocr.remote import vlm_config
from ocrtriage.settings import Settings, load_settings
from ocrtriage.system import attribute, set_attribute
from ocrtriage.wording import NOTICE_NOUNS, counted, printable

_ORIGIN = "user.ocrtriage.origin"
_HARMLESS = (NoticeKind.CATALOG, NoticeKind.MAC_METADATA, NoticeKind.FOLDER_LINK)
_Nouns = tuple[str, str | None]


class _Input(NamedTuple):
    path: str
    name: Path
    """The path of its output below the output folder, without the format's extension."""
    problem: str | None = None


@click.command("extract")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS)),
    default="text",
    show_default=True,
    help="What to give.",
)
@click.option("--pages", metavar="RANGES", help="Only these pages of each file, such as 1,3,5-10.")
@click.option(
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Write a file here for each FILE, instead of printing.",
)
@options.overwrite
@click.option("--ocr/--no-ocr", default=True, help="--no-ocr gives native text only.")
@options.language
@options.vlm
@options.vlm_model
@options.password_file
@options.jobs
@click.option("--catalog", metavar="DIR", help="Take results from this catalog, and keep them in it.")
def command(
    files: tuple[str, ...],
    format_name: str,
    pages: str | None,
    output: Path | None,
    overwrite: bool,
    ocr: bool,
    catalog: str | None,
    vlm: str | None,
    vlm_model: str | None,
    **flags: object,
) -> None:
    """Print files' text, with OCR only where it is needed.

    FILE is a PDF, an image, mail, an archive, a document or a folder of them; - is standard input.
    What could not be read is named on standard error.

    \b
    Examples:
      ocrtriage extract fax.tif
      ocrtriage extract contract.pdf --pages 1-3 --format markdown > contract.md
      ocrtriage extract invoices --format alto --output positions
    """
    if catalog is None and (process := click.get_current_context().obj):
        process.stay_light()
    settings, wanted = load_settings(flags), _ranges(pages)
    if vlm_config(vlm, vlm_model, settings) and not ocr:
        raise UsageError(NEEDS_OCR)
    if output == Path("-"):
        output = None
    inputs, left_out = _inputs(
        files, output, settings if catalog is None else replace(settings, catalog=catalog)
    )
    is_batch = len(files) > 1 or (files[0] != "-" and Path(files[0]).is_dir())
    if is_batch and FORMATS[format_name].is_xml and output is None:
        raise UsageError(f"The {format_name} format holds one file. Give --output DIR.")
    sources = {Path(item.path).resolve() for item in inputs if item.path != "-"}
    failed = written = 0
    for item in inputs:
        prefix = f"{path_text(os.fsencode(item.path))}: " * is_batch
        try:
            if item.problem:
                raise OcrtriageError(item.problem)
            source = sys.stdin.buffer if item.path == "-" else item.path
            document = extract(
                source,
                pages=wanted,
                ocr=ocr,
                catalog=catalog,
                vlm=vlm,
                vlm_model=vlm_model,
                settings=settings,
            )
            unplaced = without_positions(document) if FORMATS[format_name].is_xml else ()
            for warning in (*document.warnings, *unplaced):
                say(printable(prefix + warning))
            failed += not document.verdict.judged
            if output is None:
                _print(document, format_name, is_batch)
            elif document.verdict.judged:
                if wanted and not _has_pages(document):
                    raise OcrtriageError("it has none of those pages, so nothing was written")
                _write(document, format_name, output, item.name, sources, overwrite)
                written += 1
        except (BrokenPipeError, UploadsStoppedError):
            raise
        except (OSError, OcrtriageError) as error:
            if not is_batch:
                raise
            say(printable(f"{prefix}{getattr(error, 'strerror', None) or error}"))
            failed += 1
    if left_out:
        say(f"Not read: {', '.join(counted(count, *nouns) for nouns, count in left_out.items())}.")
    if output is not None:
        say(
            printable(
                f"Wrote {counted(written, 'file')} to {output}." + f" {failed:,} failed." * bool(failed)
            )
        )
    if failed:
        sys.exit(1)


def _has_pages(document: Document) -> bool:
    return bool(document.pages) or any(map(_has_pages, document.members))


def _ranges(text: str | None) -> PageRanges | None:
    try:
        return None if text is None else PageRanges(text, "--pages")
    except ValueError as error:
        raise UsageError(f"{error}.") from None


def _inputs(
    files: tuple[str, ...], output: Path | None, settings: Settings
) -> tuple[list[_Input], Counter[_Nouns]]:
    """List the files to read, with folders expanded, and count the entries that are left out.

    Raises UsageError if one is missing, or two would be written under one name.
    """
    inputs = []
    left_out = Counter[_Nouns]()
    for file in files:
        if file == "-":
            inputs.append(_Input(file, Path("stdin")))
        elif Path(file).is_dir():
            inputs += _in_folder(Path(file), output, settings, left_out)
        elif Path(file).exists():
            inputs.append(_Input(file, Path(Path(file).name)))
        else:
            raise UsageError(f"{file} is not a file or a folder.")
    taken: dict[Path, str] = {}
    for item in inputs if output else ():
        if (other := taken.setdefault(item.name, item.path)) != item.path:
            raise UsageError(f"{other} and {item.path} have one name. Name a folder that holds both.")
    return list(dict.fromkeys(inputs)) if output else inputs, left_out


def _in_folder(
    folder: Path, output: Path | None, settings: Settings, left_out: Counter[_Nouns]
) -> list[_Input]:
    """List a folder's files as a scan does, by name. Each other entry is counted in `left_out`.

    A special file, a broken link, or a folder that cannot be listed, is given with its `problem`.
    """
    from ocrtriage.archive.exclusion import Exclusions
    from ocrtriage.catalog.database import Catalog
    from ocrtriage.sources.folders import OwnFiles, absolute, list_path

    real, outputs = folder.resolve(), output and output.resolve()
    if outputs == real:
        raise UsageError(f"--output must be another folder than {folder}.")
    if outputs in real.parents:  # or every file would count as an output
        outputs = None
    root, is_excluded = absolute(bytes(folder)), Exclusions(settings).is_excluded
    catalog, inputs = Path(settings.catalog).expanduser(), []
    own = OwnFiles(bytes(catalog), partial(Catalog.is_own_file, catalog))
    for found in list_path(root, own, is_excluded):
        if isinstance(found, MountPoint):
            continue
        name = Path(os.fsdecode(os.path.relpath(found.uri, root)))
        if is_excluded(found.uri):
            left_out[NOTICE_NOUNS[NoticeKind.EXCLUDED]] += 1
        elif outputs and (folder / name).parent.resolve().is_relative_to(outputs):
            left_out["file in the output folder", "files in the output folder"] += 1
        elif not isinstance(found, Notice):
            inputs.append(_Input(str(folder / name), name))
        elif found.kind in _HARMLESS:
            left_out[NOTICE_NOUNS[found.kind]] += 1
        else:
            inputs.append(_Input(str(folder / name), name, found.message or "it is not a regular file"))
    return sorted(inputs, key=lambda item: (item.name.parent.parts, item.name.name))


def _print(document: Document, format_name: str, is_batch: bool) -> None:
    """Write a document to stdout. In a batch, text and Markdown get the file's name as a title."""
    text = _ended(FORMATS[format_name].render(document))
    if is_batch and format_name in ("text", "markdown"):
        from ocrtriage.text.markdown.tidy import paragraph

        name = name_of(document) or "-"
        title = f"# {paragraph(name)}\n" if format_name == "markdown" else f"==> {printable(name)} <=="
        text = f"{title}\n{text}\n"
    if sys.stdout.isatty() and format_name != "json":
        text = "\n".join(map(printable, text.expandtabs().split("\n")))
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _write(
    document: Document, format_name: str, output: Path, name: Path, sources: set[Path], overwrite: bool
) -> None:
    """Write a document to `name` below `output`, with the format's extension, and tag it with its origin.

    Raises rather than follow a link or write over one of `sources`, the files that the command reads. Without
    `overwrite`, it also raises rather than replace another file's output.
    """
    from ocrtriage.archive.exports.output import replacing

    render, ending, _ = FORMATS[format_name]
    target = output.resolve() / name.with_name(name.name + ending)
    if target.resolve() != target or system.is_symlink(target):
        raise OcrtriageError(f"{target} leads elsewhere through a link, so it was not written")
    if target in sources:
        raise OcrtriageError(f"{target} is one of the files to read, so it was not written")
    content = _ended(render(document)).encode()
    for folder in reversed(target.parents):
        if not folder.is_dir():
            folder.mkdir(0o700, exist_ok=True)
    origin = _origin_of(document)
    if not overwrite and _is_of_another_file(target, origin, content):
        raise UsageError(
            f"{target} holds the text of another file of that name, so ocrtriage does not overwrite it."
            " Name another folder, or give --overwrite."
        )
    with replacing(target, overwrite=overwrite) as file:
        file.write(content)
        set_attribute(file.fileno(), _ORIGIN, b" ".join(origin))


def _origin_of(document: Document) -> list[bytes]:
    """Hashes of a document's content and path. One still matches after the file is moved or edited."""
    paths = [os.fsencode(Path(document.name).resolve())] if document.name else []
    return [str(document.sha256).encode(), *(hashlib.sha256(path).hexdigest().encode() for path in paths)]


def _is_of_another_file(target: Path, origin: list[bytes], content: bytes) -> bool:
    """Whether `target` is an output of another source file, and writing `content` would lose it.

    One that does not say where it came from may be any file's.
    """
    from ocrtriage.archive.exports.ownership import is_replaceable

    if not system.is_file(target) or not set(origin).isdisjoint((attribute(target, _ORIGIN) or b"").split()):
        return False
    return is_replaceable(target) and target.read_bytes() not in (b"", content)


def _ended(text: str) -> str:
    return text and text.rstrip("\n") + "\n"
