"""A page's layout as JSON, and the boxes of the words that a query finds in it."""

from collections.abc import Sequence
from typing import Any

from ocrtriage.language.terms import terms_of
from ocrtriage.model.layout import Block, Box, PageLayout, Word


def position_fields(layout: PageLayout | None) -> dict[str, Any]:
    """A page's size, blocks and words as JSON fields. Each word names its block by its index in `blocks`."""
    if layout is None:
        return dict.fromkeys(("width", "height", "blocks", "words"))
    return {
        "width": layout.width or None,
        "height": layout.height or None,
        "blocks": list(map(_block, layout.blocks)),
        "words": [_word(word, at) for at, block in enumerate(layout.blocks) for word in block.words],
    }


def _word(word: Word, block: int) -> dict[str, Any]:
    fields = {"text": word.text, "box": list(word.box), "confidence": word.confidence}
    return fields | {"source": word.source.value, "block": block}


def _block(block: Block) -> dict[str, Any]:
    places = ("row", "column", "row_span", "column_span")
    cells = [
        {name: getattr(cell, name) for name in places} | {"text": cell.text, "box": list(cell.box)}
        for cell in block.cells
    ]
    fields = {"kind": block.kind.value, "text": block.text, "box": list(block.box)}
    return fields | {"level": block.level or None, "cells": cells or None}


def boxes_of_phrases(words: Sequence[Word], phrases: Sequence[list[str]], prefix: bool = False) -> list[Box]:
    """The boxes of the words that match the phrases, in reading order. A broken word gives both halves."""
    terms = [(term, at) for at, word in enumerate(words) for term in terms_of(word.text)]
    found: set[int] = set()
    for phrase in phrases:
        for start in range(len(terms)):
            if phrase[0].startswith(terms[start][0]) or (prefix and terms[start][0].startswith(phrase[0])):
                found.update(at for _, at in terms[start : _end_of(phrase, terms, start, words, prefix)])
    return [words[at].box for at in sorted(found)]


def _end_of(
    phrase: list[str], terms: list[tuple[str, int]], start: int, words: Sequence[Word], prefix: bool
) -> int:
    """The index in `terms` after a match of the phrase at `start`, or `start` if there is none.

    A word that ends in a hyphen may join the next. With `prefix`, the phrase's last term is a prefix.
    """
    at = start
    for count, wanted in enumerate(phrase, 1):
        spellings = [term for term, _ in terms[at : at + 1]]
        if at + 1 < len(terms) and words[terms[at][1]].text[-1] in "-\u00ad\u2010":
            spellings.append(terms[at][0] + terms[at + 1][0])
        is_open = prefix and count == len(phrase)
        fits = [term == wanted or (is_open and term.startswith(wanted)) for term in spellings]
        if not any(fits):
            return start
        at += fits.index(True) + 1
    return at
