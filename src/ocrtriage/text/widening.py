"""Search for words that a page spells differently, as OCR may: the extra index terms, and the queries.

After a page's terms, the index has marked ones for its recognised words:

    ≈smith≈srnith   `srnith` may be `smith`: that was the runner-up
    ≈≡8c1≈bcl       `bcl` is part of a code, and has this look-alike key. Just `≈≡317` if it is its own key
    ≈¿srnith        OCR was unsure of `srnith`

They have no positions. So FTS5 only proposes the pages for a phrase, and `Widening.found_in` decides.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ocrtriage.language.terms import look_alike_key, terms_of
from ocrtriage.model.ocr import NativeMatch, OcrResult, OcrWord
from ocrtriage.text.terms import Query

MARK = "≈"
_CODE, _UNSURE, _JOINT = f"{MARK}≡", f"{MARK}¿", "·"
_UNSURE_BELOW = 0.9
_DIGIT = re.compile(r"\d")
_CAPITALS = re.compile("[A-Z]{2}")
_NUMBER = re.compile(
    r"(?<!\d)(?<!\d[.,])(?!0)(?:\d{1,3}([,.'’٬ ])(?:\d{2,3}\1)*\d{3}|\d{4,18})(?!\d)"
)  # the whole part
# Where digits are grouped: nowhere, by thousands, and by lakhs and crores.
_GROUPINGS = tuple(map(re.compile, ("(?!)", r"\B(?=(?:\d{3})+$)", r"\B(?=(?:\d\d)*\d{3}$)")))
# The lengths from which one more edit is allowed: in any word, and in one that OCR was unsure of.
_EDITS_IN_WORDS, _EDITS_IN_FIGURES = ((5, 8, 14), (4, 6, 10, 14)), ((5,), (4, 10))
_MOST_ZEROS = 8

Neighbours = Mapping[str, Mapping[str, int]]
"""For each of a query's terms, what a page may have in its place, with the number of edits."""


def other_readings(reading: OcrResult | None) -> list[str]:
    """The runner-up readings of a page's words, each once."""
    return list(dict.fromkeys(other for word in _recognised(reading) for other in word.runner_up.split()))


def marked_terms(reading: OcrResult | None) -> str:
    """The extra index terms for a page's recognised words, as the module's docstring lists them."""
    return " ".join(dict.fromkeys(term for word in _recognised(reading) for term in _marked(word)))


def _recognised(reading: OcrResult | None) -> list[OcrWord]:
    return [word for word in reading.words if word.native_match is not NativeMatch.VISIBLE] if reading else []


def _marked(word: OcrWord) -> Iterator[str]:
    """Yield one word's marked terms: for its runner-up, for its look-alike key, and for OCR's doubt."""
    has_digit, is_unsure = _DIGIT.search(word.text), word.confidence < _UNSURE_BELOW
    is_code = has_digit or _CAPITALS.search(word.text)
    if not (is_code or is_unsure or word.runner_up) or not (terms := terms_of(word.text)):
        return
    for reading in dict.fromkeys([word.runner_up, *word.runner_up.split()]):
        pairs = _paired(terms_of(reading), terms)
        yield from (f"{MARK}{other}{MARK}{term}" for other, term in pairs if other != term)
    for term in terms if is_code else ():
        key = look_alike_key(term)
        # Without a digit, "IS" and "SO" are words, and not 15 and 50.
        if _DIGIT.search(key) and (has_digit or not key.isdigit()):
            yield f"{_CODE}{key}" if key == term else f"{_CODE}{key}{MARK}{term}"
    if is_unsure:
        yield from (_UNSURE + term for term in terms)


