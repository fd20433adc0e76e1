"""Look up the words that OCR read in a page's native text, as a search would."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto

from ocrtriage.language.identify import is_word
from ocrtriage.language.terms import spellings_of
from ocrtriage.text.terms import with_broken_words

# What OCR confuses, has no accent for, or reads as Latin because it looks the same.
_LOOK_ALIKES = str.maketrans("1iı0łđøавекмнорстухαβεηικμνορτυχ", "llloldoabekmhopctyxabehlkmnoptyx")
# Where a reader may see two words: at a soft hyphen, and where a footnote's mark or a unit clings.
_SEAM = re.compile(r"\u00ad|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)")
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")  # OCR does not see the thin space in 12 500


class Match(Enum):
    EXACT = auto()
    """A search finds it, or it differs as OCR's own errors do."""
    ALTERED = auto()
    """Its letters are there, with other spaces, accents or look-alikes."""
    NONE = auto()


class NativeText:
    """A page's native words. Each can be found once, so one real word cannot stand for ten pictured ones."""

    def __init__(self, text: str) -> None:
        words = unicodedata.normalize("NFKC", text).split()
        parted = (_SEAM.sub(" ", word) for word in words if _SEAM.search(word))
        terms = spellings_of(" ".join([with_broken_words(text), *parted]))
        self._terms = terms
        self._places = defaultdict(list)
        self._alike = defaultdict(set)
        for place, term in enumerate(terms):
            self._places[term].append(place)
            self._alike[_outline(term)].add(term)
        self._outline = "".join(map(_outline, terms))
        self._taken: Counter[tuple[str, ...]] = Counter()
        self._asked: Counter[str] = Counter()

    def take(self, terms: Sequence[str], languages: Sequence[str]) -> Match:
        """Find one recognised word, given as its terms, and use up its match. It was read in `languages`."""
        outline = _outline("".join(terms))
        self._asked[outline] += 1
        if self._take((*terms,)) or self._take(("".join(terms),)):
            return Match.EXACT
        if terms[0].isdecimal() and self._take((*_THOUSANDS.split(terms[0]), *terms[1:])):
            return Match.EXACT
        if len(terms) == 1:
            for other in sorted(self._alike.get(outline, ())):
                if _may_be_misread(other, terms[0], languages) and self._take((other,)):
                    return Match.EXACT
        spelled_otherwise = self._outline.count(outline) >= self._asked[outline]
        return Match.ALTERED if spelled_otherwise else Match.NONE

    def _take(self, phrase: tuple[str, ...]) -> bool:
        """Use up one occurrence of the phrase, and return whether one was left."""
        starts = self._places.get(phrase[0], ())
        count = sum(tuple(self._terms[at : at + len(phrase)]) == phrase for at in starts)
        self._taken[phrase] += 1
        return self._taken[phrase] <= count


def _may_be_misread(native: str, read: str, languages: Sequence[str]) -> bool:
    """Whether OCR is the likelier to be wrong, of two spellings that look alike."""
    native_bare, read_bare = _unaccented(native), _unaccented(read)
    if native_bare != read_bare:
        return bool(is_word(native, languages)) and not any(map(str.isdigit, native))
    accents = len(unicodedata.normalize("NFD", native)) - len(unicodedata.normalize("NFD", read))
    return accents > 0 or (accents == 0 and bool(is_word(native, languages)))


def _unaccented(term: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", term) if not unicodedata.combining(char))


def _outline(term: str) -> str:
    """The term without accents, and with look-alike characters made the same."""
    return _unaccented(term).translate(_LOOK_ALIKES)
