"""PDFium's functions that are called for each word or object of a page.

They give addresses as integers, since making a typed pointer costs more than most of them do. Checking
arguments does too, so those without a list of types take only C ints and what `ctypes.byref` gives.
"""

import ctypes
from typing import Any

from pypdfium2 import raw


def _by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """The same function, with plain integers for pointers."""
    return ctypes.PYFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def references(array: "ctypes.Array[Any]") -> tuple[Any, ...]:
    """A pointer to each item of the array, for a C function to fill."""
    size = ctypes.sizeof(array) // len(array)
    return tuple(ctypes.byref(array, size * at) for at in range(len(array)))


_P, _INT = ctypes.c_void_p, ctypes.c_int
count_rects = _by_address(raw.FPDFText_CountRects, _INT)
get_rect = _by_address(raw.FPDFText_GetRect, _INT)
char_box = _by_address(raw.FPDFText_GetCharBox, _INT)
unicode_at = _by_address(raw.FPDFText_GetUnicode, ctypes.c_uint)
owner_of = _by_address(raw.FPDFText_GetTextObject, _P)
char_matrix = _by_address(raw.FPDFText_GetMatrix, _INT)
font_size = _by_address(raw.FPDFText_GetFontSize, ctypes.c_double)
font_of = _by_address(raw.FPDFTextObj_GetFont, _P, _P)
font_name = _by_address(raw.FPDFFont_GetBaseFontName, ctypes.c_size_t, _P, _P, ctypes.c_size_t)
render_mode = _by_address(raw.FPDFTextObj_GetTextRenderMode, _INT, _P)
page_object = _by_address(raw.FPDFPage_GetObject, _P)
form_object = _by_address(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
count_form_objects = _by_address(raw.FPDFFormObj_CountObjects, _INT, _P)
type_of = _by_address(raw.FPDFPageObj_GetType, _INT, _P)
bounds = _by_address(raw.FPDFPageObj_GetBounds, _INT)
object_matrix = _by_address(raw.FPDFPageObj_GetMatrix, _INT, _P, _P)
draw_mode = _by_address(raw.FPDFPath_GetDrawMode, _INT, _P, _P, _P)
count_segments = _by_address(raw.FPDFPath_CountSegments, _INT, _P)
segment = _by_address(raw.FPDFPath_GetPathSegment, _P, _P, _INT)
segment_point = _by_address(raw.FPDFPathSegment_GetPoint, _INT, _P, _P, _P)
segment_type = _by_address(raw.FPDFPathSegment_GetType, _INT, _P)
count_marks = _by_address(raw.FPDFPageObj_CountMarks, _INT, _P)
mark = _by_address(raw.FPDFPageObj_GetMark, _P, _P, ctypes.c_ulong)
mark_value = _by_address(raw.FPDFPageObjMark_GetParamIntValue, _INT, _P, ctypes.c_char_p, _P)
