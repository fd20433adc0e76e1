"""The changes that make an open PDF searchable: its fonts' maps, its wrong text, and the new layers."""

import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from pikepdf import Dictionary, Name, Page, Pdf, Rectangle

from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.ocr.font_repair.font_objects import apply_maps, pages_with_fonts
from ocrtriage.ocr.native import native_words
from ocrtriage.ocr.native_match import mark_native_matches, native_glyphs
from ocrtriage.ocr.searchable_pdf.layer import layer
from ocrtriage.ocr.searchable_pdf.old_layer import set_apart
from ocrtriage.ocr.searchable_pdf.pdfa import claims_of
from ocrtriage.ocr.searchable_pdf.text_removal import BlankedFonts, LayerLines, new_words, remove_wrong_text
from ocrtriage.ocr.visibility import Visibility, visibility
from ocrtriage.ocr.weaving import lines_of
from ocrtriage.pdf.copy_marks import mark_copy, mark_layer
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.excerpt import as_file, excerpt
from ocrtriage.pdf.glyphless import GlyphlessFont
from ocrtriage.pdf.shown_text import with_resource
from ocrtriage.pdf.text_flow import has_false_breaks, set_across

_PAGES_AN_EXCERPT = 200
_NOTHING_CONCEALED = Visibility([], [])


@dataclass
class Editor:
    original: PdfiumDocument
    sha256: str
    readings: Sequence[tuple[Reason, OcrResult]]
    heartbeat: Callable[[], None]
    only_added_to: Collection[int] = ()
    """Pages that keep their wrong text. If there are any, no font gets a new map, since pages share them."""

    def edit(self, pdf: Pdf) -> dict[int, LayerLines]:
        """Repair fonts, remove wrong text and add the invisible layers. Returns each changed page's layer."""
        pages = dict(enumerate(pdf.pages, 1))  # indexing them costs time in proportion to their number
        concealing = {} if self.only_added_to else dict(self._repair_fonts(pdf, pages))
        blanked, layers = BlankedFonts(pdf), {}
        for reason, read in self.readings:
            self.heartbeat()
            words = concealing.pop(read.page, _NOTHING_CONCEALED)
            page, verified = pages[read.page], read.outcome is OcrStatus.VERIFIED
            # Tags may point into an old layer, which is then all that a screen reader has.
            is_tagged = (
                reason is Reason.BAD_OCR_LAYER and Name.StructParents in page.obj and not words.concealed
            )
            only_adds = is_tagged or bool(
                self.only_added_to and (read.font_maps or read.page in self.only_added_to)
            )
            if only_adds:
                layers[read.page] = LayerLines(self._lacking(read))
            else:
                layers[read.page] = remove_wrong_text(pdf, page, self.original, reason, read, words, blanked)
            if reason is Reason.BAD_OCR_LAYER and (only_adds or not verified):
                old = lines_of(native_words(self.original, read.page, unseen=True))
                layers[read.page] = layers[read.page]._replace(lines=set_apart(layers[read.page].lines, old))
            if layers[read.page].lines or not verified:
                mark_layer(page.obj, verified=verified)
        for number, words in concealing.items():  # these only share a font with a repaired page
            own = OcrResult(
                page=number, engine="", outcome=OcrStatus.EMPTY, lines=tuple(lines_of(words.seen))
            )
            layers[number] = remove_wrong_text(
                pdf, pages[number], self.original, Reason.TEXT, own, words, blanked
            )
        self._add_layers(pdf, pages, layers)
        read_pages = (read.page for _, read in self.readings)
        set_across(pdf, [pages[number] for number in read_pages if has_false_breaks(self.original, number)])
        blanked.finish()
        if claims_of(pdf).pdfa_part != "4":  # which forbids a document information dictionary
            mark_copy(pdf, self.sha256)
        return layers

    def _repair_fonts(self, pdf: Pdf, pages: dict[int, Page]) -> Iterator[tuple[int, Visibility]]:
        """Give the fonts their maps. Yields each page on which those would spell out concealed words."""
        maps = [font_map for _, read in self.readings for font_map in read.font_maps]
        affected = pages_with_fonts(pages, {font_map.font for font_map in maps}) if maps else []
        apply_maps(pdf, (pages[read.page] for _, read in self.readings if read.font_maps), maps)
        for start in range(0, len(affected), _PAGES_AN_EXCERPT):
            numbers = affected[start : start + _PAGES_AN_EXCERPT]
            with excerpt(pdf, (pages[number] for number in numbers)) as part:
                file = as_file(part)
            with PdfiumDocument(file) as mapped:
                for at, number in enumerate(numbers, 1):
                    self.heartbeat()
                    words = native_words(mapped, at, unseen=True)
                    found = visibility(mapped, at, words, native_words(self.original, number, unseen=True))
                    if found.concealed:
                        yield number, found

    def _lacking(self, read: OcrResult) -> list[OcrLine]:
        """The recognised words that the page's native text does not have."""
        return new_words(mark_native_matches(read.lines, native_glyphs(self.original, read.page)))

    def _add_layers(self, pdf: Pdf, pages: dict[int, Page], layers: dict[int, LayerLines]) -> None:
        """Put each page's invisible text before its content, in one glyphless font that they share."""
        font, font_object = GlyphlessFont(), pdf.make_indirect(Dictionary())
        name = Name(f"/OCR-{secrets.token_hex(4)}")
        # PDF/UA and level A of PDF/A allow no content that is neither tagged nor an artifact.
        as_artifact = Name.StructTreeRoot in pdf.Root and any(claims_of(pdf))
        for number, (lines, old_lines) in layers.items():
            if lines or old_lines:
                with self.original.page(number) as shown:
                    box, rotation = Rectangle(*shown.get_bbox()), shown.get_rotation()
                content = layer([*lines, *old_lines], box, rotation, font, name)
                page = pages[number]
                page.Resources = with_resource(page.resources, Name.Font, name, font_object)
                # In front, where no state that the page's own content leaves behind can move it.
                page.contents_add(
                    b"/Artifact BMC\n%sEMC\n" % content if as_artifact else content, prepend=True
                )
        for key, value in font.font(pdf, embedded=True).items():
            font_object[key] = value
