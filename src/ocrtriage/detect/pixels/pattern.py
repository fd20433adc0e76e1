"""Tell a row of markers, hatching or ornaments from writing in any hand or script."""

import numpy as np

from ocrtriage.detect import tuning
from ocrtriage.pdf.canvas import Bitmap


def is_pattern(line: Bitmap) -> bool:
    """Whether a row repeats itself exactly, or keeps to no line. `line` is cut as for line OCR."""
    levels = np.frombuffer(line.pixels, np.uint8).reshape(line.height, line.width)
    levels = levels[:, tuning.LINE_MARGIN_PIXELS : -tuning.LINE_MARGIN_PIXELS].astype(np.float32)
    if levels.shape[1] < line.height // 2:
        return False
    depth = np.abs(levels - np.median(levels))
    # A form's rules and boxes are no part of what is written in it.
    inked = depth > tuning.PATTERN_INK_DEPTH * depth.max()
    across = inked.mean(axis=1) > tuning.STRIP_MAX_FILL
    down = (
        np.convolve(
            inked[~across].sum(axis=0) > tuning.PATTERN_RULE_SHARE * (~across).sum(), (1, 1, 1), "same"
        )
        > 0
    )
    depth[across], depth[:, down] = 0, 0
    if _repetition(depth) >= tuning.PATTERN_REPETITION:
        return True
    is_ruled = across.any() and down.any()  # what is left of a grid spills
    return not is_ruled and _spill(depth) >= tuning.PATTERN_SPILL


def _repetition(depth: np.ndarray) -> float:
    """The highest autocorrelation along the row, past its first dip."""
    width = depth.shape[1]
    spectrum = np.fft.rfft(depth - depth.mean(axis=1, keepdims=True), 2 * width)
    likeness = np.fft.irfft(np.abs(spectrum) ** 2).sum(axis=0)[:width]
    dip = int(np.argmax(likeness < 0))
    return float(likeness[dip:].max() / likeness[0]) if dip else 0.0


def _spill(depth: np.ndarray) -> float:
    """The share of its ink at the upper and lower edge."""
    inked = (depth > tuning.PATTERN_INK_DEPTH * depth.max()).mean(axis=1)
    edge = tuning.PATTERN_EDGE_PIXELS
    return float((inked[:edge].sum() + inked[-edge:].sum()) / (inked.sum() or 1))