def _paired(others: Sequence[str], terms: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each term of another reading, with what the word has in its place."""
    if len(others) == len(terms):
        yield from zip(others, terms, strict=True)
    elif others:
        yield _JOINT.join(others), _JOINT.join(terms)
        unshared = _JOINT.join([term for term in terms if term not in others] or terms)
        yield from ((other, unshared) for other in others if other not in terms)


def _most_edits(term: str) -> tuple[int, int]:
    """How far a page's word may be from this term: any word, and one that OCR was unsure of."""
    steps = _EDITS_IN_FIGURES if term.isdigit() else _EDITS_IN_WORDS
    return bisect(steps[0], len(term)), bisect(steps[1], len(term))


def neighbours_of(query: Query, terms_of_length: Callable[[int], Sequence[str]]) -> Neighbours:
    """Look through the index's terms for those that are a few edits from the query's."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import extract

    wanted = {term: _most_edits(term) for phrase in query.phrases for term in phrase}
    found = {term: _with_other_zeros(term) for term in wanted}
    lengths = {
        term: range(len(term) - most, len(term) + most + 1) for term, (_, most) in wanted.items() if most
    }
    for length in set[int]().union(*lengths.values()):
        terms = terms_of_length(length)
        for term, (most_if_sure, most) in wanted.items():
            if length in lengths.get(term, ()):
                close = extract(term, terms, scorer=Levenshtein.distance, score_cutoff=most, limit=None)
                for other, edits, _ in close:
                    if edits:
                        found[term].setdefault(
                            other if edits <= most_if_sure else _UNSURE + other, int(edits)
                        )
    return found


def _with_other_zeros(term: str) -> dict[str, int]:
    """A number with other counts of leading zeros, each as one edit. Empty for any other term."""
    bare = term.lstrip("0") if term.isdigit() else ""
    padded = ("0" * zeros + bare for zeros in range(_MOST_ZEROS + 1) if bare)
    return {other: 1 for other in padded if other != term}


class _Wanted(NamedTuple):
    """One term of a query, and what else may stand for it."""

    term: str
    is_prefix: bool
    starts: tuple[str, ...]
    """The prefixes of the marked terms that name a stand-in for it."""
    others: frozenset[str]
    """Whole terms, marked or not."""

    @property
    def fts_others(self) -> list[str]:
        return [*(f'"{start}"*' for start in self.starts), *(f'"{other}"' for other in self.others)]

    @property
    def fts(self) -> str:
        return _either([f'"{self.term}"' + "*" * self.is_prefix, *self.fts_others])

    def forms(self, terms: Set[str], marked: str) -> list[str]:
        """This term, and the page's terms that may be it. Each but a prefix ends in a space."""
        found = []
        for start in self.starts:
            if start in marked:
                found += [start + rest.partition(" ")[0] for rest in marked.split(f" {start}")[1:]]
        if self.others:
            found += sorted(self.others & terms)
        forms = [self.term if self.is_prefix else f"{self.term} "]
        for term in found:
            form = term.rpartition(MARK)[2].lstrip(_CODE + _UNSURE).replace(_JOINT, " ") + " "
            forms += [form] * (form not in forms)
        return forms


class Widening:
    """A query widened to runner-ups, look-alikes, other groupings of digits, and up to `edits` edits."""

    def __init__(self, query: Query, neighbours: Neighbours, edits: int) -> None:
        self._query = query
        words = (word for typed in query.typed for word in typed.split() if _DIGIT.search(word))
        in_codes = {term for word in words for term in terms_of(word)}

        def wanted(term: str, is_prefix: bool) -> _Wanted:
            end, key = "" if is_prefix else MARK, look_alike_key(term)
            starts = [f"{MARK}{term}{end}"]
            others = {other for other, count in neighbours.get(term, {}).items() if count <= edits}
            if term in in_codes and _DIGIT.search(key):
                starts.append(f"{_CODE}{key}{end}")
                others |= {f"{_CODE}{key}"} if key != term else set()
            return _Wanted(term, is_prefix, tuple(starts), frozenset(others))

        self._phrases = [
            [
                [wanted(term, query.prefix and at == len(terms)) for at, term in enumerate(terms, 1)]
                for terms in _spellings(typed, run_together=edits > 0)
            ]
            for typed in query.typed
        ]
        self._has_others = any(wanted.others for ways in self._phrases for way in ways for wanted in way)

    @property
    def fts(self) -> str:
        """An FTS5 query for the pages that may match this way, and do not match as typed."""
        query = self._query
        wide = (" OR " if query.any_of else " AND ").join(
            _either([" AND ".join(wanted.fts for wanted in spelling) for spelling in spellings])
            for spellings in self._phrases
        )
        if self.needs_check:  # or each page that has a phrase's words anywhere would have to be checked
            others = [
                o for ways in self._phrases for way in ways for wanted in way for o in wanted.fts_others
            ]
            regrouped = [way for ways in self._phrases for way in ways[1:]]
            others += [f'"{" ".join(w.term for w in way)}"' + "*" * query.prefix for way in regrouped]
            wide = f"({wide}) AND {_either(others)}"
        return f"({wide}) NOT ({query.fts_either_way})"

    @property
    def needs_check(self) -> bool:
        """Whether positions count, so that `fts` may propose pages that do not match."""
        return self._query.near is not None or any(len(way) > 1 for ways in self._phrases for way in ways)

    def found_in(self, indexed: str) -> list[list[str]]:
        """The query's phrases as this page's indexed terms spell them. Empty if the page does not match."""
        text, mark, tail = indexed.partition(MARK)
        text, marked = f" {text} ", f" {mark}{tail}"
        terms = set(indexed.split() if self._has_others else ())
        found = []
        for spellings in self._phrases:
            present: list[str] = []
            for spelling in spellings:
                present += _present(spelling, text, terms, marked)
            if not (present or self._query.any_of):
                return []
            found.append(present)
        if self._query.near is not None:
            found = [_near_each_other(found, text, self._query.near)]
        return [each.split() for each in dict.fromkeys(each for present in found for each in present)]


def _spellings(typed: str, *, run_together: bool) -> list[list[str]]:
    """A phrase's terms as typed, with its numbers grouped in each way, as one runner-up, and run together."""
    text = unicodedata.normalize("NFKC", typed)
    spellings = [terms_of(text), *(terms_of(_regrouped(text, gaps)) for gaps in _GROUPINGS)]
    spellings += [[joint.join(spellings[0])] for joint in (_JOINT, "")[: 1 + run_together]]
    return [list(terms) for terms in dict.fromkeys(map(tuple, spellings))]


def _regrouped(text: str, gaps: re.Pattern[str]) -> str:
    return _NUMBER.sub(lambda number: gaps.sub(" ", re.sub(r"\D", "", number[0])), text)


def _either(expressions: Sequence[str]) -> str:
    return f"({' OR '.join(expressions)})"


def _present(spelling: Sequence[_Wanted], text: str, terms: Set[str], marked: str) -> list[str]:
    """The parts of the text that may be this phrase, with a space before, and after unless it is a prefix."""
    found = [" "]
    for wanted in spelling:
        forms = wanted.forms(terms, marked)
        found = [start + form for start in found for form in forms if start + form in text]
        if not found:
            break
    return found


def _near_each_other(found: Sequence[Sequence[str]], text: str, most: int) -> list[str]:
    """One part for each phrase, with at most so many terms between the first and the last, or else none."""
    places = sorted(
        (match.start(), index, part)
        for index, parts in enumerate(found)
        for part in parts
        for match in re.finditer(f"(?={re.escape(part)})", text)
    )
    latest: dict[int, tuple[int, str]] = {}
    position = offset = 0
    for start, index, part in places:
        position, offset = position + text.count(" ", offset, start), start
        latest[index] = max(latest.get(index, (0, "")), (position + len(part.split()), part))
        if len(latest) == len(found) and position - min(latest.values())[0] <= most:
            return [latest[index][1] for index in sorted(latest)]
    return []
