"""Evidence in, decision out. Nothing here reads a file."""

from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.confidence import Basis, confidence
from ocrtriage.model.evidence import Evidence, FontCheck, Pixels
from ocrtriage.model.results import Reason
from ocrtriage.model.thresholds import AREA_STAGE, PIXEL_STAGE, TEXT_STAGE, Thresholds


class Decision(NamedTuple):
    """A page's reason and confidence. While it wants more evidence, the reason holds if none comes."""

    reason: Reason
    confidence: float
    stage: int
    wants_fonts: bool = False
    wants_pixels: bool = False
    basis: Basis | None = None
    weight: float = 0.0
    """Of that evidence: 1 where it just meets its threshold."""


def decide(evidence: Evidence, thresholds: Thresholds) -> Decision:
    """Decide whether a page needs OCR and why, or which further evidence is wanted."""
    decision = _decide_by_stages(evidence, thresholds)
    check = evidence.cross_check
    if check is None or decision.reason.needs_ocr:
        return decision
    disputed = check.letters - check.shared_letters
    if (
        disputed >= thresholds.garbled_chars
        and check.shared_letters < thresholds.extractor_agreement * check.letters
    ):
        return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, decision.stage)
    return decision


def _decide_by_stages(evidence: Evidence, thresholds: Thresholds) -> Decision:
    """Decide by damage, then text, then pictures, without the cross-check."""
    if evidence.damaged:
        return Decision(Reason.UNREADABLE, 1.0, TEXT_STAGE)
    if evidence.overrun:
        return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, TEXT_STAGE)
    if evidence.unverified_layer:
        return Decision(Reason.BAD_OCR_LAYER, tuning.CONFIDENCE_MAX, TEXT_STAGE)
    text = _decide_text(evidence, thresholds)
    if text.wants_fonts or text.reason.needs_ocr:
        return text
    if evidence.pixels is not None:
        rest = _decide_pixels(evidence, evidence.pixels, thresholds)
        if rest.reason.needs_ocr:
            return rest
        stage = max(text.stage, AREA_STAGE) if evidence.pixels.unread else rest.stage
        return min(rest, text, key=lambda found: found.confidence)._replace(reason=rest.reason, stage=stage)
    if evidence.pictures or (not evidence.chars and evidence.path_segments >= tuning.BUSY_DRAWING_SEGMENTS):
        return _decide_area(evidence, thresholds)
    if not evidence.chars:
        reason = Reason.PICTURE if evidence.image_area else Reason.BLANK
        return Decision(reason, tuning.CONFIDENCE_EMPTY, AREA_STAGE)
    return text


def text_weight(evidence: Evidence, check: FontCheck, thresholds: Thresholds) -> float:
    """Weigh the wrong characters in `check`: 1 is a line's worth, which flags the page."""
    # On a page with little else, a few wrong characters are all its text.
    most = int(evidence.chars * tuning.SHORT_PAGE_GARBLED_SHARE)
    floor = int(thresholds.garbled_chars * tuning.SHORT_PAGE_GARBLED_FLOOR)
    in_lines = _over(check.garbled_chars, max(1, min(thresholds.garbled_chars, most), floor))
    return max(
        in_lines,
        _over(
            check.garbled_chars + check.misspelt_chars,
            max(1, min(thresholds.misspelt_chars, max(most, floor))),
        ),
    )


def _decide_text(evidence: Evidence, thresholds: Thresholds) -> Decision:
    """Decide by the page's text alone: sound, garbled, or in need of the font check."""

    def weight(in_lines: int, scattered: int = 0) -> float:
        return text_weight(evidence, FontCheck(garbled_chars=in_lines, misspelt_chars=scattered), thresholds)

    garbled = Reason.BAD_OCR_LAYER if _mostly_hidden(evidence) and evidence.pictures else Reason.GARBLED_TEXT
    check = evidence.fonts
    if check is not None:
        wrong = text_weight(evidence, check, thresholds)
        if wrong >= 1:
            return _weighed(garbled, Basis.FONTS, wrong)
        if weight(check.garbled_chars + check.unsettled_chars, check.misspelt_chars) >= 1:
            return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, PIXEL_STAGE)
        return _weighed(Reason.TEXT, Basis.FONTS, wrong, TEXT_STAGE if check.unread else PIXEL_STAGE)
    if evidence.lost_chars and weight(evidence.lost_chars) >= 1:
        return Decision(garbled, tuning.CONFIDENCE_LOST_FONT, TEXT_STAGE, wants_fonts=True)
    in_doubt = max(evidence.lost_chars + evidence.doubtful_chars, evidence.unproven_chars)
    if (in_doubt or evidence.unproven_word_chars) and weight(in_doubt, evidence.unproven_word_chars) >= 1:
        return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, TEXT_STAGE, wants_fonts=True)
    stage = TEXT_STAGE if evidence.chars >= thresholds.text_chars else AREA_STAGE
    return _weighed(Reason.TEXT, Basis.WORD_LISTS, weight(in_doubt, evidence.unproven_word_chars), stage)


def _decide_area(evidence: Evidence, thresholds: Thresholds) -> Decision:
    page_sized = evidence.image_area >= thresholds.scan_area
    if page_sized and evidence.chars < thresholds.scan_chars:
        return Decision(Reason.SCANNED, tuning.CONFIDENCE_UNSEEN_SCAN, AREA_STAGE, wants_pixels=True)
    return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, AREA_STAGE, wants_pixels=True)


