"""Find the language of some rows of writing, and which way up they are, by reading a few."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ocrtriage.language.identify import is_word, language_of, word_share
from ocrtriage.language.names import ENGLISH, LATIN, SCRIPTS
from ocrtriage.model.ocr import Line
from ocrtriage.ocr.pixels.letters import Box, Pixels
from ocrtriage.ocr.pixels.prepared import Prepared
from ocrtriage.ocr.quality import mean_confidence, share_right

ReadLine = Callable[[Pixels, str], Line]

_SAMPLES, _SAMPLE_LENGTH = 3, 32  # rows, and letter heights of each
_ASIDE_LENGTH = 20
_SURE, _LIKELY, _POSSIBLE, _MARGIN = 0.88, 0.7, 0.55, 0.08
_MOSTLY_WORDS, _PLAINLY_WORDS = 0.6, 0.85
_PLAIN_WORDS = 4
# No other data of their scripts reads them well enough to tell them by their text.
_UNLIKE_THEIR_SCRIPT = ("vie", "ukr", "chi_tra", "urd")


class Choice(NamedTuple):
    language: str
    upside_down: bool
    legible: bool
    """The sample reads as writing in this script."""
    clear: bool = False
    """And with hardly a doubt."""


def choose(
    page: Prepared, rows: Sequence[Box], languages: Sequence[str], read_line: ReadLine, *, aside: bool = False
) -> Choice:
    """The first of the languages is tried first, and wins unless another is clearly better.

    Rows that stand `aside` from a legible page's text are mostly formulas and scrawl, and get fewer tries.
    They may be in another script or upside down, but not both.
    """
    strips = samples(page, rows, _ASIDE_LENGTH if aside else _SAMPLE_LENGTH)

    @cache
    def read(index: int, language: str, flipped: bool) -> Line:
        return read_line(np.rot90(strips[index], 2 * flipped), language)

    def lines(language: str, flipped: bool, count: int = _SAMPLES) -> list[Line]:
        return [read(index, language, flipped) for index in range(min(count, len(strips)))]

    def score(language: str, flipped: bool, count: int = _SAMPLES) -> float:
        """Data for another script may be sure of the little that it reads."""
        if flipped and page.upright:
            return 0
        found = lines(language, flipped, count)
        covered = sum(word.width + word.height / 2 for line in found for word in line.words)
        sureness = mean_confidence(found) * min(1, covered / (0.7 * sum(s.shape[1] for s in strips[:count])))
        # Most data has Latin letters and figures too, which say nothing for its own script.
        text = _text(found).replace(" ", "")
        borrowed = SCRIPTS.get(language, LATIN) != LATIN and sum(map(str.isascii, text)) > 0.75 * len(text)
        return sureness * (0.7 if borrowed else 1)

    def settled(language: str, flipped: bool) -> bool:
        sureness, text = score(language, flipped), _text(lines(language, flipped))
        if sureness >= _SURE or len(text.split()) < 6:
            return sureness >= _SURE
        guesses = {language, language_of(text) or language}
        return sureness >= 0.5 and max(word_share(text, [name]) or 0 for name in guesses) >= _MOSTLY_WORDS

    def search() -> tuple[str, bool]:
        first, *others = _one_of_each_script(languages)
        if settled(first, False):
            return first, False
        if score(first, True, 1) > score(first, False, 1) and settled(first, True):
            return first, True
        best, best_score = (first, False), score(first, False) + _MARGIN
        for flipped in (False,) if aside else (False, True):
            promising = []
            for language in (first, *others):
                if score(language, flipped, 1) >= _LIKELY and settled(language, flipped):
                    return language, flipped
                promising.append((score(language, flipped, 1), language))
            for first_score, language in sorted(promising, reverse=True)[:2]:
                if (not aside or first_score >= _POSSIBLE) and score(language, flipped) > best_score:
                    best, best_score = (language, flipped), score(language, flipped)
            if score(*best) >= _LIKELY + _MARGIN:
                return best
        # The first sample may be the odd one out, as where it names a file in Latin letters.
        for index in range(1, min(2, len(strips))):
            seconds = {name: mean_confidence([read(index, name, best[1])]) for name in (first, *others)}
            rival = max(seconds, key=seconds.__getitem__), best[1]
            best = rival if score(*rival) > best_score else best
        return best

    opening = _text(lines(languages[0], False, 1))
    if score(languages[0], False, 1) >= _SURE and _is_plainly(opening, languages[0]):
        return Choice(languages[0], False, True, True)
    language, flipped = search()
    legible = score(language, flipped) >= _LIKELY or settled(language, flipped)
    if not legible and score(language, flipped) < _POSSIBLE:
        # Some data is surer than others of marks that are no writing.
        return Choice(languages[0], score(languages[0], True) > score(languages[0], False) + _MARGIN, False)
    rivals = _rivals(_text(lines(language, flipped)), language, languages)
    rivals = [name for name in rivals if share_right(lines(name, flipped)) >= _LIKELY]
    language = max([language, *rivals], key=lambda name: share_right(lines(name, flipped)))
    sureness = score(language, flipped)
    return Choice(language, flipped, legible or sureness >= _LIKELY, sureness >= _SURE)


def samples(page: Prepared, rows: Sequence[Box], heights: int = _SAMPLE_LENGTH) -> list[Pixels]:
    """The starts of a few long rows, from all over the page."""
    usual = [row for row in rows if row.height <= 3 * page.height] or rows
    length = round(heights * page.height)
    enough = min(length, sorted(row.width for row in usual)[-_SAMPLES:][0])
    long = [row for row in usual if row.width >= enough]
    places = dict.fromkeys(int(len(long) * share) for share in (0.5, 0.2, 0.8))
    return [page.strip(long[place])[1][:, :length] for place in places]


def _is_plainly(text: str, language: str) -> bool:
    answers = [is_word(token, [language]) for token in text.split()[:-1]]  # the last is cut
    return answers.count(True) >= _PLAIN_WORDS and False not in answers


def _one_of_each_script(languages: Sequence[str]) -> list[str]:
    firsts = {SCRIPTS.get(language): language for language in reversed(languages)}
    return [name for name in languages if name in (*firsts.values(), *_UNLIKE_THEIR_SCRIPT)]


def _rivals(text: str, language: str, languages: Sequence[str]) -> list[str]:
    """The languages that a sample may be in, when it was read in another."""
    guess, share = language_of(text), word_share(text, [language])
    spellings = [guess] if guess and guess != language and guess in languages else []
    akin = [name for name in languages if name != language and SCRIPTS.get(name) == SCRIPTS.get(language)]
    if language in _UNLIKE_THEIR_SCRIPT:
        spellings += akin[:1]  # its data makes another language's text look like its own
    if guess == language or (share is not None and share >= _PLAINLY_WORDS):
        return spellings
    shares = {name: word_share(text, [name]) or 0 for name in akin}
    likeliest = max(shares, key=shares.__getitem__, default=ENGLISH)
    unlike = [name for name in akin if name in _UNLIKE_THEIR_SCRIPT]
    return spellings + unlike + [likeliest] * (shares.get(likeliest, 0) > (share or 0))


def _text(lines: Sequence[Line]) -> str:
    return " ".join(line.text for line in lines)
