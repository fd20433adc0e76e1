"""Make a page's annotations draw and extract as a viewer shows them. Only the open document is altered.

PDFium leaves form fields to its form filler, which draws only whole, upright pages. So the filler
just makes their appearances here, and the fields then pass for ordinary annotations.
"""

import ctypes
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias
from uuid import uuid4

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Annotation: TypeAlias = raw.FPDF_ANNOTATION
Edges = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's own coordinates."""

_FIELD = "DrawnField"  # the subtype that a field gets
_VALUE = b"DrawnValue"  # the key under which it keeps a value that was drawn here
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_INK = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_SHAPES = (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_POLYGON)
_NORMAL = raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL
_WIDGET = raw.FPDF_ANNOT_WIDGET
_RECTANGLE = re.compile(r"(?:[-\d.]+ ){4}re")


def make_appearances(page: pdfium.PdfPage) -> None:
    """Give fields and shapes their appearances, so that drawing the page draws all that a viewer does."""
    with _shown(page) as shown:
        fields = [each for each in shown if raw.FPDFAnnot_GetSubtype(each) == _WIDGET]
        bare = [each for each in shown if not raw.FPDFAnnot_HasKey(each, b"AP")]
        shapes = [each for each in bare if raw.FPDFAnnot_GetSubtype(each) in _SHAPES]
        if fields or bare:
            _fill(page, fields)
        if shapes:
            _draw_shapes(page, shapes)


@contextmanager
def annotation_page(
    page: pdfium.PdfPage, number: int, *, markup: bool, fields: bool = True
) -> Iterator[pdfium.PdfPage | None]:
    """Yield a page whose content is just the form fields, the stamps and notes (`markup`), or both.

    None if there are none. Call `make_appearances` first.
    """

    def is_wanted(annotation: Annotation) -> bool:
        return fields if _is_field(annotation) else markup

    with _shown(page) as shown:
        wanted = any(is_wanted(each) and _has_appearance(each) for each in shown)
    if not wanted:
        yield None
        return
    # Flattening is for good, and drops what a page inherits, so it is done to a copy.
    with pdfium.PdfDocument.new() as scratch:
        copied = raw.FPDF_ImportPagesByIndex(scratch, page.pdf, ctypes.c_int(number - 1), 1, 0)
        yield _flatten(scratch, is_wanted) if copied else None


def drawn_values(page: pdfium.PdfPage) -> list[tuple[str, Edges]]:
    """The values that `make_appearances` drew, with their places. A field's font may lack some letters."""
    with _shown(page) as shown:
        return [
            (value, _edges(each)) for each in shown if _is_field(each) and (value := _string(each, _VALUE))
        ]


def filled_fields(page: pdfium.PdfPage) -> list[tuple[str, str, Edges]]:
    """The name, value and place of each field that has a value and is neither hidden nor a password."""
    with _shown(page) as shown:
        if not (fields := [each for each in shown if raw.FPDFAnnot_GetSubtype(each) == _WIDGET]):
            return []
        with _filler(page) as form:
            return [
                (_read(raw.FPDFAnnot_GetFormFieldName, form, field), value, _edges(field))
                for field in fields
                if not _is_password(form, field)
                and (value := _read(raw.FPDFAnnot_GetFormFieldValue, form, field))
            ]


def _edges(annotation: Annotation) -> Edges:
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    return rect.left, rect.bottom, rect.right, rect.top


def _fill(page: pdfium.PdfPage, fields: Sequence[Annotation]) -> None:
    """Have PDFium's form filler draw the fields, and then turn them into ordinary annotations."""
    for field in fields:
        # The filler passes over a field with no name, and gives namesakes the first one's value.
        if raw.FPDFAnnot_HasKey(field, b"V") or not raw.FPDFAnnot_HasKey(field, b"Parent"):
            _set(field, b"T", uuid4().hex)
    stored = [_appearance(field) for field in fields]
    with _filler(page) as form:
        for field, before in zip(fields, stored, strict=True):
            if _shows_its_value(form, field) and (not before or _appearance(field) != before):
                _set(field, _VALUE, _read(raw.FPDFAnnot_GetFormFieldValue, form, field))
        again = [field for field in fields if _reset_if_misdrawn(form, field)]
    if again:
        with _filler(page):
            pass
    for field in fields:
        _set(field, b"Subtype", _FIELD)