def _decide_pixels(evidence: Evidence, pixels: Pixels, thresholds: Thresholds) -> Decision:
    """Decide by the ink found in the page's pictures, and any OCR layer on it."""
    if pixels.like_neighbours:
        return Decision(Reason.SCANNED, tuning.CONFIDENCE_UNSEEN_SCAN, AREA_STAGE)
    if has_layer(evidence, pixels, thresholds):
        return _decide_layer(pixels, thresholds)
    weight = max(_weight_beside_text(pixels, thresholds), _weight_alone(evidence, pixels, thresholds))
    if evidence.image_area >= thresholds.picture_area and not evidence.small:  # so no logo
        weight = max(weight, _over(pixels.read_letters, tuning.READ_LINE_SHARE * thresholds.line_letters))
    if weight >= 1:
        return _weighed(_kind_of_loose_text(evidence, pixels, thresholds), Basis.PICTURES, weight)
    reason = Reason.TEXT if evidence.chars else Reason.PICTURE if pixels.pictorial else Reason.BLANK
    return _weighed(reason, Basis.PICTURES, weight)


def has_layer(evidence: Evidence, pixels: Pixels, thresholds: Thresholds) -> bool:
    """Whether enough of the page's text lies on ink to be judged as an OCR layer."""
    covered = pixels.covered_letters
    enough = covered >= max(thresholds.line_letters, pixels.loose_letters / tuning.LAYER_LOOSE_RATIO)
    return enough and (_mostly_hidden(evidence) or covered * tuning.LAYER_CHARS_RATIO >= evidence.chars)


def is_layer_confirmed(pixels: Pixels) -> bool:
    """Whether enough of the words read from a scan were found in its layer. False if none was read."""
    read = pixels.layer_words + pixels.layer_words_unsure
    return pixels.layer_words_found >= max(tuning.LAYER_MIN_WORDS_FOUND, tuning.LAYER_FOUND_SHARE * read)


def layer_allowance(pixels: Pixels, thresholds: Thresholds) -> float:
    """The letters in wrong or missing words that make an OCR layer bad."""
    covered = pixels.covered_letters
    line = min(
        thresholds.misspelt_chars, max(tuning.SHORT_PAGE_GARBLED_SHARE * covered, thresholds.garbled_chars)
    )
    return max(line, (1 - thresholds.layer_agreement) * covered)


def _decide_layer(pixels: Pixels, thresholds: Thresholds) -> Decision:
    """Decide whether an OCR layer is good, bad or uncertain."""
    loose = pixels.loose_letters - pixels.tall_letters // tuning.SIGNATURE_DISCOUNT
    left_out = loose / (loose + pixels.covered_letters or 1)
    weight = min(_over(loose, thresholds.line_letters), _over(left_out, thresholds.layer_gap))
    weight = max(weight, _over(loose, thresholds.layer_letters))
    weight = max(
        weight,
        _over(pixels.lost_letters, layer_allowance(pixels, thresholds)),
        _over(pixels.junk_letters, thresholds.phrase_letters),
    )
    confirmed = is_layer_confirmed(pixels) and not pixels.layer_unchecked
    if not confirmed and not pixels.layer_unchecked:
        # Neither reading makes sense, as when one script was read as another.
        weight = max(weight, _over(pixels.layer_oddity, thresholds.layer_oddity))
    if weight >= 1:
        return _weighed(Reason.BAD_OCR_LAYER, Basis.LAYER, weight)
    if not confirmed:
        return Decision(Reason.UNCERTAIN, tuning.CONFIDENCE_TOSS_UP, PIXEL_STAGE)
    return _weighed(Reason.GOOD_OCR_LAYER, Basis.LAYER, weight)


def _weight_beside_text(pixels: Pixels, thresholds: Thresholds) -> float:
    """Weigh uncovered ink by the thresholds that hold on any page. 1 flags it."""
    return max(
        _over(pixels.longest_loose_row, thresholds.line_letters),
        _over(pixels.phrase_letters, thresholds.phrase_letters),
        _over(pixels.loose_letters, thresholds.picture_letters),
    )


def _weight_alone(evidence: Evidence, pixels: Pixels, thresholds: Thresholds) -> float:
    """Weigh uncovered ink on a page with little text, where far less is worth reading. 1 flags it."""
    if evidence.chars >= thresholds.text_chars or evidence.small:
        return 0.0
    if evidence.chars and not evidence.outline_shapes and evidence.image_area < thresholds.picture_area:
        enough = max(thresholds.line_letters, tuning.SPARSE_LETTERS_A_CHAR * evidence.chars)
        return _over(pixels.loose_letters, enough)
    captioned = evidence.chars >= thresholds.scan_chars and pixels.pictorial
    letters = 0.0 if captioned else _over(pixels.loose_letters, thresholds.scan_letters)
    return max(letters, _over(pixels.marks, thresholds.scan_marks))


def _kind_of_loose_text(evidence: Evidence, pixels: Pixels, thresholds: Thresholds) -> Reason:
    """Choose the reason for a page that is flagged for ink with no text."""
    if pixels.outlined:
        return Reason.VECTOR_TEXT
    if _mostly_hidden(evidence):
        return Reason.BAD_OCR_LAYER
    mostly_ink = evidence.chars * tuning.SCAN_LETTERS_A_CHAR < pixels.loose_letters
    stamped = evidence.image_area >= thresholds.picture_area and mostly_ink
    return Reason.SCANNED if stamped or evidence.chars < thresholds.scan_chars else Reason.IMAGE_TEXT


def _mostly_hidden(evidence: Evidence) -> bool:
    return evidence.hidden_chars * 2 > evidence.chars


def _over(found: float, threshold: float) -> float:
    """A weight: 1 for evidence that just meets its threshold."""
    return found / max(threshold, 0.001)


def _weighed(reason: Reason, basis: Basis, weight: float, stage: int = PIXEL_STAGE) -> Decision:
    return Decision(reason, confidence(basis, weight), stage, basis=basis, weight=weight)
