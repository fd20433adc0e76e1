"""Layout is a guess, so a search also finds the phrases that a page has in the order of its file."""

import re

LONGEST_PHRASE = 32
"""In words. A longer phrase is found only in the layout's order."""
_STEP = 8  # words from one stretch that is looked for to the next
_REACH = 20_000  # characters either way within which it is looked for, so that time grows as the page does
_WORD = re.compile(r"\S+\s*")
_SEPARATOR = "\ufffe\x02"
"""No PDF's text has these two: they are PDFium's marks for a hyphen, and become one."""
SEAM = f"\n{_SEPARATOR}\n"
"""Between pieces of text that do not follow each other on the page."""


def parted_stretches(given: str, ordered: str) -> str:
    """The parts of `given`, in file order, whose phrases the `ordered` text lacks or hyphenates otherwise."""
    if given == ordered or (words := _words(given)) == (others := _words(ordered)):
        return ""
    kept, place = f" {' '.join(others)} ", 0
    stretches: list[list[int]] = []
    for start in range(0, max(len(words) - LONGEST_PHRASE + 1, 1), _STEP):
        stop = start + LONGEST_PHRASE + _STEP
        found = kept.find(f" {' '.join(words[start:stop])} ", max(place - _REACH, 0), place + _REACH)
        if found >= 0:
            place = found
        elif stretches and start <= stretches[-1][1]:
            stretches[-1][1] = stop
        else:
            stretches.append([start, stop])
    spaced = _WORD.findall(given) if stretches else []
    return SEAM.join("".join(spaced[start:stop]).rstrip() for start, stop in stretches)


def _words(text: str) -> list[str]:
    """Split text into words, marking a hyphen at a line's end: only there are a word's halves joined."""
    return text.replace("-\n", "-\0 ").split()


def packed(text: str, parted: str = "") -> str:
    """Join a page's text and its `parted_stretches` into the one string that jobs and catalogs hold."""
    text = text.replace(_SEPARATOR, "\ufffd\x02")
    return text + _SEPARATOR + parted if parted else text


def unpacked(native: str) -> tuple[str, str]:
    """Split what `packed` made into the page's text and its parted stretches."""
    text, _, parted = native.partition(_SEPARATOR)
    return text, parted
