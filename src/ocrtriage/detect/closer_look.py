"""L3 for one file: give each page that is in doubt the evidence that the rules ask for."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice
from typing import BinaryIO

from pikepdf import PdfError

from ocrtriage.detect import tuning
from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.font_check import FontChecker
from ocrtriage.detect.images.integrity import is_intact
from ocrtriage.detect.layer_check import LayerChecker
from ocrtriage.detect.pixel_check import PixelChecker, glances, squint
from ocrtriage.detect.probe import load_probe
from ocrtriage.detect.rules import Decision, decide
from ocrtriage.detect.sight import Sight
from ocrtriage.detect.survey import Survey
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.evidence import Pixels
from ocrtriage.pdf.document import Document, UnreadableError
from ocrtriage.results import Reason


class CloserLook:
    def __init__(
        self, file: BinaryIO, password: str, library: Library, settings: DetectionSettings, stack: ExitStack
    ) -> None:
        self._document = cache(lambda: stack.enter_context(Document(file, [password])))
        self._probe = cache(lambda: load_probe(settings.language))
        self._library, self._settings = library, settings
        self._fonts, self._pixels = FontChecker(self._probe), PixelChecker()
        self._whole_images: set[Hashable] = set()
        self._layers = LayerChecker(self._probe)

    def settle(self, surveys: Sequence[Survey], on_page: Callable[[], None]) -> None:
        """Add to each survey's evidence. The first, middle and last page of a kind go first, as witnesses."""
        scans = [survey for survey in surveys if self._decide(survey).reason is Reason.SCANNED]
        numbers = {survey.number for survey in scans}
        for survey in _witnesses_first([survey for survey in surveys if survey.number not in numbers]):
            self._examine(survey)
            on_page()
        weights: list[float] = []
        for survey in _witnesses_first(scans):
            weight = _bytes_a_pixel(survey)
            if len(weights) >= tuning.SAMPLE_SCANS and weight >= tuning.SIMILAR_WEIGHT * min(weights):
                survey.evidence.pixels = Pixels(like_neighbours=True)
            else:
                self._examine(survey)
                if weight and self._decide(survey).reason.needs_ocr:
                    weights.append(weight)
            on_page()

    def _examine(self, survey: Survey) -> None:
        evidence = survey.evidence
        with ExitStack() as stack:
            sight = Sight(survey, self._library, self._document, stack)
            try:
                if self._decide(survey).wants_fonts or evidence.unproven_chars:
                    evidence.fonts = self._fonts.check(sight, self._settings.garbled_chars)
                if self._decide(survey).wants_pixels:
                    self._look(sight)
            except (UnreadableError, PdfError):
                evidence.damaged = True

    def _look(self, sight: Sight) -> None:
        evidence = sight.survey.evidence
        bare_scan = self._decide(sight.survey).reason is Reason.SCANNED
        if bare_scan:
            for pixels in glances(sight):
                evidence.pixels = pixels
                decision = self._decide(sight.survey)
                if decision.reason.needs_ocr and decision.confidence >= tuning.PREVIEW_CONFIDENCE:
                    return
        evidence.pixels, covered = self._pixels.look(sight)
        if self._decide(sight.survey).reason is Reason.GOOD_OCR_LAYER:
            self._layers.check(sight, covered, evidence.pixels)
        if bare_scan and not self._decide(sight.survey).reason.needs_ocr:
            from_afar = squint(sight)
            if from_afar.longest_loose_row >= self._settings.line_letters:
                evidence.pixels = from_afar
        if not self._decide(sight.survey).reason.needs_ocr:
            evidence.damaged = not self._has_whole_images(sight)

    def _has_whole_images(self, sight: Sight) -> bool:
        images = {
            placed.image.key: placed.image for region in sight.survey.regions for placed in region.images
        }
        for key, image in islice(images.items(), tuning.MAX_IMAGES_CHECKED):
            if image.stream is not None and key not in self._whole_images:
                if not is_intact(image.stream, self._library.repaired):
                    return False
                self._whole_images.add(key)
        return not sight.drew_nothing or sight.canvas.images_decode()

    def _decide(self, survey: Survey) -> Decision:
        return decide(survey.evidence, self._settings)


def _witnesses_first(surveys: Sequence[Survey]) -> list[Survey]:
    places = dict.fromkeys([0, len(surveys) // 2, len(surveys) - 1, *range(len(surveys))]) if surveys else {}
    return [surveys[place] for place in places]


def _bytes_a_pixel(survey: Survey) -> float:
    images = [placed.image for region in survey.regions for placed in region.images]
    stored = sum(image.stream.get_int("/Length", 0) for image in images if image.stream is not None)
    return stored / max(sum(image.width * image.height for image in images), 1)
