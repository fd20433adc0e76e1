"""Choose a line's text word by word. Each network scores the other's reading, and the word list has a say."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from ocrtriage.language.identify import is_word
from ocrtriage.language.spelling import reordered
from ocrtriage.recognition.decoding import Token, decode, readings, text_of
from ocrtriage.recognition.frames import Frames
from ocrtriage.verification.chances import WordEvidence, chance_of

_UNSURE_LOSS = 0.03  # from which other readings are searched for
_HOPELESS_LOSS, _CLOSE = 3.0, 4.0
# How much each network's loss counts. Tesseract's are often sure and wrong, so large ones count less.
_FIRST_WEIGHT, _FIRST_WEIGHT_IN_FIGURES = 1.5, 0.6
_LISTED_BONUS, _ODD_COST, _FOREIGN_COST = 4.0, 1.5, 1.5
_ODD = re.compile(r"[a-zß-ÿ][A-Z]|[^\W\d_]\d+[a-z]|[a-z]\d[^\W\d_]|\w[|\[\]{}!]\w|\ufffd")


class ChosenWord(NamedTuple):
    token: Token
    chance: float
    runner_up: str
    evidence: WordEvidence
    unchecked: bool = False


class _Option(NamedTuple):
    score: float
    text: str
    losses: tuple[float, ...]


def first_reading(frames: Frames, languages: Sequence[str]) -> list[ChosenWord]:
    """Decode a line by one network's likeliest labels, and give each word its chance of being right."""
    if not (tokens := decode(frames)):
        return []
    parts = [frames.between(*span) for span in pairwise(_cuts(tokens, frames))]
    losses = [part.loss(token.text) for token, part in zip(tokens, parts, strict=True)]
    line_loss, words = fmean(min(loss, _HOPELESS_LOSS) for loss in losses), []
    for token, loss in zip(tokens, losses, strict=True):
        evidence = WordEvidence(token.text, (loss,), _is_listed(token.text, languages), line_loss)
        words.append(ChosenWord(token, chance_of(evidence), "", evidence))
    return words


def reconsidered(
    words: Sequence[ChosenWord], first: Frames, second: Frames | None, languages: Sequence[str]
) -> list[ChosenWord]:
    """Choose the words of a stretch again, among both networks' readings and their alternatives.

    `words` were decoded from `first`. `second` is another network's frames for that stretch, if there is one.
    """
    own, other = [word.token for word in words], decode(second) if second else []
    line_loss = words[0].evidence.line_loss if words else _HOPELESS_LOSS
    own_cuts, other_cuts = _cuts(own, first), _cuts(other, second or first)
    gaps = list(_shared_gaps(own, other)) if second else [(at, 0) for at in range(len(own) + 1)]
    chosen: list[ChosenWord] = []
    for (start, other_start), (end, other_end) in pairwise(gaps):
        groups = own[start:end], other[other_start:other_end]
        parts = [first.between(own_cuts[start], own_cuts[end]) if own else first]
        if second:
            parts.append(second.between(other_cuts[other_start], other_cuts[other_end]) if other else second)
        texts = [text_of(group) for group in groups[: len(parts)]]
        losses = [part.loss(text) for part, text in zip(parts, texts, strict=True)]
        # Where the last network is sure, only the word list could speak for another reading.
        if losses[-1] >= _UNSURE_LOSS or (
            texts[0] != texts[-1] and _is_listed(texts[-1], languages) is False
        ):
            texts += [
                text
                for part, loss in zip(parts, losses, strict=True)
                if loss < _HOPELESS_LOSS
                for text in readings(part)
            ]
        chosen += _choose(groups, parts, texts, languages, line_loss)
    if chosen and words:  # the second network did not see what comes before
        chosen[0] = chosen[0]._replace(token=chosen[0].token._replace(after_space=own[0].after_space))
    return chosen


def stretch_of(words: Sequence[ChosenWord], span: range, frames: Frames) -> tuple[float, float]:
    """Return where the words in `span` start and end, in pixels. The outer ones take in the margins."""
    cuts = _cuts([word.token for word in words], frames)
    return cuts[span.start] if span.start else 0, cuts[span.stop] if span.stop < len(words) else math.inf


def words_between(words: Sequence[ChosenWord], start: float, end: float) -> list[ChosenWord]:
    """Return the words whose middles lie from `start` to `end`, in pixels along the line."""
    return [word for word in words if start <= (word.token.start + word.token.end) / 2 < end]


