"""Which words a search box would no longer find."""

import re
import unicodedata
from collections import Counter
from itertools import groupby, pairwise

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff"
LINE_LETTERS, LINE_WORDS = 60, 8


def words(text):
    """A multiset. In scripts without spaces, each pair of characters is a word, even across a blank."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(rf"(?<=[{UNSPACED}])\s+(?=[{UNSPACED}])", "", text)
    found = Counter()
    for is_word, run in groupby(text, lambda char: unicodedata.category(char)[0] in "LNM"):
        if is_word:
            for unspaced, spaced in re.findall(f"([{UNSPACED}]+)|([^{UNSPACED}]+)", "".join(run)):
                found.update([a + b for a, b in pairwise(unspaced)] or [unspaced or spaced])
    return found


def letters(found):
    """Wide characters count 2. Pairs overlap, so a pair counts as one character."""
    return sum(
        count * (1 + (unicodedata.east_asian_width(char) == "W"))
        for word, count in found.items()
        for char in (word[0] if re.match(f"[{UNSPACED}]", word) else word)
    )


def needs_ocr(lost):
    """None where something is wrong, but less than a line's worth."""
    if letters(lost) >= LINE_LETTERS and lost.total() >= LINE_WORDS:
        return True
    return None if lost else False
