"""Send pages through OCRmyPDF, and put the result into the document that they came from.

OCRmyPDF never sees the whole file. It would drop its encryption, its tags and its form fields.
"""

import logging
import math
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import ocrmypdf
from msgspec.structs import replace
from pikepdf import Array, Dictionary, Matrix, Name, Object, Page, Pdf, Rectangle, Stream

from ocrtriage.errors import OcrtriageError
from ocrtriage.ocr.copies import plugin
from ocrtriage.ocr.copies.modes import Mode
from ocrtriage.recognition import Line, Word

_LAYER_PREFIX = "/OCR-"


class PageEdit(NamedTuple):
    page: Page
    box: Rectangle
    """The part that is shown."""
    rotation: int
    lines: Sequence[Line]


def add_layers(
    pdf: Pdf,
    edits: Sequence[PageEdit],
    mode: Mode,
    scratch: Path,
    keep_open: ExitStack,
    on_page: Callable[[], None],
) -> None:
    """`keep_open` must outlast the saving of `pdf`, which reads OCRmyPDF's streams only then."""
    plugin.sheets[:] = (_sheet(edit, on_page) for edit in edits)
    output = keep_open.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
    _run(_extract(pdf, edits, mode), output, mode, scratch)
    done = keep_open.enter_context(Pdf.open(output))
    for edit, result in zip(edits, done.pages, strict=True):
        known = set() if mode is not Mode.REDO else set(_xobjects(edit.page).keys())
        for name, layer in _xobjects(result).items():
            if name.startswith(_LAYER_PREFIX) and name not in known:
                # OCRmyPDF gives its layer the page's box, though it draws it from the origin.
                layer.BBox = [0, 0, edit.box.width, edit.box.height]
        if mode is Mode.REDO:
            _take_content(pdf, edit.page, result)
        else:
            _take_as_form(pdf, edit, result, alone=mode is Mode.FORCE)


def _sheet(edit: PageEdit, on_done: Callable[[], None]) -> plugin.Sheet:
    """Words are placed on the page as it is shown, so undo its /Rotate."""
    width, height = edit.box.width, edit.box.height
    shown_width, shown_height = (height, width) if edit.rotation % 180 else (width, height)
    cos, sin = math.cos(math.radians(edit.rotation)), math.sin(math.radians(edit.rotation))

    def place(word: Word) -> Word:
        x, y = word.x - shown_width / 2, word.y - shown_height / 2
        return replace(word, x=width / 2 + x * cos + y * sin, y=height / 2 - x * sin + y * cos)

    lines = [Line(tuple(map(place, line.words)), line.angle + edit.rotation) for line in edit.lines]
    return plugin.Sheet(width, height, lines, on_done)


def _extract(pdf: Pdf, edits: Sequence[PageEdit], mode: Mode) -> BytesIO:
    """The pages without their annotations. Where only a layer is added, blank sheets stand in for them."""
    file = BytesIO()
    with Pdf.new() as extract:
        for edit in edits:
            page = extract.add_blank_page()
            page.MediaBox = edit.box.as_array()
            if mode is not Mode.SKIP:
                for key in (Name.Contents, Name.Resources, Name.Group):
                    _carry(key, pdf, edit.page.obj, extract, page.obj)
        if mode is Mode.FORCE:
            _carry(Name.OCProperties, pdf, pdf.Root, extract, extract.Root)
        extract.save(file)
    file.seek(0)
    return file


def _carry(key: Name, source: Pdf, owner: Object, target: Pdf, new_owner: Object) -> None:
    if key in owner:
        new_owner[key] = target.copy_foreign(source.make_indirect(Array([owner[key]])))[0]


def _run(extract: BytesIO, result: BinaryIO, mode: Mode, scratch: Path) -> None:
    for chatty in ("ocrmypdf", "fontTools", "fpdf", "pdfminer", "img2pdf"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)
    # Its working files hold the pages unencrypted, so they go where the caller will sweep them up.
    usual, tempfile.tempdir = tempfile.tempdir, str(scratch)
    try:
        code = ocrmypdf.ocr(
            extract,
            result,
            mode=mode.value,
            plugins=[plugin.__name__],
            output_type="pdf",
            rasterizer="pypdfium",
            optimize=0,
            jobs=1,
            use_threads=True,
            progress_bar=False,
        )
    except ocrmypdf.exceptions.ExitCodeException as error:
        raise OcrtriageError(f"OCRmyPDF failed: {str(error) or type(error).__name__}") from None
    finally:
        tempfile.tempdir = usual
    if code:
        raise OcrtriageError(f"OCRmyPDF failed: {code.name}")
    result.seek(0)


def _take_as_form(pdf: Pdf, edit: PageEdit, result: Page, *, alone: bool) -> None:
    form = pdf.copy_foreign(result.as_form_xobject())
    drawn, page = Rectangle(result.mediabox), edit.page
    if alone:
        page.Contents, page.Resources = pdf.make_stream(b""), Dictionary()
    _own_resources(page)
    name = page.add_resource(form, Name.XObject, prefix="OCR-")
    placing = (
        Matrix(1, 0, 0, 1, -drawn.llx, -drawn.lly)
        @ Matrix(edit.box.width / drawn.width, 0, 0, edit.box.height / drawn.height, 0, 0)
        @ Matrix(1, 0, 0, 1, edit.box.llx, edit.box.lly)
    )
    # In front, where no state that the page's own content leaves behind can move it.
    page.contents_add(b"q %s cm %s Do Q\n" % (placing.encode(), name.unparse()), prepend=True)


def _take_content(pdf: Pdf, page: Page, result: Page) -> None:
    """`redo` rewrites the content and the forms that it draws. Images and fonts stay the page's own."""
    _own_resources(page)
    page.Contents = pdf.copy_foreign(result.Contents)
    for name, xobject in _xobjects(result).items():
        if isinstance(xobject, Stream) and xobject.get(Name.Subtype) == Name.Form:
            page.Resources.XObject[name] = pdf.copy_foreign(xobject)


def _own_resources(page: Page) -> None:
    """Other pages may share the dictionaries that are about to change."""
    xobjects = Dictionary(dict(_xobjects(page).items()))
    page.Resources = Dictionary({**dict(page.resources.items()), "/XObject": xobjects})


def _xobjects(page: Page) -> Object:
    xobjects = page.resources.get(Name.XObject)
    return xobjects if isinstance(xobjects, Dictionary) else Dictionary()
