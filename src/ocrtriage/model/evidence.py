"""What the detector finds on a page.

Catalogs keep these records as JSON, so every field has a default and no field changes its meaning.
They hold counts and places, never the page's words.
"""

from collections.abc import Iterable

from msgspec import Struct

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page's width and height as a reader sees it."""


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def coincide(one: Box, other: Box) -> bool:
    """Whether two boxes overlap by at least half the smaller width and height. Adjacent lines only touch."""
    return all(
        2 * (min(one[end], other[end]) - max(one[start], other[start]))
        >= min(one[end] - one[start], other[end] - other[start])
        for start, end in ((0, 2), (1, 3))
    )


class FontCheck(Struct, kw_only=True, omit_defaults=True):
    """What came of comparing rendered lines with the extracted text."""

    garbled_chars: int = 0
    misspelt_chars: int = 0
    """In words that extract wrongly, in lines that mostly do not."""
    unsettled_chars: int = 0
    """In doubtful fonts that could not be compared."""
    like_neighbours: bool = False
    """Not read: most of its text is lost, and the file's other such pages all proved garbled."""
    unread: bool = False
    """No line had to be read: the file's words, or lines of its other pages, had settled enough."""


class Pixels(Struct, kw_only=True, omit_defaults=True):
    """What the page shows once its real text is taken away. Letters are estimated from the ink."""

    loose_letters: int = 0
    """In rows of ink that no text accounts for."""
    phrase_letters: int = 0
    """Those in rows of several words."""
    longest_loose_row: int = 0
    """Beside real text, a row at the head or foot of the page counts less: most are mastheads."""
    tall_letters: int = 0
    """Loose letters in short rows far taller than the covered ones: signatures and seals, mostly."""
    outlined: bool = False
    """Most loose letters are shapes rather than pixels."""
    covered_letters: int = 0
    """In rows of ink that text lies on."""
    marks: int = 0
    """Pen-like marks on plain paper that form no row, as in handwriting."""
    pictorial: bool = False
    """There is something to see: a photo or a drawing."""
    dismissed_letters: int = 0
    """In further rows, which proved to be patterns, or to repeat the text that lies on their picture."""
    read_letters: int = 0
    """In the words read from a few short rows, which the page's text lacks."""
    lost_letters: int = 0
    """In words of a scan that its text layer lacks, as read or as a sample shows."""
    junk_letters: int = 0
    """The layer's letters in stretches without words, which OCR did not confirm."""
    layer_words: int = 0
    """Words read from covered rows."""
    layer_words_found: int = 0
    """Those of them that the text layer has."""
    layer_words_unsure: int = 0
    """Further words, which line OCR could not make out."""
    layer_oddity: float = 0.0
    """Share of the layer's words that are malformed."""
    layer_unchecked: bool = False
    """Tesseract had no data to read covered rows with."""
    partial: bool = False
    """Only part of the scan was looked at, since that was plainly text."""
    like_neighbours: bool = False
    """Not looked at: the first, middle and last scan of the file are text, and this one is as heavy."""
    unread: bool = False
    """Nothing was drawn for this page: its pictures had been looked at on another."""
    loose_rows: tuple[Box, ...] = ()
    """The longest ones."""


class CrossCheck(Struct, kw_only=True, omit_defaults=True):
    """What came of comparing two extractors."""

    letters: int = 0
    """Poppler's letters and digits, or half of PDFium's if that is more."""
    shared_letters: int = 0


class Evidence(Struct, kw_only=True, omit_defaults=True):
    chars: int = 0
    """Characters on the page, blanks aside."""
    hidden_chars: int = 0
    """Those in an invisible render mode."""
    lost_chars: int = 0
    """Those in running text that extracts, in good part, as no character at all."""
    doubtful_chars: int = 0
    """Those in running text whose statistics are unlike language."""
    unproven_chars: int = 0
    """Those in lines that nothing but their pixels can vouch for."""
    unproven_word_chars: int = 0
    """Those in single words that only their pixels can vouch for, in other lines."""
    image_area: float = 0.0
    """Share of the page that images cover."""
    pictures: tuple[Box, ...] = ()
    """The largest places where images or letter-like shapes could hold a line of text."""
    outline_shapes: int = 0
    """Letter-like shapes in those places."""
    path_segments: int = 0
    form_fields: int = 0
    """Form fields that the page shows, and lines and polygons that leave their appearance to the viewer."""
    unverified_layer: bool = False
    """It is a page of a searchable copy, whose text layer was marked as doubtful or has been taken out."""
    damaged: bool = False
    overrun: bool = False
    """The page is past a limit of size or nesting."""
    small: bool = False
    """It is an image file with too few pixels to be a scanned sheet."""
    missing_languages: tuple[str, ...] = ()
    """The page stayed uncertain, and Tesseract lacked their data."""
    wrong_words: tuple[Box, ...] = ()
    """Some of the words that were found to extract wrongly, on a page that they flag."""
    fonts: FontCheck | None = None
    pixels: Pixels | None = None
    cross_check: CrossCheck | None = None
