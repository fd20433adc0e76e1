"""L3 for one file: give each page that is in doubt the evidence that the rules ask for."""

from collections.abc import Hashable
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from typing import BinaryIO

from msgspec.structs import replace
from pikepdf import PdfError

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import PageAnalysis
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.pixels.font_check import FontChecker
from ocrtriage.detect.pixels.layer_check import LayerChecker
from ocrtriage.detect.pixels.line_reader import LineVerifier
from ocrtriage.detect.pixels.picture_check import PictureChecker, check_shrunk, previews
from ocrtriage.detect.pixels.picture_trial import try_flagged, try_passed
from ocrtriage.detect.pixels.raster import PageRaster
from ocrtriage.detect.pixels.row_reader import RowReader
from ocrtriage.detect.rules import Decision, decide, has_layer, text_weight
from ocrtriage.detect.words.word_test import PageWords, WordTest
from ocrtriage.language.names import AUTO
from ocrtriage.model.evidence import Evidence, Pixels
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import DetectionSettings, Thresholds
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.image_integrity import is_intact


class PixelStage:
    def __init__(
        self,
        file: BinaryIO,
        password: str,
        resource_cache: ResourceCache,
        word_test: WordTest,
        settings: DetectionSettings,
        stack: ExitStack,
    ) -> None:
        self._document = cache(lambda: stack.enter_context(PdfiumDocument(file, [password])))
        self._word_test, self._resource_cache, self._settings = word_test, resource_cache, settings
        self._lines = LineVerifier(settings.language, word_test.installed)
        self._fonts, self.pictures = FontChecker(word_test, self._lines), PictureChecker()
        self._layers = LayerChecker(word_test, self._lines, settings)
        self._whole_images: set[Hashable] = set()
        self._scan_weights: list[float] = []
        """Of the bare scans that proved to hold writing, in bytes a pixel."""

    def examine_scan(self, analysis: PageAnalysis) -> None:
        """Add pixel evidence for a scan that has no text.

        Once a few scans have shown writing, one with about as many bytes a pixel, or more, is flagged unseen.
        """
        weight, weights = _bytes_a_pixel(analysis), self._scan_weights
        if len(weights) >= tuning.SAMPLE_SCANS and weight >= tuning.SIMILAR_WEIGHT * min(weights):
            analysis.evidence.pixels = Pixels(like_neighbours=True)
            return
        self.examine(analysis, None)
        if weight and self._decide(analysis).reason.needs_ocr:
            weights.append(weight)

    def examine(self, analysis: PageAnalysis, words: PageWords | None) -> None:
        """Check the page's fonts and pictures, as far as the rules ask, and add to its evidence.

        `words` is None where only PDFium can give its text.
        """
        evidence = analysis.evidence
        with ExitStack() as stack:
            raster = PageRaster(analysis, self._document, stack)
            try:
                if self._decide(analysis).wants_fonts:
                    evidence.fonts = self._fonts.check(
                        raster, words, lambda check: text_weight(evidence, check, self._settings) >= 1
                    )
                if self._decide(analysis).wants_pixels:
                    self._check_pictures(raster)
                    if evidence.pixels and not raster.was_drawn:
                        evidence.pixels.unread = True
                if self._decide(analysis).reason is Reason.UNCERTAIN and self._settings.language == AUTO:
                    evidence.missing_languages = self._word_test.lacking_for(raster.canvas.text())
            except (UnreadableError, PdfError):
                evidence.damaged = True

    def _check_pictures(self, raster: PageRaster) -> None:
        """Set `evidence.pixels` from the page's pictures and OCR layer, and check its images for damage."""
        evidence = raster.analysis.evidence
        bare_scan = self._decide(raster.analysis).reason is Reason.SCANNED
        if bare_scan:
            for pixels in previews(raster):
                evidence.pixels = pixels
                decision = self._decide(raster.analysis)
                if decision.reason.needs_ocr and decision.weight >= tuning.PREVIEW_WEIGHT:
                    return
        findings = self.pictures.check(raster)
        evidence.pixels = findings.pixels
        reader = RowReader(raster, self._word_test, self._lines)
        reason = self._decide(raster.analysis).reason
        if has_layer(evidence, findings.pixels, self._settings):
            if reason is not Reason.BAD_OCR_LAYER:
                self._layers.check(reader, findings)
        elif not reason.needs_ocr:
            evidence.pixels = try_passed(reader, findings, partial(self._is_flagged, evidence))
        elif reason is not Reason.SCANNED or _may_be_photo(findings.pixels, self._settings):
            evidence.pixels = try_flagged(reader, findings)
        if bare_scan and not self._decide(raster.analysis).reason.needs_ocr:
            shrunk = check_shrunk(raster)
            if shrunk.longest_loose_row >= self._settings.line_letters:
                evidence.pixels = shrunk
        if not self._decide(raster.analysis).reason.needs_ocr:
            evidence.damaged = not self._has_whole_images(raster)

    def _has_whole_images(self, raster: PageRaster) -> bool:
        """Whether the page's images are undamaged. Only the first MAX_IMAGES_CHECKED are tested."""
        images = {
            placed.image.key: placed.image for region in raster.analysis.regions for placed in region.images
        }
        for key, image in islice(images.items(), tuning.MAX_IMAGES_CHECKED):
            if image.stream is not None and key not in self._whole_images:
                if not is_intact(image.stream, self._resource_cache.repaired):
                    return False
                self._whole_images.add(key)
        return not raster.drew_nothing or raster.canvas.images_decode()

    def _is_flagged(self, evidence: Evidence, pixels: Pixels) -> bool:
        return decide(replace(evidence, pixels=pixels), self._settings).reason.needs_ocr

    def _decide(self, analysis: PageAnalysis) -> Decision:
        return decide(analysis.evidence, self._settings)


def _may_be_photo(pixels: Pixels, thresholds: Thresholds) -> bool:
    return pixels.pictorial and pixels.loose_letters < thresholds.phrase_letters


def _bytes_a_pixel(analysis: PageAnalysis) -> float:
    images = [placed.image for region in analysis.regions for placed in region.images]
    stored = sum(image.stream.get_int("/Length", 0) for image in images if image.stream is not None)
    return stored / max(sum(image.width * image.height for image in images), 1)
