"""Right letters in the right places, which extract as the wrong words."""

import re

from pikepdf import Dictionary, Name

from . import fonts, maps
from .page import Unfit, unparse

WORD_GAP = 180


def _misstate_widths(page, runs, excess):
    """Each glyph claims to be `excess(text, width)` wider than it is, and a kern takes that back."""
    meanings, changes = fonts.meanings(page), {}
    for name in dict.fromkeys(run.font for run in runs):
        texts, width = meanings[name], fonts.widths(page.fonts[name])
        extra = {code: float(round(excess(text, width(code)))) for code, text in texts.items()}
        claimed = {code: width(code) + extra[code] for code in texts}
        copy = page.add("/Font", fonts.with_widths(page.pdf, page.fonts[name], claimed))
        for run in (run for run in runs if run.font == name):
            items = []
            for item in run.items:
                if isinstance(item, float):
                    items.append(item)
                else:
                    items += [-width(item)] if texts[item] == " " else [item, extra[item]]
            changes[run] = run.shown([item for item in items if item != 0], copy)
    return page.written(page.content(changes))


def spaces_lost(page, degree, rng):
    excess = rng.uniform(250, 600)
    return _misstate_widths(page, page.passage(degree, rng), lambda text, width: excess)


def spaces_added(page, degree, rng):
    share = rng.choice([0.1, 0.25, 0.5, 1])
    return _misstate_widths(
        page, page.passage(degree, rng), lambda text, width: -0.8 * width * (rng.random() < share)
    )


def letters_reversed(page, degree, rng):
    """Each run is drawn from its last glyph to its first."""
    changes = {}
    for run in page.passage(degree, rng):
        width, x, placed = fonts.widths(page.fonts[run.font]), 0.0, []
        for item in run.items:
            if isinstance(item, bytes):
                placed.append((x, item))
            x += width(item) if isinstance(item, bytes) else -item
        items, pen = [], 0.0
        for start, code in reversed(placed):
            items += [pen - start, code]
            pen = start + width(code)
        changes[run] = run.shown([*items, pen - x])
    return page.written(page.content(changes))


def _split(text, rng):
    share = rng.choice([0.15, 0.3, 1])
    return "".join(char + " " * (rng.random() < share) for char in text)


REWORDINGS = {
    "spaces_lost": lambda text, rng: text.replace(" ", ""),
    "spaces_added": _split,
    "reversed": lambda text, rng: re.sub(r"\w+", lambda word: word[0][::-1], text),
    "accents_apart": lambda text, rng: text.translate(str.maketrans(maps.accents_apart(text, rng))),
}


def actual_text(reword, page, degree, rng):
    meanings, changes = fonts.meanings(page), {}
    for run in page.passage(degree, rng):
        texts = meanings[run.font]
        text = "".join(texts[item] if item in texts else " " * (item < -WORD_GAP) for item in run.items)
        if (new := reword(text, rng)) != text:
            changes[run] = unparse("BDC", Name.Span, Dictionary(ActualText=new)) + run.shown() + b"EMC"
    if not changes:
        raise Unfit
    return page.written(page.content(changes))
