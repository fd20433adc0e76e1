"""Find the language of some lines, and which way up they are, by scoring readings of a few."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, product
from typing import NamedTuple

from ocrtriage.language.identify import is_word, language_of, word_share
from ocrtriage.language.names import LATIN, SCRIPTS, script_of_data
from ocrtriage.language.spelling import folded
from ocrtriage.ocr.local.line_reader import LineReader, ReadLine, legibility
from ocrtriage.recognition.lines import LineBox

_SAMPLES, _GLANCE, _SAMPLE_LENGTH = 4, 2, 16  # samples, and line heights in each
_CANDIDATES = 200
_CLEAR, _SURE, LEGIBLE, _POSSIBLE, _MARGIN = 0.9, 0.8, 0.55, 0.4, 0.1
_PROVING_WORDS, _PROVING_SHARE = 4, 0.33
_BORROWED, _OWN_SHARE = 0.7, 0.15
_OWN_LETTER = re.compile(r"[^\W\x00-\x7fー一]")  # those two are what any rule or dash reads as
# No other data of their scripts reads them well enough to tell them by their text.
_UNLIKE_THEIR_SCRIPT = ("vie", "ukr", "chi_tra", "urd")


class Choice(NamedTuple):
    language: str
    layout: int
    upside_down: bool
    score: float = 0.0


def choose(
    layouts: Sequence[Sequence[LineBox]],
    languages: Sequence[str],
    reader: LineReader,
    *,
    aside: bool = False,
    upright: bool = False,
) -> Choice:
    """Choose the language, layout and way up in which sample lines read best.

    The first language and layout, upright, win unless another is clearly better. `upright` tries no turn.
    Lines that stand `aside` from a legible page's text may be in another script or upside down, but not both.
    """
    trials = _Trials([_samples(lines) for lines in layouts], reader)
    found = trials.best_script(languages, aside, upright)
    return found if aside and found.score < LEGIBLE else trials.best_language(found, languages)


def _samples(lines: Sequence[LineBox]) -> list[list[LineBox]]:
    """Pick samples from all over the page: each the start of a long line, or several longer table cells."""
    usual = sorted(line.height for line in lines)[len(lines) // 2] if lines else 0

    def length(line: LineBox) -> float:
        return min(line.length / max(line.height, usual), 2 * _SAMPLE_LENGTH)

    lines = sorted(lines, key=length, reverse=True)[: max(_SAMPLES, min(len(lines) // 3, _CANDIDATES))]
    lines = sorted(lines, key=lambda line: (line.y, line.x))
    # Steps of the golden ratio spread evenly, however few are taken.
    places = dict.fromkeys(int((0.4 + 0.618 * step) % 1 * len(lines)) for step in range(_CANDIDATES) if lines)
    samples: list[list[LineBox]] = []
    for line in (lines[at] for at in places):
        if not samples or sum(map(length, samples[-1])) > 0.75 * _SAMPLE_LENGTH:
            samples.append([])
        samples[-1].append(line.part(0, min(line.length, _SAMPLE_LENGTH * line.height)))
    return samples[:_SAMPLES]


class _Trials:
    """Reads and scores each layout's sample lines under different choices."""

    def __init__(self, samples: Sequence[list[list[LineBox]]], reader: LineReader) -> None:
        self._samples, self._reader = samples, reader

    def best_script(self, languages: Sequence[str], aside: bool, upright: bool) -> Choice:
        """Choose script, layout and way up, trying the first language and then one of each other script."""
        ways = list(product(range(len(self._samples)), (False,) if upright else (False, True)))
        firsts = {script_of_data(language): language for language in reversed(languages)}
        others = [name for name in languages[1:] if name in (*firsts.values(), *_UNLIKE_THEIR_SCRIPT)]
        prior = self._scored(Choice(languages[0], 0, False))
        # A page's headings may read well upright while its body lies on its side.
        for turned in (self._scored(Choice(languages[0], *way)) for way in ways if way[0]):
            if turned.score > max(prior.score + _MARGIN, _POSSIBLE) and self._is_settled(turned):
                return turned
        if self._is_settled(prior):
            return prior
        # A hint that reads worse than Latin data does gets no head start.
        latin = firsts.get(LATIN, languages[0])
        if not aside and self._scored(Choice(latin, 0, False)).score > prior.score:
            return self.best_script(sorted(languages, key=lambda name: name != latin), aside, upright)
        # The best samples may quote the first language, and the worst may be a picture. The next is tried.
        self._samples[0].sort(
            key=lambda sample: _evidence(self._reader.quickly(box, languages[0]) for box in sample)
        )
        self._samples[0][:2] = self._samples[0][1::-1]
        glances = []
        for choice in [
            *(Choice(languages[0], *way) for way in ways[1:]),
            *(Choice(name, *way) for way in ways[: 1 if aside else None] for name in others),
        ]:
            glances.append(self._scored(choice, 1))
            if glances[-1].score >= LEGIBLE and self._is_settled(found := self._scored(choice)):
                return found if found.score > prior.score else prior
        glances = [self._scored(choice, _GLANCE) for choice in sorted(glances, key=_score)[-4:]]
        turned_ways = [Choice(languages[0], *way) for way in ways[1:] if prior.score < _POSSIBLE]
        # Some data is surer than others of marks that it cannot read, so the second network has a say.
        for rivals, least in ((turned_ways, 0), (sorted(glances, key=_score)[-2:], _POSSIBLE)):
            rival = max(map(self._scored, rivals), key=_score, default=prior)
            if rival.score > max(prior.score + _MARGIN / 2, least):
                own, its = (_evidence(self._reader.carefully(self._lines(each))) for each in (prior, rival))
                prior = rival if its > own + _MARGIN else prior
        return prior

    def best_language(self, found: Choice, languages: Sequence[str]) -> Choice:
        """Choose a language in `found`'s script, trying those whose lists have most words, and Fraktur."""
        text, script = self._text(found), script_of_data(found.language)
        akin = [name for name in languages if name != found.language and script_of_data(name) == script]
        own, guess = word_share(text, [found.language]), language_of(text)
        if found.score >= _CLEAR and guess in (None, found.language) and (own or 0) >= _CLEAR:
            return found
        if (
            sum(len(word) > 2 and word.isalpha() for word in text.split()) < _PROVING_WORDS
            and script == LATIN
        ):
            return found
        shares = {name: word_share(text, [name]) or 0 for name in akin}
        rivals = [name for name in sorted(akin, key=shares.__getitem__)[-2:] if shares[name] >= (own or 0)]
        rivals += [name for name in akin if name == guess or name not in SCRIPTS]
        rivals += [name for name in akin if name in _UNLIKE_THEIR_SCRIPT and found.score < _SURE]
        rivals += akin[:1] * (found.language in _UNLIKE_THEIR_SCRIPT)
        tried = [self._scored(found._replace(language=name)) for name in rivals]
        tried = [
            each for each in tried if each.score > _POSSIBLE or each.language not in _UNLIKE_THEIR_SCRIPT
        ]
        return max((found, *tried), key=lambda choice: self._worth(choice) + 0.03 * (choice is found))

    def _worth(self, choice: Choice) -> float:
        """A choice's score, plus bonuses for listed words and for text that is in its language."""
        # Data that lacks a letter is sure of its look-alike, so the words count as much as the chances.
        text = self._text(choice)
        return (
            choice.score
            + 0.3 * (word_share(text, [choice.language]) or 0)
            + 0.1 * (language_of(text) == choice.language)
        )

    def _lines(self, choice: Choice, count: int = _SAMPLES) -> list[ReadLine]:
        boxes = (box.turned(180 * choice.upside_down) for box in chain(*self._samples[choice.layout][:count]))
        return [self._reader.quickly(box, choice.language) for box in boxes]

    def _text(self, choice: Choice, count: int = _SAMPLES) -> str:
        return " ".join(line.text for line in self._lines(choice, count))

    def _scored(self, choice: Choice, count: int = _SAMPLES) -> Choice:
        """The choice with its legibility on `count` samples as its score."""
        # Figures, Latin letters and their look-alikes say nothing for another script.
        text = self._text(choice, count).replace(" ", "")
        has_own_letters = script_of_data(choice.language) != LATIN or choice.language in _UNLIKE_THEIR_SCRIPT
        borrowed = has_own_letters and len(_OWN_LETTER.findall(folded(text))) < _OWN_SHARE * len(text)
        return choice._replace(score=_evidence(self._lines(choice, count)) * (_BORROWED if borrowed else 1))

    def _is_settled(self, choice: Choice) -> bool:
        """Whether a choice needs no rival: it scores high, or gives enough real words."""
        # Poor print scores low in any script, but only its own gives more than a few real words.
        text = self._text(choice)
        words = [word for word in text.split() if len(word) > 3 and word.isalpha()]
        languages = {choice.language, language_of(" ".join(words)) or choice.language}
        listed = {word for word in words if is_word(word, languages)}
        is_much = sum(map(len, listed)) >= _PROVING_SHARE * sum(map(str.isalpha, text))
        return choice.score >= _SURE or (is_much and len(listed) >= _PROVING_WORDS)


def _evidence(lines: Iterable[ReadLine]) -> float:
    """The lines' legibility, with a lone character as unread: any mark reads as one, whichever way is up."""
    return legibility(
        line if sum(map(str.isalnum, line.text)) > 1 else line._replace(words=[]) for line in lines
    )


def _score(choice: Choice) -> float:
    return choice.score
