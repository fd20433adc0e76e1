"""Text as the search index sees it. Pages and queries go through the same steps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ocrtriage.language.terms import terms_of, terms_with_offsets
from ocrtriage.text.hyphenation import with_words_joined
from ocrtriage.text.reordering import LONGEST_PHRASE, SEAM, parted_stretches

_BROKEN_WORD = re.compile(r"(?<!\w)(\w++)[-\u00ad\u2010] *\n(\w+)")
_BREAK = re.compile(r"[-\u00ad\u2010](?<=\w.) *\n(?=\w)")
# FTS5 counts positions in terms. So a seam is a run of one that no query has, which phrases cannot cross.
_SEAM_TERMS = " ¶" * LONGEST_PHRASE + " "
_SNIPPET_BEFORE, _SNIPPET_LENGTH = 40, 120
_FARTHEST = 10**9  # FTS5 reads the number into 32 bits


def index_terms(text: str) -> str:
    """The terms to index for a text. A phrase is then found with its broken words whole or in halves."""
    in_halves, likeliest = _BREAK.sub("-", text), _BREAK.sub("-", with_words_joined(text))
    texts = text, parted_stretches(likeliest, in_halves), parted_stretches(_BREAK.sub("", text), likeliest)
    pieces = (" ".join(terms_of(piece)) for each in texts for piece in each.split(SEAM))
    return _SEAM_TERMS.join(filter(None, pieces))


def count_phrases(text: str, phrases: Sequence[list[str]], prefix: bool) -> int:
    """How many of the phrases the text has."""
    terms, end = f" {index_terms(text)} ", "" if prefix else " "
    return sum(f" {' '.join(phrase)}{end}" in terms for phrase in phrases)


def with_broken_words(text: str) -> str:
    """The text, followed by each word that is broken at a line's end, joined."""
    return " ".join([text, *(start + end for start, end in _BROKEN_WORD.findall(text))])


def phrases_of(words: Iterable[str], *, as_phrase: bool = False) -> list[str]:
    """Split a query into phrases, dropping any without terms. `O'Brien` is one phrase of two terms."""
    text = " ".join(words)
    return [phrase for phrase in ([text] if as_phrase else text.split()) if terms_of(phrase)]


class Query(NamedTuple):
    typed: list[str]
    """The phrases, as they were typed."""
    excluded: list[str]
    prefix: bool = False
    """Each phrase's last term may be the start of a word. What is excluded is always whole."""
    any_of: bool = False
    fuzzy: bool = False
    near: int | None = None
    """The most terms that may lie between the first phrase and the last."""

    @property
    def phrases(self) -> list[list[str]]:
        return list(map(terms_of, self.typed))

    @property
    def fts(self) -> str:
        """The query in FTS5's syntax, for the words as they were typed."""
        wanted = _fts_query(self.typed, " OR " if self.any_of else " ", self.prefix)
        if self.near is not None:
            wanted = f"NEAR({wanted}, {min(self.near, _FARTHEST)})"
        return f"({wanted}) NOT ({_fts_query(self.excluded, ' OR ')})" if self.excluded else wanted

    @property
    def fts_either_way(self) -> str:
        """An FTS5 query for the pages that are found, and those that have an excluded word."""
        return f"({self.fts}) OR {_fts_query(self.excluded, ' OR ')}" if self.excluded else self.fts


def _fts_query(phrases: Iterable[str], operator: str, prefix: bool = False) -> str:
    """Join quoted phrases with an operator.

    Terms hold no quotes, and inside quotes nothing is an operator.
    """
    return operator.join(f'"{" ".join(terms_of(phrase))}"' + "*" * prefix for phrase in phrases)


def snippet(text: str, phrases: Sequence[list[str]], prefix: bool = False, first: Sequence[str] = ()) -> str:
    """One line of the text, around the place where most of the phrases meet. Those in `first` count most."""
    if SEAM in text:  # the page's own text comes first, and wins a tie
        text = max(text.split(SEAM), key=lambda piece: count_phrases(piece, phrases, prefix))
    line = " ".join(_BREAK.sub("-", unicodedata.normalize("NFKC", text)).split())
    placed = list(terms_with_offsets(line))
    terms = [term for term, _ in placed]
    found = sorted(
        (placed[at][1], " ".join(phrase))
        for phrase in phrases
        for at in islice((at for at in range(len(terms)) if _stands_at(phrase, terms, at, prefix)), 100)
    )
    for joined in () if found else (with_words_joined(text), _BREAK.sub("", text)):
        if joined != text:
            return snippet(joined, phrases, prefix, first)
    reach = _SNIPPET_LENGTH - _SNIPPET_BEFORE

    def worth(place: int) -> tuple[int, int]:
        shown = {phrase for other, phrase in found if 0 <= other - place < reach}
        return len(shown.intersection(first)), len(shown)

    centre = max((place for place, _ in found), key=worth, default=0)
    start = max(0, centre - _SNIPPET_BEFORE)
    if start and (space := line.find(" ", start, centre)) > 0:
        start = space + 1
    end = start + _SNIPPET_LENGTH
    if end < len(line) and (space := line.rfind(" ", end - 20, end + 1)) > 0:
        end = space
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _stands_at(phrase: list[str], terms: list[str], at: int, prefix: bool) -> bool:
    """Whether the phrase starts at this term, as it is or broken at the end of a line."""
    if prefix and " ".join(terms[at : at + len(phrase)]).startswith(" ".join(phrase)):
        return True
    return terms[at : at + len(phrase)] == phrase or ["".join(terms[at : at + 2])] == phrase