def _reset_if_misdrawn(form: raw.FPDF_FORMHANDLE, field: Annotation) -> bool:
    """Clear a field's appearance if it is empty or shows a password, and say whether it must be redrawn."""
    if _has_appearance(field):
        # Some programs write a password into its appearance as it was typed.
        writing = {raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM}
        if not _is_password(form, field) or writing.isdisjoint(_object_kinds(field)):
            return False
    elif raw.FPDFAnnot_GetFormFieldType(form, field) == raw.FPDF_FORMFIELD_SIGNATURE:  # gets no background
        _set(field, b"FT", "Tx")
        _set(field, b"T", uuid4().hex)
    raw.FPDFAnnot_SetAP(field, _NORMAL, None)
    return True


def _is_password(form: raw.FPDF_FORMHANDLE, field: Annotation) -> bool:
    is_text = raw.FPDFAnnot_GetFormFieldType(form, field) == raw.FPDF_FORMFIELD_TEXTFIELD
    return bool(is_text and raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD)


def _shows_its_value(form: raw.FPDF_FORMHANDLE, field: Annotation) -> bool:
    """Whether the field draws its value as it is. A choice shows its value's label, and a password stars."""
    is_text = raw.FPDFAnnot_GetFormFieldType(form, field) == raw.FPDF_FORMFIELD_TEXTFIELD
    return is_text and not _is_password(form, field)


@contextmanager
def _filler(page: pdfium.PdfPage) -> Iterator[raw.FPDF_FORMHANDLE]:
    """Load the page into a form filler, which makes the appearances.

    With no JavaScript platform, no script runs.
    """
    callbacks = raw.FPDF_FORMFILLINFO(version=2)
    form = raw.FPDFDOC_InitFormFillEnvironment(page.pdf, callbacks)
    try:
        raw.FORM_OnAfterLoadPage(page, form)
        yield form
    finally:
        raw.FORM_OnBeforeClosePage(page, form)
        raw.FPDFDOC_ExitFormFillEnvironment(form)


def _outline(shape: Annotation) -> str:
    """A line's or a polygon's path, as drawing operators."""
    kind = raw.FPDFAnnot_GetSubtype(shape)
    if kind == raw.FPDF_ANNOT_LINE:
        points = (raw.FS_POINTF * 2)()
        found = raw.FPDFAnnot_GetLine(shape, points[0], points[1])
    else:
        points = (raw.FS_POINTF * raw.FPDFAnnot_GetVertices(shape, None, 0))()
        found = raw.FPDFAnnot_GetVertices(shape, points, len(points))
    path = " ".join(f"{point.x:.2f} {point.y:.2f} {'l' if i else 'm'}" for i, point in enumerate(points))
    return (f"{path} h" if kind == raw.FPDF_ANNOT_POLYGON else path) if found else ""


def _draw_shapes(page: pdfium.PdfPage, shapes: Sequence[Annotation]) -> None:
    """Give lines and polygons appearances, which PDFium does not.

    It draws each as a square, whose path is swapped.
    """
    paths = [(shape, path) for shape in shapes if (path := _outline(shape))]
    for shape, _ in paths:
        _set(shape, b"Subtype", "Square")
    with _filler(page):
        pass
    for shape, path in paths:
        drawing = _RECTANGLE.sub(path, _appearance(shape))
        if not path.endswith("h"):  # an open path is never filled
            drawing = f"{drawing.partition(path)[0]}{path} S"
        raw.FPDFAnnot_SetAP(shape, _NORMAL, _wide(drawing))


