"""Accents that are glyphs of their own, as in old TeX. No map can put one after its letter."""

import unicodedata
from collections.abc import Sequence

import pypdfium2 as pdfium
from msgspec.structs import replace

from ocrtriage.model.evidence import around
from ocrtriage.model.ocr import WrongRun
from ocrtriage.ocr.native import NativeWord

COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
SPACING = {mark: accent for accent, mark in reversed(COMBINING.items())}
_DOTTED = {"ı": "i", "ȷ": "j"}
_MARGIN = 0.1

Box = Sequence[float]
"""Left, bottom, right and top."""


def sits_on(accent: Box, letter: Box) -> bool:
    """Whether `accent` is a small box over or under the middle of `letter`."""
    margin, height = _MARGIN * (letter[2] - letter[0]), letter[3] - letter[1]
    centred = letter[0] + margin <= (accent[0] + accent[2]) / 2 <= letter[2] - margin
    middle = (accent[1] + accent[3]) / 2
    return centred and accent[3] - accent[1] < 0.7 * height and not letter[1] <= middle <= letter[3]


def composed(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", _DOTTED.get(letter, letter) + COMBINING.get(accent, accent))


def has_loose_accents(words: Sequence[NativeWord]) -> bool:
    return not COMBINING.keys().isdisjoint("".join(item.word.text for item in words))


def joined_accents(
    page: pdfium.PdfPage, words: Sequence[NativeWord]
) -> tuple[list[NativeWord], list[WrongRun]]:
    """Put each loose accent on its letter. Returns all the words, and the character runs that changed."""
    text = page.get_textpage()
    joined: list[NativeWord] = []
    runs: list[WrongRun] = []
    for group in _unbroken(words, text):
        chars = [(char, at) for item in group for at, char in enumerate(item.word.text, item.run.start)]
        spelling = _spelling(chars, text)
        if len(spelling) == len(chars):
            joined += group
        else:
            joined.append(_as_one(group, spelling))
            runs += (item.run for item in group)
    return joined, runs


def _unbroken(words: Sequence[NativeWord], text: pdfium.PdfTextPage) -> list[list[NativeWord]]:
    """Group the pieces of each word: PDFium may take the step to an accent for a space or a new line."""
    groups: list[list[NativeWord]] = []
    for item in words:
        last = groups[-1][-1] if groups else None
        ends = [(last.word.text[-1], last.run.stop - 1), (item.word.text[0], item.run.start)] if last else []
        if last and (len(_spelling(ends, text)) == 1 or _resumes(last, item)):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _resumes(last: NativeWord, item: NativeWord) -> bool:
    """Whether `item` goes on right where `last` ends, with an accent near the break."""
    near_accent = any(char in COMBINING for char in last.word.text[-2:] + item.word.text[:1])
    (_, top, right, bottom), (left, its_top, _, its_bottom) = last.run.box, item.run.box
    return (
        near_accent and its_top < bottom and top < its_bottom + 2 and abs(left - right) < (bottom - top) / 6
    )


def _spelling(chars: Sequence[tuple[str, int]], text: pdfium.PdfTextPage) -> str:
    """Join (character, text index) pairs, composing each accent with the neighbour that it sits on."""
    letters = [char for char, _ in chars]
    for index, (accent, at) in enumerate(chars):
        for other in (index + 1, index - 1) if accent in COMBINING else ():
            if 0 <= other < len(chars) and letters[other] and letters[other] not in COMBINING:
                made = composed(letters[other], accent)
                if len(made) == 1 and sits_on(text.get_charbox(at), text.get_charbox(chars[other][1])):
                    letters[other], letters[index] = made, ""
                    break
    return "".join(letters)


def _as_one(group: Sequence[NativeWord], spelling: str) -> NativeWord:
    """Merge the words into one with this spelling and a box around all. It keeps the first one's `run`."""
    left, top, right, bottom = around(item.run.box for item in group)
    width, height = (right - left, bottom - top)[:: -1 if 45 < group[0].angle % 180 < 135 else 1]
    x, y = (left + right) / 2, (top + bottom) / 2
    return group[0]._replace(word=replace(group[0].word, text=spelling, x=x, y=y, width=width, height=height))
