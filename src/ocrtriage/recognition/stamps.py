"""A coloured stamp over print. In grey the two run together, and neither can be read."""

import cv2
import numpy as np

from ocrtriage.recognition.marks import Box, Pixels

_SHRINK, _VIVID = 4, 70
_LEAST_SIDE, _MOST_SIDE, _MOST_INK = 0.04, 0.5, 0.35  # of the page's longer side, and of the stamp's box
_DARK, _PRINT_SHARE, _CROSSED_SHARE = 110, 0.01, 0.03


def lift_stamps(colour: Pixels) -> tuple[Pixels, Pixels | None]:
    """In grey: the page without its stamps, and those alone if it has any over print."""
    grey, small = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), colour[::_SHRINK, ::_SHRINK]
    red, green, blue = cv2.split(small)
    vivid = cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)) > _VIVID
    stamps, side = None, max(small.shape)
    for outline in cv2.findContours(vivid.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        is_stamp_sized = _LEAST_SIDE * side <= min(width, height) and max(width, height) <= _MOST_SIDE * side
        if is_stamp_sized and Box(left, top, left + width, top + height).of(vivid).mean() <= _MOST_INK:
            box = Box(*(_SHRINK * edge for edge in (left, top, left + width, top + height))).grown(8, 8, grey)
            brightest, darkest = box.of(colour).max(axis=2), box.of(colour).min(axis=2)
            is_print = brightest < _DARK
            crossed = cv2.dilate((brightest - darkest > _VIVID).view(np.uint8), np.ones((3, 3), np.uint8))[
                is_print
            ]
            if is_print.mean() >= _PRINT_SHARE and crossed.mean() >= _CROSSED_SHARE:
                stamps = np.full_like(grey, 255) if stamps is None else stamps
                box.of(grey)[:] = brightest
                box.of(stamps)[:] = darkest * 255.0 / np.maximum(brightest, 1)
                box.of(stamps)[is_print] = 255
    return grey, stamps