def _flatten(scratch: pdfium.PdfDocument, is_wanted: Callable[[Annotation], bool]) -> pdfium.PdfPage | None:
    """Replace the first page's content with its wanted annotations. None if that fails."""
    page = scratch[0]
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        each = raw.FPDFPage_GetAnnot(page, index)
        if each and _is_shown(each) and is_wanted(each):
            raw.FPDFAnnot_SetFlags(each, 0)  # flattening has its own idea of what the flags hide
        else:
            raw.FPDFPage_RemoveAnnot(page, index)
        raw.FPDFPage_CloseAnnot(each)
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):
        item = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPage_RemoveObject(page, item):
            raw.FPDFPageObj_Destroy(item)
    raw.FPDFPage_GenerateContent(page)
    if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
        return None
    page.close()
    page = scratch[0]
    # They now stand in one form, under any transform and clip that the content left in force.
    if form := raw.FPDFPage_GetObject(page, raw.FPDFPage_CountObjects(page) - 1):
        for _ in range(raw.FPDFFormObj_CountObjects(form)):
            if raw.FPDFFormObj_RemoveObject(form, item := raw.FPDFFormObj_GetObject(form, 0)):
                raw.FPDFPage_InsertObject(page, item)
    return page


@contextmanager
def _annotations(page: pdfium.PdfPage) -> Iterator[list[Annotation]]:
    """Open all of a page's annotations for the block. Removes from the page those that cannot be opened."""
    every = [raw.FPDFPage_GetAnnot(page, index) for index in range(raw.FPDFPage_GetAnnotCount(page))]
    for index in reversed(range(len(every))):
        if not every[index]:  # a copy of the page would lose them all with it
            raw.FPDFPage_RemoveAnnot(page, index)
    try:
        yield list(filter(None, every))
    finally:
        for each in every:
            raw.FPDFPage_CloseAnnot(each)


@contextmanager
def _shown(page: pdfium.PdfPage) -> Iterator[list[Annotation]]:
    with _annotations(page) as every:
        yield list(filter(_is_shown, every))


def _is_hidden(annotation: Annotation) -> bool:
    return bool(raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN)


def _is_shown(annotation: Annotation) -> bool:
    """Whether a viewer draws the annotation: it is not hidden, a mere point, or a bare link or popup."""
    if raw.FPDFAnnot_GetSubtype(annotation) in _NO_INK and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
        return False
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    is_point = box.left == box.right and box.top == box.bottom
    return not is_point and not _is_hidden(annotation)


def _is_field(annotation: Annotation) -> bool:
    return _string(annotation, b"Subtype") == _FIELD


def _has_appearance(annotation: Annotation) -> bool:
    return bool(raw.FPDFAnnot_GetAP(annotation, _NORMAL, None, 0) > 2)


def _appearance(annotation: Annotation) -> str:
    return _read(raw.FPDFAnnot_GetAP, annotation, _NORMAL)


def _object_kinds(annotation: Annotation) -> list[int]:
    count = raw.FPDFAnnot_GetObjectCount(annotation)
    return [raw.FPDFPageObj_GetType(raw.FPDFAnnot_GetObject(annotation, index)) for index in range(count)]


def _string(annotation: Annotation, key: bytes) -> str:
    return _read(raw.FPDFAnnot_GetStringValue, annotation, key)


def _read(getter: Callable[..., int], *arguments: object) -> str:
    """Call a PDFium getter of UTF-16 text twice, for the size and then for the text, and decode that."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _set(annotation: Annotation, key: bytes, value: str) -> None:
    raw.FPDFAnnot_SetStringValue(annotation, key, _wide(value))


def _wide(text: str) -> "ctypes.Array[ctypes.c_ushort]":
    data = f"{text}\0".encode("utf-16-le")
    return (ctypes.c_ushort * (len(data) // 2)).from_buffer_copy(data)
