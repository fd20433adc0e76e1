"""A PDF's comments: the words that a reader gets by opening a sticky note, a highlight or other markup."""

from collections.abc import Iterator
from contextlib import suppress

from pikepdf import AnnotationFlag, Array, Dictionary, Object, PdfError, Stream, String

from ocrtriage.pdf.layers import Layers
from ocrtriage.pdf.objects import StreamTooLargeError, read_stream

# The /Contents of any other kind, such as a link or a form field, is a description that no viewer opens.
_MARKUP = frozenset(
    {"/Text", "/FreeText", "/Highlight", "/Underline", "/Squiggly", "/StrikeOut", "/Caret", "/Stamp", "/Ink"}
    | {"/Line", "/Square", "/Circle", "/Polygon", "/PolyLine", "/FileAttachment", "/Sound", "/Redact"}
    | {"/Projection"}
)
_UNSHOWN = AnnotationFlag.hidden | AnnotationFlag.no_view
_MAX_REPLY_DEPTH = 100  # replies may form a circle
_MARKS = ((b"\xfe\xff", "utf-16"), (b"\xff\xfe", "utf-16"), (b"\xef\xbb\xbf", "utf-8-sig"))


def comments_on(page: Object, layers: Layers) -> tuple[str, bool]:
    """The text of a page's visible comments, and whether some of it was lost."""
    texts, is_damaged = [], False
    try:
        for annotation in _comments(page, layers):
            (plain, lost), (rich, rich_lost) = (_text(annotation.get(key)) for key in ("/Contents", "/RC"))
            texts.append(plain.strip())
            if rich:
                from ocrtriage.formats.html import html_text

                texts.append(html_text(rich))
            is_damaged |= lost or rich_lost
    except (PdfError, RuntimeError, ValueError, StreamTooLargeError):
        is_damaged = True
    # Rich text mostly repeats the plain text.
    return "\n".join({" ".join(text.split()): text for text in texts if text}.values()), is_damaged


def _comments(page: Object, layers: Layers) -> Iterator[Object]:
    annotations = page.get("/Annots")
    for each in annotations if isinstance(annotations, Array) else ():
        if isinstance(each, Dictionary) and str(each.get("/Subtype")) in _MARKUP and _is_shown(each, layers):
            yield each


def _is_shown(annotation: Object, layers: Layers) -> bool:
    """Whether a viewer shows the annotation and, for a reply, the comments that it answers."""
    for _ in range(_MAX_REPLY_DEPTH):
        if annotation.get_int("/F", 0) & _UNSHOWN or not layers.show(annotation):
            return False
        if not isinstance(answered := annotation.get("/IRT"), Dictionary):
            break
        annotation = answered
    return True


def _text(value: object) -> tuple[str, bool]:
    """Decode a text string or a text stream, and say whether some was lost."""
    if not isinstance(value, String | Stream):
        return "", False
    data, lost = read_stream(value) if isinstance(value, Stream) else (bytes(value), False)
    return _decoded(data).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n"), lost


def _decoded(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    with suppress(UnicodeDecodeError):
        return data.decode()  # as rich text is, being XML
    return data.decode("pdfdoc", "replace")
