"""Local OCR: find a page's lines, choose their language and their way up, and read them.

1. Shadows, highlighter, rules and dot leaders are removed, stamps are lifted off, and the page is levelled.
2. Lines are found from rows of ink on a plain page, and otherwise by RapidOCR's detector.
3. A few lines choose the language and the way up. Upright comes first, as does the language of the page's
   native text, file or folder.
4. Tesseract's network reads each line, and RapidOCR's reads doubtful words again. Each scores the other's
   reading, and the loser is stored as the runner-up.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from ocrtriage.language.identify import other_language, passages
from ocrtriage.language.names import AUTO, script_of_data
from ocrtriage.language.spelling import folded
from ocrtriage.model.ocr import OcrLine
from ocrtriage.ocr.local.choosing import LEGIBLE, Choice, choose
from ocrtriage.ocr.local.finding import Layout, find_layouts
from ocrtriage.ocr.local.line_reader import LineReader, ReadLine, legibility
from ocrtriage.ocr.local.missing import missing_language
from ocrtriage.ocr.local.models import Models, as_engine_errors
from ocrtriage.ocr.local.page_lines import in_rows, upright_place
from ocrtriage.ocr.quality import LETTERS_A_WORD, MANY_UNREAD
from ocrtriage.recognition.forms import find_check_boxes, find_minus_signs
from ocrtriage.recognition.lines import LineBox, joined_where_touching
from ocrtriage.recognition.marks import Box, Pixels
from ocrtriage.recognition.prepared import Prepared, prepare
from ocrtriage.verification.consensus import ChosenWord

_HOPELESS = 0.1  # specks and drawings read as such words
_POOR, _CLEARLY = 0.6, 0.2
_AMOUNT = re.compile(r"[$£€]? ?\d")
_SQUARE_SCRIPTS = ("Han", "Japanese", "Hangul", "Vertical")

Signs = Sequence[tuple[Box, str]]
"""Check boxes, and minus signs that stand alone."""
Revise = Callable[[list[ReadLine], Prepared, LineReader], list[ReadLine]]


class EngineOutput(NamedTuple):
    lines: Sequence[OcrLine]
    missing_language: str | None = None
    unread_letters: int = 0
    """About how much it saw and could not read."""


class LocalEngine:
    """Local OCR. As `tesseract`, it also asks PP-OCR if installed. As `rapidocr`, only PP-OCR reads."""

    def __init__(
        self, name: str, language: str = AUTO, models: str | None = None, *, second_opinion: bool = True
    ) -> None:
        """Raises EngineError."""
        self.name, self.models = name, Models(name, language, models)
        self._second_network = self.models.second_network if second_opinion else lambda language: None

    def read(self, image: Image) -> Sequence[OcrLine]:
        return self.read_prepared(prepare(np.asarray(image)), None).lines

    def read_prepared(
        self, page: Prepared | None, hint: str | None, revise: Revise | None = None
    ) -> EngineOutput:
        """Read a page. `hint` is a language to try first. `revise` may change words before they get boxes."""
        if page is None:
            return EngineOutput(())
        read, signs, page = self.read_lines(page, hint)
        missing = (
            missing_language(page, read, self.models.languages) if self.models.are_all_installed else None
        )
        if revise:
            with as_engine_errors():
                read = revise(read, page, self._reader(page.pixels, page.grey))
        lines, _, unread = self._output(page, read, signs)
        return EngineOutput(page.restored(lines), missing, unread)

    def _output(self, page: Prepared, read: list[ReadLine], signs: Signs) -> EngineOutput:
        """Drop hopeless words, put the rest in reading order, and estimate the unread letters."""
        kept = [
            line._replace(words=[word for word in line.words if _is_worth_keeping(word)]) for line in read
        ]
        dropped = sum(
            word.chance < _HOPELESS and len(word.token.text) > 2 for line in read for word in line.words
        )
        unread = MANY_UNREAD if any(map(_has_figures_that_it_lacks, read)) else LETTERS_A_WORD * dropped
        return EngineOutput(in_rows(kept, page, signs), None, unread)

    @as_engine_errors()
    def read_boxes(self, pixels: Pixels, boxes: Sequence[LineBox], hint: str | None) -> list[ReadLine]:
        """Read clean, upright lines whose boxes are known. `hint` is a language to try first."""
        reader, languages = self._reader(pixels, pixels), self._languages(hint)
        language = choose([boxes], languages, reader, upright=True).language
        return _revised(
            reader.carefully([reader.quickly(box, language) for box in boxes]),
            self._languages(language),
            reader,
        )

    def _reader(self, cleaned: Pixels, grey: Pixels) -> LineReader:
        return LineReader(cleaned, grey, cache(self.models.first_network), cache(self._second_network))

    def _languages(self, first: str | None) -> list[str]:
        return sorted(self.models.languages, key=lambda name: name != first)

    @as_engine_errors()
    def read_lines(self, page: Prepared, hint: str | None) -> tuple[list[ReadLine], Signs, Prepared]:
        """Find and read the lines. Also returns the signs found, and the page with check boxes erased."""
        reader, languages = self._reader(page.pixels, page.grey), self._languages(hint)
        layouts = find_layouts(page, self.models.detector)
        choice = choose([[*layout.lines, *layout.cells] for layout in layouts], languages, reader)
        layout, language = layouts[choice.layout], choice.language
        has_square_letters = script_of_data(language) in _SQUARE_SCRIPTS
        signs = [] if has_square_letters else list(find_check_boxes(page.pixels, page.marks, page.height))
        if signs:
            page = page.without(box for box, _ in signs)
            reader = self._reader(page.pixels, page.grey)
        boxes, sideways = _parted_and_joined(layout, choice, page, reader)
        lines = [reader.quickly(box, language) for box in boxes]
        lines = reader.carefully(_in_their_languages(lines, languages, reader))
        lines = _revised(lines, self._languages(language), reader)
        if not self.models.are_all_installed:
            lines = [reader.in_other_languages(line, languages) for line in lines]
        figures = [line.box for line in lines if _AMOUNT.match(line.text) and line.box.direction[0] > 0.99]
        signs += find_minus_signs(page.pixels, page.marks, page.height, boxes, figures)
        return [*lines, *reader.carefully(sideways)], signs, page


def _parted_and_joined(
    layout: Layout, choice: Choice, page: Prepared, reader: LineReader
) -> tuple[list[LineBox], list[ReadLine]]:
    """Split and join boxes into one for each line or cell. Also returns the sideways lines, already read."""

    def rows_of(line: ReadLine, across: LineBox) -> list[LineBox]:
        """The rows within a box that reads badly, if they read clearly better. Else nothing."""
        boxes = across.rows(page.pixels, page.height) if _legibility(line) < _POOR else []
        rows = [reader.quickly(box, choice.language) for box in boxes if len(boxes) > 1]
        return boxes if legibility(rows) > _legibility(line) + _CLEARLY else []

    turn, pieces, sideways = 180 * choice.upside_down, [], []
    for box in (box.turned(turn) for box in layout.lines):
        pieces += rows_of(reader.quickly(box, choice.language), box) or [box]
    for box in layout.sideways:
        line = max((reader.quickly(box.turned(way), choice.language) for way in (180, 0)), key=_legibility)
        rows = rows_of(line, box.turned((turn + 90 * choice.layout - 90 * round(box.angle / 90)) % 360))
        pieces += rows
        sideways += [] if rows else [line]
    return [cell for line in joined_where_touching(pieces) for cell in page.cells_of(line)], sideways


def _in_their_languages(
    lines: list[ReadLine], languages: Sequence[str], reader: LineReader
) -> list[ReadLine]:
    """Sort the lines, and reread the page or a passage whose text proves to be in another language."""
    # The page, and each passage, shows its language better than a sample does.
    lines = sorted(lines, key=lambda line: upright_place(line.box)[::-1])
    if not lines or len(languages) < 2:
        return lines
    for passage in (slice(None), *passages([line.text for line in lines])):
        found = other_language(" ".join(line.text for line in lines[passage]), [lines[passage][0].language])
        if found and found in languages:
            again = [reader.quickly(line.box, found) for line in lines[passage]]
            if legibility(again) > legibility(lines[passage]):
                lines[passage] = [
                    max(pair, key=_legibility) for pair in zip(again, lines[passage], strict=True)
                ]
    return lines


def _revised(lines: list[ReadLine], languages: Sequence[str], reader: LineReader) -> list[ReadLine]:
    """Reread poor lines in another script or upside down, if the long ones among them read well that way."""
    poor = {index for index, line in enumerate(lines) if _legibility(line) < _POOR}
    long = [lines[index].box for index in sorted(poor) if lines[index].is_long]
    if not long or legibility(lines) < LEGIBLE / 2:
        return lines
    other = choose([long], languages, reader, aside=True)
    if other.score < LEGIBLE or (other.language, other.upside_down) == (languages[0], False):
        return lines

    def better(line: ReadLine) -> ReadLine:
        rival = reader.quickly(line.box.turned(180 * other.upside_down), other.language)
        return reader.carefully([rival])[0] if _legibility(rival) > max(_legibility(line), LEGIBLE) else line

    return [better(line) if index in poor else line for index, line in enumerate(lines)]


def _is_worth_keeping(word: ChosenWord) -> bool:
    """Whether a word has some chance of being right, or is a lone dash, which may be a minus sign."""
    return word.chance >= _HOPELESS or folded(word.token.text) == "-"


def _has_figures_that_it_lacks(line: ReadLine) -> bool:
    """Whether an Arabic line seems to hold digits that its network cannot read."""
    # Tesseract's Arabic data has hardly any Arabic-Indic digits. They come out as doubtful Latin letters.
    lacks_them = script_of_data(line.language) == "Arabic" and not any(map(line.frames.alphabet.has, "٥۵"))
    return lacks_them and any(
        w.chance < _POOR and len(w.token.text) > 2 and w.token.text.isascii() for w in line.words
    )


def _legibility(line: ReadLine) -> float:
    return legibility([line])
