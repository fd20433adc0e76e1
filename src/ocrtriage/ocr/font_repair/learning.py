"""Learn the maps of a file's fonts. How many words OCR reads depends on the fonts, not on the page count."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from pikepdf import Name, Object, Page, Pdf

from ocrtriage.language.lexicon import lexicon_of
from ocrtriage.model.ocr import UNREAD, FontMap, MapSource, RepairPlan
from ocrtriage.ocr.font_repair.alignment import count_votes, spelling
from ocrtriage.ocr.font_repair.font_objects import FontObjects, font_name, has_own_glyphs
from ocrtriage.ocr.font_repair.glyphs import FontGlyph, GarbledFont, SampleWord
from ocrtriage.ocr.font_repair.look_alikes import is_letters
from ocrtriage.ocr.font_repair.probe import samples_on
from ocrtriage.ocr.font_repair.samples import read_samples
from ocrtriage.ocr.font_repair.settling import is_exhausted, settle
from ocrtriage.ocr.font_repair.sources import sources_for
from ocrtriage.ocr.font_repair.specimen import inked_parts
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.verification.claims import verify
from ocrtriage.verification.results import TextStatus

_WORDS_A_GLYPH, _FEWEST_WORDS = 16, 3
_PAGES_A_GLYPH = 2
_WORDS_BY_ROUND = (1, 2, 3)  # for each glyph that is not settled
_CHECK_WORDS, _CHECK_SHARE = 12, 0.8
_MOST_BLANKS = 4  # kinds of space in one font
_FEW_UNREAD, _UNREAD_SHARE = 10, 0.1


def learn_fonts(
    pdf: Pdf,
    document: PdfiumDocument,
    pages: Mapping[int, Page],
    engine: LocalEngine,
    heartbeat: Callable[[], None] = lambda: None,
) -> dict[int, RepairPlan]:
    """Learn the fonts' maps by OCR of sample words, and plan each page."""
    inventory = _Inventory(pdf)
    for number, page in pages.items():
        heartbeat()
        inventory.add(number, page)
    fonts = inventory.fonts()

    def read(samples: Sequence[SampleWord]) -> None:
        languages = sum((font.languages for font in fonts), Counter[str]())
        read_samples(
            document, samples, engine, max(languages, key=languages.__getitem__, default=None), heartbeat
        )

    glyphs = [glyph for font in fonts for glyph in font.inked]
    for count in _WORDS_BY_ROUND:
        if samples := _to_read(glyphs, count):
            read(samples)
            for _ in range(2):
                count_votes(inventory.samples, glyphs)
                for font in fonts:
                    settle(font)
    checks = {font: _to_check(font) for font in fonts if _changes(font)}
    read(list(dict.fromkeys(sample for samples in checks.values() for sample in samples)))
    shown = Counter[FontGlyph]()
    for counts in inventory.pages.values():
        shown.update(counts)
    repaired = {font for font, samples in checks.items() if _confirm(font, samples, shown)}
    return {number: _plan(counts, repaired) for number, counts in inventory.pages.items()}


