"""Text as the search index sees it. Pages and queries go through the same steps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ocrtriage.language.terms import terms_of, terms_with_offsets
from ocrtriage.text.hyphenation import around_joined_words, with_words_joined

_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)[-\u00ad\u2010] *\n(\w+)")
_SNIPPET_BEFORE, _SNIPPET_LENGTH = 40, 120


def index_terms(text: str) -> str:
    """The terms to index for a text. A phrase is then found with its broken words whole or in halves."""
    return " ".join(terms_of(" ".join([with_broken_words(text), *around_joined_words(text)])))


def with_broken_words(text: str) -> str:
    """The text, followed by each word that is broken at a line's end, joined."""
    return " ".join([text, *(start + end for start, end in _BROKEN_WORD.findall(text))])


def phrases_of(words: Iterable[str], *, as_phrase: bool = False) -> list[list[str]]:
    """Split a query's words into phrases of terms. `O'Brien` and `2024-17` are each a phrase of two."""
    text = " ".join(words)
    return [terms for word in ([text] if as_phrase else text.split()) if (terms := terms_of(word))]


class Query(NamedTuple):
    phrases: list[list[str]]
    excluded: list[list[str]]
    prefix: bool = False
    """Each phrase's last term may be the start of a word. What is excluded is always whole."""
    any_of: bool = False

    @property
    def fts(self) -> str:
        """The query in FTS5's syntax."""
        wanted = _fts_query(self.phrases, " OR " if self.any_of else " ", self.prefix)
        return f"({wanted}) NOT ({_fts_query(self.excluded, ' OR ')})" if self.excluded else wanted

    @property
    def fts_either_way(self) -> str:
        """An FTS5 query for the pages that are found, and those that have an excluded word."""
        return f"({self.fts}) OR {_fts_query(self.excluded, ' OR ')}" if self.excluded else self.fts


def _fts_query(phrases: Iterable[Sequence[str]], operator: str, prefix: bool = False) -> str:
    """Join quoted phrases with an operator.

    Terms hold no quotes, and inside quotes nothing is an operator.
    """
    return operator.join(f'"{" ".join(terms)}"' + "*" * prefix for terms in phrases)


def snippet(text: str, phrases: Sequence[list[str]], prefix: bool = False) -> str:
    """One line of the text, around the place where most of the phrases meet."""
    line = " ".join(_BROKEN_WORD.sub(r"\1-\2", unicodedata.normalize("NFKC", text)).split())
    placed = list(terms_with_offsets(line))
    terms = [term for term, _ in placed]
    found = [
        (placed[at][1], index)
        for at in range(len(terms))
        for index, phrase in enumerate(phrases)
        if _stands_at(phrase, terms, at, prefix)
    ][:200]
    if not found and (joined := with_words_joined(text)) != text:
        return snippet(joined, phrases, prefix)
    reach = _SNIPPET_LENGTH - _SNIPPET_BEFORE
    centre = max(
        (place for place, _ in found),
        key=lambda place: len({index for other, index in found if 0 <= other - place < reach}),
        default=0,
    )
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