def _cuts(tokens: Sequence[Token], frames: Frames) -> list[float]:
    """Return the positions before, midway between and after the tokens, in pixels along the line."""
    inner = ((before.end + after.start) / 2 for before, after in pairwise(tokens))
    return [frames.left, *inner, frames.place(len(frames.probabilities))]


def _shared_gaps(own: Sequence[Token], other: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield index pairs at which both readings can be split: the start, each shared gap, and the end."""
    yield 0, 0
    at = other_at = 1
    while at < len(own) and other_at < len(other):
        if own[at].start < other[other_at - 1].end:
            at += 1
        elif other[other_at].start < own[at - 1].end:
            other_at += 1
        else:
            if own[at].after_space == other[other_at].after_space or not (
                own[at].text.isascii() and other[other_at].text.isascii()
            ):
                yield at, other_at
            at, other_at = at + 1, other_at + 1
    if own or other:
        yield len(own), len(other)


def _choose(
    groups: Sequence[Sequence[Token]],
    parts: Sequence[Frames],
    texts: Sequence[str],
    languages: Sequence[str],
    line_loss: float,
) -> Iterator[ChosenWord]:
    """Yield the words of the best-scoring of `texts`, with their chances and runners-up.

    `groups` has what each network read in one place, and `parts` has its frames there.
    """
    weight = _FIRST_WEIGHT_IN_FIGURES if any(map(str.isdigit, text_of(groups[-1]))) else _FIRST_WEIGHT
    best, *others = sorted(
        (_option(text, parts, languages, weight) for text in dict.fromkeys(texts)), reverse=True
    )
    rival = next((option for option in others if _letters(option.text) != _letters(best.text)), None)
    words = best.text.split()
    rivals = rival.text.split() if rival and best.score - rival.score < _CLOSE else []
    losses = tuple(loss / max(len(words), 1) for loss in best.losses)
    for at, token in enumerate(_placed(words, groups)):
        evidence = WordEvidence(token.text, losses, _is_listed(token.text, languages), line_loss)
        runner_up = rivals[at] if len(rivals) == len(words) and rivals[at] != token.text else ""
        yield ChosenWord(token, chance_of(evidence), runner_up, evidence)


def _option(text: str, parts: Sequence[Frames], languages: Sequence[str], first_weight: float) -> _Option:
    """Score a candidate by the networks' losses and the word list. One that lacks its script has no say."""
    able = [part.alphabet.spells(text) for part in parts]
    losses = tuple(part.loss(text) for part, can in zip(parts, able, strict=True) if can or not any(able))
    if len(losses) == 2:
        fit = first_weight * math.log1p(losses[0]) + losses[1]
    else:
        fit = losses[0] + _FOREIGN_COST * (not able[0])
        # PP-OCR gives one Greek letter for a whole word of a script that it lacks.
        fit += 3 * _FOREIGN_COST * (not able[0] and len(text) < len(text_of(decode(parts[0]))) / 2)
    words = text.split()
    listed = sum(len(word) for word in words if _is_listed(word, languages[:1])) / max(
        sum(map(len, words)), 1
    )
    return _Option(_LISTED_BONUS * listed - _ODD_COST * len(_ODD.findall(text)) - fit, text, losses)


def _placed(words: Sequence[str], groups: Sequence[Sequence[Token]]) -> Iterator[Token]:
    """Position words where a network saw as many, or else in proportion to their lengths."""
    tokens = [token for group in groups for token in group]
    after_space = next(group[0].after_space for group in reversed(groups) if group)
    if like := next((group for group in reversed(groups) if len(group) == len(words)), None):
        spans = [(token.start, token.end) for token in like]
    else:
        start, end = min(token.start for token in tokens), max(token.end for token in tokens)
        step, spans = (end - start) / max(len(" ".join(words)), 1), []
        for word in words:
            spans.append((start, start + step * len(word)))
            start += step * (len(word) + 1)
    for at, (word, span) in enumerate(zip(words, spans, strict=True)):
        yield Token(word, *span, after_space or at > 0)


def _is_listed(text: str, languages: Sequence[str]) -> bool | None:
    return is_word(reordered(text), languages)


def _letters(text: str) -> list[str]:
    """Return the text's case-folded words, which is all that a search would tell apart."""
    return re.findall(r"\w+", text.casefold())
