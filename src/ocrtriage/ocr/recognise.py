"""Recognise one page. It needs no catalog, but calls PDFium and the engine: use it in a worker."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL.Image import Image

from ocrtriage.language.identify import language_of
from ocrtriage.model.ocr import Grid, OcrLine, OcrResult
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import Engine, PageError
from ocrtriage.ocr.local.engine import EngineOutput, LocalEngine
from ocrtriage.ocr.native import NativeWord, native_words
from ocrtriage.ocr.native_match import Glyph, mark_native_matches, native_glyphs
from ocrtriage.ocr.quality import assess, with_chances
from ocrtriage.ocr.rendering import render
from ocrtriage.ocr.unread import InkRow, unread_letters
from ocrtriage.ocr.visibility import without_covered_words
from ocrtriage.ocr.vision import VisionEngine
from ocrtriage.ocr.weaving import merge_corrections, with_native, wrong_runs
from ocrtriage.ocr.wrong_text import compare
from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument, UnreadableError
from ocrtriage.recognition.marks import Pixels
from ocrtriage.recognition.prepared import prepare
from ocrtriage.recognition.stamps import lift_stamps
from ocrtriage.recognition.word_boxes import scaled, scaled_grid

SOUND_TEXT = (Reason.SCANNED, Reason.IMAGE_TEXT, Reason.VECTOR_TEXT)
_SUSPECT_TEXT = (Reason.GARBLED_TEXT, Reason.UNCERTAIN)
_IMAGES_KEPT, _LEGIBLE = 32, 0.8


class _ImageReading(NamedTuple):
    output: EngineOutput
    leader_dots: Sequence[Sequence[float]] = ()
    grids: Sequence[Grid] = ()


SeenImages = OrderedDict[object, _ImageReading]
"""The latest readings. Pages that differ only in their sound text are read once."""


def recognise_page(
    document: PdfiumDocument,
    number: int,
    engine: Engine | VisionEngine,
    *,
    reason: Reason | None = None,
    hint: str | None = None,
    dpi: float = 300,
    min_confidence: float = 0.6,
    find_rows: Callable[[Image], Iterable[InkRow]] = lambda image: (),
    seen: SeenImages | None = None,
    on_rendered: Callable[[Image], None] = lambda image: None,
    native: Sequence[NativeWord] | None = None,
) -> OcrResult:
    """Render, read and rate one page. A page that cannot be read gives a failed result, not an exception.

    `reason` is why the page needs OCR, and so tells whether its native text is sound. Without one, the
    whole page is read and nothing is taken from that text. `hint` is the language of the file's other
    pages. `find_rows` gives the writing in the page's picture, against which the reading is checked.
    `seen` caches readings by picture. `native` replaces the page's native words, to leave some out.
    """
    try:
        glyphs = native_glyphs(document, number)
        if native is None:
            native = native_words(document, number) if _shows_native_text(reason, glyphs) else []
        sound = bool(native) and reason in SOUND_TEXT
        colour = isinstance(engine, LocalEngine | VisionEngine)
        on_rendered(image := render(document, number, dpi, text=not sound, colour=colour))
        own_language = language_of(" ".join(item.word.text for item in native)) if sound else None
        reading, leader_dots, grids = _read_once(engine, image, own_language or hint, seen)
    except (UnreadableError, PageError) as error:
        return OcrResult.failed(number, engine.name, str(error))
    points = POINTS_PER_INCH / image.info["dpi"][0]
    read = scaled(reading.lines, points)
    grey = np.asarray(image.convert("L"))
    read = without_covered_words(document, number, read, read_without_text=sound, picture=grey)
    lines = mark_native_matches(read, glyphs)
    spots = compare(native, lines) if native and not sound else []
    wrong = wrong_runs(spots)
    # Wrong text accounts for no ink.
    places = {place for run in wrong for place in range(run.start, run.stop)}
    known = [(glyph.x, glyph.y) for glyph in glyphs if not glyph.hidden and glyph.order not in places]
    known += [(x * points, y * points) for x, y in leader_dots]
    unread = unread_letters(find_rows(image), lines, known, (image.width * points, image.height * points))
    unread = max(unread, reading.unread_letters)
    if native:
        lines = with_native(native, lines) if sound else merge_corrections(native, lines, spots)
    ocr_result = assess(number, engine.name, lines, min_confidence, unread, reading.missing_language)
    return replace(ocr_result, wrong_runs=wrong, grids=tuple(scaled_grid(grid, points) for grid in grids))


def _stamped_lines(engine: LocalEngine, stamps: Pixels, hint: str | None) -> list[OcrLine]:
    """Read the image of a page's stamps. Keeps only legible lines, since the rest may be pen strokes."""
    lines = engine.read_prepared(prepare(stamps), hint).lines
    return [line for line in lines if any(w.confidence > _LEGIBLE and len(w.text) > 2 for w in line.words)]


def _read(engine: Engine | VisionEngine, image: Image, hint: str | None) -> _ImageReading:
    """Clean the image and run the engine on it. A local engine reads coloured stamps separately."""
    grey, stamps = lift_stamps(np.asarray(image)) if image.mode == "RGB" else (np.asarray(image), None)
    prepared, revise = prepare(grey), None
    if isinstance(engine, VisionEngine):
        revise, engine = partial(engine.revise, image), engine.local
    if isinstance(engine, LocalEngine):
        output = engine.read_prepared(prepared, hint, revise)
        if stamps is not None:
            language = output.lines[0].language if output.lines else hint
            output = output._replace(lines=[*output.lines, *_stamped_lines(engine, stamps, language)])
    else:
        output = EngineOutput(with_chances(engine.read(image)))
    return _ImageReading(output, prepared.leader_dots, prepared.grids) if prepared else _ImageReading(output)


def _read_once(
    engine: Engine | VisionEngine, image: Image, hint: str | None, seen: SeenImages | None
) -> _ImageReading:
    """Like `_read`, but a local engine's readings are cached in `seen`."""
    # Each page that the cloud is asked for is on record as sent.
    if seen is None or not isinstance(engine, LocalEngine):
        return _read(engine, image, hint)
    key = hashlib.sha256(image.tobytes()).digest(), image.size, hint, engine  # a new one has new languages
    if key not in seen:
        seen[key] = _read(engine, image, hint)
    seen.move_to_end(key)
    if len(seen) > _IMAGES_KEPT:
        seen.popitem(last=False)
    return seen[key]


def _shows_native_text(reason: Reason | None, glyphs: Sequence[Glyph]) -> bool:
    """Whether a page that is flagged for this reason has native words to keep or compare with OCR's."""
    # An OCR layer that is not hidden lies under the picture, and is no text that a reader sees.
    if reason is Reason.BAD_OCR_LAYER:
        return 2 * sum(glyph.hidden for glyph in glyphs) > len(glyphs)
    return reason in (*SOUND_TEXT, *_SUSPECT_TEXT)
