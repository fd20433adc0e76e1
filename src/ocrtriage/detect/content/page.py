"""Scan one page: its content, then its annotations.

The scan enters forms, patterns and masks, and predicts the text that PDFium will give. Where it cannot, as
with /ActualText or right-to-left text, PDFium is asked later.
"""

from pikepdf import Array, Dictionary, Name, Object, Stream

from ocrtriage.detect.content.resources import FormXObject, ResourceCache
from ocrtriage.detect.content.scanner import Scanner
from ocrtriage.detect.content.transcript import Transcript
from ocrtriage.pdf.geometry import Transform, apply
from ocrtriage.pdf.objects import MAX_STREAM_BYTES, StreamTooLargeError, numbers, read_stream
from ocrtriage.pdf.overlays import is_hidden
from ocrtriage.pdf.page_tree import PageObject


def scan_page(page: PageObject, resource_cache: ResourceCache, *, transcribe: bool = False) -> Scanner:
    """Scan a page and its annotations. Returns the finished scanner, which holds the findings."""
    resources = resource_cache.start_page(page.resources)
    transcript = Transcript(resource_cache.glyph_table) if transcribe else None
    scanner = Scanner(page.to_reader, page.width, page.height, transcript)
    try:
        content, scanner.damaged = _content(page.source, resource_cache.repaired)
        scanner.run(content, resources)
        annotations = page.source.get("/Annots")
        for annotation in annotations if isinstance(annotations, Array) else ():
            if annotation is None:
                scanner.damaged |= resource_cache.repaired
            elif isinstance(annotation, Dictionary) and "/AP" in annotation:
                form = resource_cache.form(_appearance(annotation))
                placement = _placement(form, annotation) if form else None
                if form and placement:
                    scanner.run_form(form, placement)
    except StreamTooLargeError:
        scanner.overrun = True
    scanner.finish()
    return scanner


def _content(page: Object, repaired: bool) -> tuple[bytes, bool]:
    """Return the page's decoded content streams, joined, and whether any is damaged or lost."""
    contents = page.get("/Contents")
    if contents is None:
        return b"", repaired and _has_drawable_resources(page)
    if not isinstance(contents, Array):
        return read_stream(contents)
    parts, damaged, size = [], False, 0
    for stream in contents:
        data, lost = read_stream(stream)
        parts.append(data)
        damaged |= lost
        size += len(data)
        if size > MAX_STREAM_BYTES:
            raise StreamTooLargeError
    return b"\n".join(parts), damaged


def _has_drawable_resources(page: Object) -> bool:
    """Whether the page's resources list fonts or XObjects.

    qpdf shows a key whose object was lost as absent, so only this tells such a page from a blank.
    """
    resources = page.get("/Resources")
    return isinstance(resources, Dictionary) and ("/Font" in resources or "/XObject" in resources)


def _appearance(annotation: Object) -> Object | None:
    """Return the annotation's normal appearance for its state. None if it is hidden or has none."""
    appearances = annotation.get("/AP")
    if not isinstance(appearances, Dictionary) or is_hidden(annotation):
        return None
    normal, state = appearances.get("/N"), annotation.get("/AS")
    if not isinstance(normal, Dictionary):
        return normal if isinstance(normal, Stream) else None
    if not isinstance(state, Name):  # PDFium then goes by the field's value, and last by /Off
        parent = annotation.get("/Parent")
        value = annotation.get("/V", parent.get("/V") if isinstance(parent, Dictionary) else None)
        state = value if isinstance(value, Name) and value in normal else Name.Off
    return normal.get(state)


def _placement(form: FormXObject, annotation: Object) -> Transform | None:
    """The transform that fits an appearance into its annotation's rectangle."""
    rect = numbers(annotation.get("/Rect"), 4)
    if rect is None or form.box is None:
        return None
    xs, ys = zip(*(apply(form.matrix, x, y) for x in form.box[0::2] for y in form.box[1::2]), strict=True)
    if max(xs) == min(xs) or max(ys) == min(ys):
        return None
    across, up = abs(rect[2] - rect[0]) / (max(xs) - min(xs)), abs(rect[3] - rect[1]) / (max(ys) - min(ys))
    return across, 0, 0, up, min(rect[0::2]) - across * min(xs), min(rect[1::2]) - up * min(ys)