class _Inventory:
    """The fonts and glyphs of some pages. Only a page whose glyphs lack sample words is probed."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf, self._objects = pdf, FontObjects()
        self._fonts: dict[str, tuple[GarbledFont, Object]] = {}
        self._spellings: set[tuple[FontGlyph, ...]] = set()
        self.samples: list[SampleWord] = []
        self.pages: dict[int, Counter[FontGlyph]] = {}

    def add(self, number: int, page: Page) -> None:
        """Count the glyphs that a page shows, and collect sample words from it if some have too few."""
        counts = self.pages[number] = Counter()
        for key, (source, codes) in self._objects.shown_codes(page).items():
            if key not in self._fonts:
                source = source if source.is_indirect else self._pdf.make_indirect(source.copy())
                self._fonts[key] = (
                    GarbledFont(key, font_name(source), source.get(Name.Subtype) != Name.Type3),
                    source,
                )
            font, source = self._fonts[key]
            new = [code for code in codes if code not in font.glyphs]
            font.glyphs.update({code: FontGlyph(font, code) for code in new})
            if new and not font.has_ems:
                for code, part in inked_parts(source, new).items():
                    font.glyphs[code].inked_part, font.glyphs[code].blank = part, part is None
            counts.update({font.glyphs[code]: count for code, count in codes.items()})
        if any(
            not g.blank and len(g.words) < _FEWEST_WORDS and g.pages_probed < _PAGES_A_GLYPH for g in counts
        ):
            self._probe(number, page, list(counts))

    def _probe(self, number: int, page: Page, glyphs: Sequence[FontGlyph]) -> None:
        """Measure the page's glyphs, and add its new sample words to `samples` and to their glyphs."""

        def is_wanted(word: Sequence[FontGlyph]) -> bool:
            return any(len(glyph.words) < _WORDS_A_GLYPH for glyph in word)

        for sample in samples_on(self._pdf, page, number, glyphs, is_wanted):
            if sample.glyphs not in self._spellings:
                self._spellings.add(sample.glyphs)
                self.samples.append(sample)
                for glyph in dict.fromkeys(sample.glyphs):
                    glyph.words.append(sample)
        for glyph in glyphs:
            glyph.pages_probed += bool(glyph.words) or not glyph.shape

    def fonts(self) -> list[GarbledFont]:
        """Return the fonts, after setting their candidate maps and deciding which glyphs are blank."""
        for font, source in self._fonts.values():
            font.sources = sources_for(source, list(font.glyphs))
            _settle_blanks(font, source)
        return [font for font, _ in self._fonts.values()]


def _settle_blanks(font: GarbledFont, source: Object) -> None:
    """Set which glyphs are `blank`, and so become spaces. Spares letters that this machine cannot draw."""
    # PDFium drops a string of nothing but blanks, so no probe has met those.
    unmet = [code for code, glyph in font.glyphs.items() if not glyph.shape and not glyph.blank]
    for code, part in inked_parts(source, unmet).items() if 0 < len(unmet) <= _MOST_BLANKS else ():
        font.glyphs[code].blank = part is None
    named = next(account.texts for account in font.sources if account.kind is MapSource.GLYPH_NAMES)
    doubted = [
        glyph
        for glyph in font.glyphs.values()
        if glyph.blank and (glyph.native or "").strip() and not named.get(glyph.code, "").isspace()
    ]
    if len(doubted) > _MOST_BLANKS or not has_own_glyphs(source):
        for glyph in doubted:
            glyph.blank = False


def _to_read(glyphs: Sequence[FontGlyph], count: int) -> list[SampleWord]:
    """Choose few unread samples that show each unsettled glyph `count` more times, grouped by font."""
    wanted = Counter({glyph: count for glyph in glyphs if not glyph.settled and not is_exhausted(glyph)})
    chosen: dict[SampleWord, None] = {}

    def worth(sample: SampleWord) -> float:
        return sum(wanted[glyph] > 0 for glyph in set(sample.glyphs)) / (len(sample.glyphs) + 4)

    for glyph in sorted(wanted, key=lambda glyph: len(glyph.words)):
        unread = [sample for sample in glyph.words if sample.reading is None and sample not in chosen]
        for sample in sorted(unread, key=worth, reverse=True)[: max(wanted[glyph], 0)]:
            chosen[sample] = None
            wanted.subtract(set(sample.glyphs))
    return sorted(chosen, key=lambda sample: (sample.glyphs[0].font.key, sample.place[:3:2]))


def _changes(font: GarbledFont) -> bool:
    """Whether the learned map changes what any of the font's glyphs extracts as."""
    return any(glyph.settled and glyph.text != glyph.native for glyph in font.inked) or any(
        glyph.blank and (glyph.native or "").strip() for glyph in font.glyphs.values()
    )


