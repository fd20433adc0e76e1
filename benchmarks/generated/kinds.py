"""Every kind of page, with its degrees and its share of the set."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from . import maps, passages, pictures, scans, spacing

LINES = ("1 line", "2 lines", "3 lines", "10 lines", "all")
FONTS = ("1 line", "3 lines", "10 lines", "minor font", "main font", "all")
RATES = ("2%", "5%", "10%", "20%", "40%")


class Kind(NamedTuple):
    name: str
    make: Callable
    """From a page, a degree and a random generator to the new file."""
    degrees: tuple
    weight: float = 1
    """Of each degree."""
    same_look: bool = True


def _other_layer(page, degree, rng):
    other = page.sibling()
    return scans.scan(lambda *_: scans.layer_of(other), page, degree, rng)


def _layer(name, spoil, degrees, weight=1):
    return Kind(f"layer_{name}", partial(scans.scan, spoil), degrees, weight, False)


def _wordless(draw, *degrees):
    return Kind(draw.__name__, partial(pictures.wordless, draw), degrees, 3, False)


HARMLESS = [
    Kind("sound", lambda page, *_: page.data, ("all",), 50, False),
    Kind("renumbered", maps.renumber, ("all",), 7),
    Kind("right_map", partial(maps.remap, None), ("all", "3 lines"), 3),
    Kind(
        "picture_under_text",
        partial(passages.replace, passages.as_picture, keep_text=True),
        LINES[2:],
        2,
        False,
    ),
    _layer("perfect", scans.perfect, ("all",), 16),
    _wordless(pictures.scatter, "vector", "image"),
    _wordless(pictures.drawing, "vector", "image"),
    _wordless(pictures.texture, "image"),
]
SPOILED = [
    *(Kind(f"map_{spoil.__name__}", partial(maps.remap, spoil), FONTS) for spoil in maps.SPOILERS),
    Kind("map_removed", maps.unmap, FONTS),
    *(
        Kind(make.__name__, make, LINES)
        for make in (spacing.spaces_lost, spacing.spaces_added, spacing.letters_reversed)
    ),
    *(
        Kind(f"actual_{name}", partial(spacing.actual_text, reword), LINES, 0.5)
        for name, reword in spacing.REWORDINGS.items()
    ),
    Kind("pictured", partial(passages.replace, passages.as_picture), LINES[:4], 2.5),
    Kind("outlined", partial(passages.replace, passages.as_outlines), LINES[:4], 2),
    Kind("pictured_large", partial(passages.enlarge, passages.as_picture), LINES[:3], 1, False),
    Kind("outlined_large", partial(passages.enlarge, passages.as_outlines), LINES[:3], 1, False),
    _layer("errors", scans.errors, RATES, 2),
    *(_layer(name, partial(scans.in_lines, change), LINES, 0.8) for name, change in scans.REWORDINGS.items()),
    Kind("layer_of_another_page", _other_layer, ("all",), 2, False),
]
