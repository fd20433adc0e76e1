"""A coloured stamp over print. In grey the two run together, and neither can be read."""

import numpy as np
from PIL import Image

from ocrtriage.recognition.components import Components
from ocrtriage.recognition.marks import Box, Pixels
from ocrtriage.recognition.pictures import dilated

_SHRINK, _VIVID = 4, 70
_LEAST_SIDE, _MOST_SIDE, _MOST_INK = 0.04, 0.5, 0.35  # of the page's longer side, and of the stamp's box
_DARK, _PRINT_SHARE, _CROSSED_SHARE = 110, 0.01, 0.03


def lift_stamps(colour: Pixels) -> tuple[Pixels, Pixels | None]:
    """Return two grey pictures: the page without stamps that cross print, and those alone, or None."""
    grey = np.array(Image.fromarray(colour).convert("L"))
    small = colour[::_SHRINK, ::_SHRINK].transpose(2, 0, 1).copy()
    vivid = np.ptp(small, axis=0) > _VIVID
    stamps, side = None, max(vivid.shape)
    for mark in map(Box._make, Components(vivid).boxes().tolist()):
        short, long = sorted((mark.width, mark.height))
        if _LEAST_SIDE * side <= short and long <= _MOST_SIDE * side and mark.of(vivid).mean() <= _MOST_INK:
            box = Box(*(_SHRINK * edge for edge in mark)).grown(8, 8, grey)
            brightest, darkest = box.of(colour).max(axis=2), box.of(colour).min(axis=2)
            is_print = brightest < _DARK
            crossed = dilated(brightest - darkest > _VIVID, 3, 3)[is_print]
            if is_print.mean() >= _PRINT_SHARE and crossed.mean() >= _CROSSED_SHARE:
                stamps = np.full_like(grey, 255) if stamps is None else stamps
                box.of(grey)[:] = brightest
                box.of(stamps)[:] = darkest * 255.0 / np.maximum(brightest, 1)
                box.of(stamps)[is_print] = 255
    return grey, stamps