def _to_check(font: GarbledFont) -> list[SampleWord]:
    """Choose unread samples to test the font's map on: those with a changed glyph, if there are any."""
    unread = dict.fromkeys(sample for glyph in font.inked for sample in glyph.words if sample.reading is None)
    settled = [sample for sample in unread if all(glyph.settled for glyph in sample.glyphs)]
    changed = [s for s in settled if any(g.font is font and g.text != g.native for g in s.glyphs)] or settled
    return changed[:: max(1, len(changed) // _CHECK_WORDS)][:_CHECK_WORDS]


def _confirm(font: GarbledFont, checks: Sequence[SampleWord], shown: Counter[FontGlyph]) -> bool:
    """Whether the `checks` confirm the font's map, and it leaves little unread. Unsettles what fails."""
    # If the whole map fails, so does every glyph. `shown` counts each glyph's uses.
    answers = _answers(checks)
    illegible = font.source is MapSource.SHAPES and 2 * len(answers) < len(checks) - 1
    # Where vowel signs are drawn out of order or in parts, a map can be right for most words and not for all.
    reorders = any(unicodedata.category(char) == "Mc" for glyph in font.inked for char in glyph.text or "")
    if reorders:
        answers += _answers(dict.fromkeys(sample for glyph in font.inked for sample in glyph.words))
    belied = answers.count(False) > max(1, 0 if reorders else (1 - _CHECK_SHARE) * len(answers))
    for glyph in font.inked if font.source is MapSource.SHAPES else ():
        own = _answers(glyph.words)
        glyph.settled &= own.count(False) <= max(1, 2 * own.count(True))
    unread = sum(shown[glyph] for glyph in font.inked if _is_doubtful(glyph))
    if illegible or belied or unread > max(_FEW_UNREAD, _UNREAD_SHARE * sum(shown[g] for g in font.inked)):
        for glyph in font.inked:
            glyph.settled = False
        return False
    return True


def _answers(samples: Iterable[SampleWord]) -> list[bool]:
    """For each sample, whether OCR's reading or frames confirm the map's spelling. Omits undecided ones."""
    answers = []
    for sample in samples:
        if sample.frames and (spelt := spelling(sample)):
            found = verify(spelt, sample.frames, lexicon_of(tuple(sorted(sample.glyphs[0].font.languages))))
            if spelt == sample.reading or (found.legible and found.is_all_right):
                answers.append(True)
            elif found.words_that_are(TextStatus.WRONG):
                answers.append(False)
    return answers


def _new_text(glyph: FontGlyph) -> str | None:
    """The text that the new map gives a glyph, or None to leave it as it is."""
    if glyph.blank:
        return " "
    if glyph.settled:
        return glyph.text
    if not glyph.shape or (glyph.native and glyph.font.source is MapSource.OWN_MAP):
        return None
    return glyph.text or UNREAD


def _plan(counts: Counter[FontGlyph], repaired: set[GarbledFont]) -> RepairPlan:
    """Build the plan of a page that shows these glyphs, with maps for the `repaired` fonts only."""
    fonts = dict.fromkeys(glyph.font for glyph in counts)
    texts: dict[GarbledFont, dict[str, str]] = {font: {} for font in fonts if font in repaired}
    for glyph in sorted(counts, key=lambda glyph: glyph.code):
        if glyph.font in texts and (text := _new_text(glyph)):
            texts[glyph.font][glyph.code.hex()] = text
    languages = sum((font.languages for font in fonts), Counter[str]())
    return RepairPlan(
        tuple(FontMap(font.key, font.name, font.source, known) for font, known in texts.items()),
        sum(count for glyph, count in counts.items() if _is_doubtful(glyph)),
        tuple(name for name, _ in languages.most_common()),
    )


def _is_doubtful(glyph: FontGlyph) -> bool:
    """Whether an unsettled glyph can spoil a word. A bullet or a rule that OCR cannot read does not."""
    in_words = any(len(set(sample.glyphs)) > 1 for sample in glyph.words)
    return bool(glyph.shape) and not glyph.settled and (in_words or is_letters(glyph.text or ""))
