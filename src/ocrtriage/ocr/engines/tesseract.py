"""Tesseract, with each page in its own language, and a second try on the lines that need one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from ocrtriage.language.binding import Layout, TessApi, TessdataError
from ocrtriage.language.identify import language_of
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, SCRIPT_DATA, SCRIPTS, languages_in
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.language.wordlist import word_list
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.ocr.engines.rapidocr import LineModel, find_model
from ocrtriage.ocr.local.choosing import Choice, choose, samples
from ocrtriage.ocr.local.engine import EngineOutput, LocalEngine
from ocrtriage.ocr.local.mending import Draft, Slot, flipped
from ocrtriage.ocr.local.sideways import take_sideways
from ocrtriage.ocr.pixels.letters import Box, Pixels
from ocrtriage.ocr.pixels.prepared import Prepared
from ocrtriage.ocr.quality import share_right
from ocrtriage.ocr.word_boxes import joined, scaled

_WORD_LEVEL = "5"
_DPI_A_LETTER_PIXEL = 11  # what the letters' size would mean if they were of 11 points
_LOADED = 16  # languages kept in memory
_BORDER, _LOW_STRIP = 8, 21
_ENOUGH_HEIGHT = 21  # pixels a letter. It shrinks each line to less.
# Its time goes with the length of the lines, and it reads clear prose in these scripts as well when narrowed.
# It would pass over lone figures.
_NARROWED, _NARROW_SCRIPTS = 0.75, (LATIN, "Cyrillic")
_GOOD_ENOUGH = 0.97
_PROVEN, _PROOF_LINES = 0.85, 5
_SURE_SCRIPT, _SCRIPT_ROWS = 1.0, 8
_SIMPLIFIED, _TRADITIONAL = "chi_sim", "chi_tra"
_SCRIPT_NAMES = {"Korean": "Hangul", "Hiragana": "Japanese", "Katakana": "Japanese"}
# It parts these into syllables, and only its plain text tells where the spaces are.
_SYLLABLES = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af]")
_GREEK = re.compile("[\u0386-\u03ce]")
_SIGNS_AS_GREEK = str.maketrans("\u00b5\u2206\u2126", "μΔΩ")
_DIRECTION_MARKS = dict.fromkeys((0x200E, 0x200F))


class Tesseract(LocalEngine):
    name = "tesseract"

    def __init__(
        self, language: str = AUTO, models: str | None = None, *, second_engine: bool = True
    ) -> None:
        self._auto = language == AUTO
        installed = installed_languages()
        word_list.cache_clear()
        self._languages = [language]
        if self._auto:
            self._languages = [name for name in SCRIPTS if name in installed] or [ENGLISH]
        self.reads_columns = "_vert" in language
        self._model = find_model(models) if second_engine else None
        _start(self._languages[0])

    def _read(self, page: Prepared, hint: str | None) -> EngineOutput:
        if self.reads_columns:
            return EngineOutput(
                page.restored(_recognise(page.pixels, self._languages[0], "AUTO", page.height))
            )
        choice = self._choose(page, page.rows, hint)
        page = page.turned(2) if choice.upside_down else page
        page, sideways = take_sideways(page, lambda strip: read_line(strip, choice.language))
        # When it looks for columns, it also takes Korean and columns of figures for writing that runs down.
        layout: Layout = "AUTO" if page.has_columns else "SINGLE_COLUMN"
        draft = Draft(page, _read_page(page, choice, layout), choice.language)
        missing = self._mend(draft, choice)
        return EngineOutput(page.restored(draft.lines) + sideways, missing, draft.dropped_words)

    def _choose(self, page: Prepared, rows: Sequence[Box], first: str | None, aside: bool = False) -> Choice:
        return choose(
            page, rows, sorted(self._languages, key=lambda name: name != first), read_line, aside=aside
        )

    def _mend(self, draft: Draft, choice: Choice) -> str | None:
        """The cheapest steps come first. Gives the language that is missing, if a script shows one."""
        language = choice.language

        def retry(slots: Sequence[Slot], name: str, bonus: float = 0, whole: bool = True) -> None:
            draft.retry(slots, lambda _, strip: read_line(strip, name), bonus, whole=whole)

        retry(
            [
                slot
                for slot in draft.slots
                if slot.faulty or not slot.line.words or draft.is_small_print(slot)
            ],
            language,
            whole=False,
        )
        if choice.legible and (illegible := draft.illegible()):
            other = self._choose(draft.page, [slot.box for slot in illegible], language, aside=True)
            if other.legible and other.upside_down:
                draft.retry(
                    illegible, lambda _, strip: flipped(read_line(strip[::-1, ::-1], other.language), strip)
                )
            elif other.language != language and _reads_well(draft, illegible, other.language):
                retry(draft.doubtful(), other.language)
                if SCRIPTS.get(other.language) != SCRIPTS.get(language):
                    retry(draft.doubtful(), f"{language}+{other.language}")
        if self._auto:
            for name, slots in draft.foreign(language, self._languages).items():
                retry(slots, name, 0.02)
            if (main := draft.main_language()) != language and SCRIPTS.get(main) == SCRIPTS[language]:
                retry([slot for slot in draft.slots if slot.line.language == language], main, 0.02)
            if SCRIPTS[language] != LATIN and ENGLISH in self._languages:
                if _wanting(draft):
                    retry(draft.doubtful(), f"{language}+{ENGLISH}", -0.03)
                draft.retry_words(lambda strip: read_line(strip, ENGLISH), _is_surer)
        if missing := self._missing_script(draft, choice.legible):
            return missing
        if self._model:
            self._second_try(self._model, draft, language)
            if language == _SIMPLIFIED and _TRADITIONAL not in self._languages and self._auto:
                # The one data turns the other's characters into its own, and is sure of them.
                text = " ".join(
                    LineModel.load(self._model).read_line(s, None).text
                    for s in samples(draft.page, draft.page.rows)
                )
                return _TRADITIONAL if language_of(text) == _TRADITIONAL else None
        return None

    def _second_try(self, path: Path, draft: Draft, language: str) -> None:
        first_try = {word for slot in draft.slots for word in slot.line.words}

        def may_lack_accents(word: Word) -> bool:
            return word in first_try and sum(map(str.isalpha, word.text)) > 1

        if _wanting(draft):
            model = LineModel.load(path)
            slots = [slot for slot in draft.doubtful() if model.spells(slot.line.language or language)]
            draft.retry(slots, lambda slot, strip: model.read_line(strip, slot.line.language), whole=False)
        if SCRIPTS.get(language) == LATIN and language != "vie":
            draft.retry_words(
                lambda strip: LineModel.load(path).read_line(strip, language),
                _has_its_accents,
                may_lack_accents,
            )

    def _missing_script(self, draft: Draft, legible: bool) -> str | None:
        """The commonest language of the script that no data reads, if Tesseract can name the script."""
        slots = draft.illegible()[:_SCRIPT_ROWS]
        if len(slots) < min(2, len(draft.slots)) or not slots or not self._auto:
            return None
        if not self._script_finder:
            return SCRIPT_DATA if 2 * len(draft.illegible()) > len(draft.slots) else None
        strips = [draft.page.strip(slot.box)[1] for slot in slots]
        width = max(strip.shape[1] for strip in strips)
        rows = [np.pad(s, ((_BORDER, _BORDER), (0, width - s.shape[1])), constant_values=255) for s in strips]
        found = _shown(self._script_finder, np.vstack(rows), draft.page.height).orientation()
        # Damaged lines of a legible page look like some script too.
        if not found or found.script_confidence < _SURE_SCRIPT * (
            1 if len(slots) > 4 and not legible else 2.5
        ):
            return None
        languages = languages_in(_SCRIPT_NAMES.get(found.script, found.script))
        return languages[0] if languages and set(languages).isdisjoint(self._languages) else None

    @cached_property
    def _script_finder(self) -> TessApi | None:
        return TessApi([SCRIPT_DATA], "OSD_ONLY") if SCRIPT_DATA in installed_languages() else None


def _read_page(page: Prepared, choice: Choice, layout: Layout) -> list[Line]:
    down = min(1, _ENOUGH_HEIGHT / page.height)
    narrow = choice.clear and page.is_prose and SCRIPTS.get(choice.language) in _NARROW_SCRIPTS
    across = down * (_NARROWED if narrow else 1)
    pixels = cv2.resize(page.pixels, None, fx=across, fy=down)

    def widened(word: Word) -> Word:
        return replace(
            word, x=word.x / across, y=word.y / down, width=word.width / across, height=word.height / down
        )

    lines = _recognise(pixels, choice.language, layout, page.height * down)
    return [
        replace(line, words=tuple(map(widened, line.words)), angle=line.angle * across / down)
        for line in lines
    ]


def read_line(strip: Pixels, language: str) -> Line:
    if strip.shape[0] < _LOW_STRIP:  # small print
        larger = cv2.resize(strip, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        return scaled([read_line(larger, language)], 0.5)[0]
    padded = np.pad(strip, _BORDER, constant_values=255)
    lines = _recognise(padded, language, "SINGLE_LINE", strip.shape[0] / 2)
    # It passes over lone figures, and some lines of Arabic.
    lines = lines or _recognise(padded, language, "RAW_LINE", strip.shape[0] / 2)
    words = (word for line in lines for word in line.words)
    moved = (replace(word, x=word.x - _BORDER, y=word.y - _BORDER) for word in words)
    return Line(tuple(moved), 0, language)


def _reads_well(draft: Draft, slots: Sequence[Slot], language: str) -> bool:
    """Some line, at least. Formulas read a little better in almost any other script."""
    strips = (draft.page.strip(slot.box)[1] for slot in slots[:_PROOF_LINES])
    return any(share_right([read_line(strip, language)]) >= _PROVEN for strip in strips)


def _is_surer(new: Word, old: Word) -> bool:
    return new.confidence >= old.confidence + 0.1


def _has_its_accents(new: Word, old: Word) -> bool:
    accented = sum(char.isalpha() and not char.isascii() for char in new.text)
    return accented > 0 and new.text != old.text and new.confidence > old.confidence - 0.05


def _wanting(draft: Draft) -> bool:
    unread = sum(slot.box.width for slot in draft.slots if not slot.line.words) / draft.page.height
    return share_right((slot.line for slot in draft.slots), round(unread)) < _GOOD_ENOUGH


def _recognise(pixels: Pixels, language: str, layout: Layout, letter_height: float) -> list[Line]:
    found = _shown(_start(language), pixels, letter_height).table(layout)
    if found is None:
        raise PageError("Tesseract could not read the page")
    return [_line(words, language) for words in _lines_in_table(*found)]


@lru_cache(_LOADED)
def _start(language: str) -> TessApi:
    try:
        return TessApi(
            language.split("+"),
            "AUTO",
            tessedit_do_invert="0",
            textord_tabfind_find_tables="0",
            textord_fast_pitch_test="1",
            preserve_interword_spaces="1",
            textord_tabfind_vertical_text=str(int("_vert" in language)),
        )
    except TessdataError as error:
        raise EngineError(str(error)) from None


def _shown(api: TessApi, pixels: Pixels, letter_height: float) -> TessApi:
    api.show(pixels.tobytes(), pixels.shape[1], pixels.shape[0], _DPI_A_LETTER_PIXEL * letter_height)
    return api


def _lines_in_table(table: str, text: str) -> Iterator[list[Word]]:
    lines: defaultdict[tuple[str, ...], list[Word]] = defaultdict(list)
    place = 0
    for row in table.split("\n"):
        cells = row.split("\t")
        if cells[0] == _WORD_LEVEL and (spelling := cells[11].strip()).strip("\u200e\u200f"):
            left, top, width, height, confidence = map(float, cells[6:11])
            word = Word(spelling, confidence / 100, left + width / 2, top + height / 2, width, height)
            line = lines[tuple(cells[2:5])]
            if line and text.startswith(spelling, place) and _SYLLABLES.search(line[-1].text + spelling):
                word = joined(line.pop(), word)
            line.append(word)
            place = max(place, text.find(spelling, place) + len(spelling))
    return iter(lines.values())


def _as_typed(text: str) -> str:
    """Some data gives look-alikes, which a viewer's search does not find, and marks of direction."""
    text = text.replace("\u0e4d\u0e32", "\u0e33").translate(_DIRECTION_MARKS)
    return text.translate(_SIGNS_AS_GREEK) if _GREEK.search(text) else text


def _line(words: list[Word], language: str) -> Line:
    words = [replace(word, text=_as_typed(word.text)) for word in words]
    if "tha" in language.split("+"):
        # The Thai data gives 0.7 to any marks at all.
        words = [
            replace(word, confidence=max(0, min(word.confidence, 2 * word.confidence - 0.93)))
            for word in words
        ]
    across, down = words[-1].x - words[0].x, words[-1].y - words[0].y
    if "_vert" in language and abs(down) > abs(across):
        return Line(
            tuple(Word(w.text, w.confidence, w.x, w.y, w.height, w.width) for w in words), 270, language
        )
    # The centres of a short line's words say more about its letters than about its slope.
    long = abs(across) > 20 * max(word.height for word in words)
    return Line(tuple(words), -math.degrees(math.atan(down / across)) if long else 0.0, language)
