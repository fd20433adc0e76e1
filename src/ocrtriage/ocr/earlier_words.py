"""A vision model's reading takes the place of a page's earlier one, so it must lose none of its words."""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from ocrtriage.language.terms import terms_of
from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus, OcrWord

_SURE = 0.9


def with_earlier_words(new: OcrResult, earlier: OcrResult) -> OcrResult:
    """Add to `new` the words that only the `earlier` reading has, as from another engine, model or language.

    Such a word becomes a runner-up of the word in its place, or the main word if only it is sure.
    Where `new` has no word, it goes on an added line, which may lower the outcome.
    """
    if new.outcome is OcrStatus.FAILED:
        return new
    words, added = list(new.words), list[OcrLine]()
    known = Counter(term for word in words for term in terms_of(f"{word.text} {word.runner_up}"))
    findable = set(known)
    x, y, width, height = np.array([(w.x, w.y, w.width, w.height) for w in words]).reshape(-1, 4).T
    for line in earlier.lines:
        (dx, dy), homeless = line.direction, list[OcrWord]()
        for word in line.words:
            is_kept = (terms := Counter(terms_of(word.text))) <= known
            known.subtract(terms if is_kept else ())
            if is_kept and findable.issuperset(terms_of(word.runner_up)):
                continue
            if earlier.font_maps:  # it is native text only with those maps
                word = replace(word, native_match=None, confidence=min(word.confidence, 0.99))
            along, across = (
                abs((x - word.x) * dx + (y - word.y) * dy),
                abs((y - word.y) * dx - (x - word.x) * dy),
            )
            near = np.flatnonzero(
                (2 * along < width + word.width) & (2 * across < np.maximum(height, word.height))
            )
            if not len(near):
                homeless += [] if is_kept else [word]
                continue
            at = int(near[along[near].argmin()])
            first, second = words[at], word
            if not is_kept and word.confidence >= _SURE > first.confidence:
                first, second = second, first
            others = dict.fromkeys(f"{first.runner_up} {second.text} {second.runner_up}".split())
            words[at] = replace(first, runner_up=" ".join(text for text in others if text != first.text))
        added += [replace(line, words=tuple(homeless))] * bool(homeless)
    rest = iter(words)
    lines = [replace(line, words=tuple(next(rest) for _ in line.words)) for line in new.lines]
    new = replace(new, lines=(*lines, *added))
    # Words that only the earlier reading has are as doubtful as it was.
    is_doubtful = any(word.confidence < _SURE for line in added for word in line.words)
    if (added and new.outcome is OcrStatus.EMPTY) or (is_doubtful and new.outcome is OcrStatus.VERIFIED):
        return replace(new, outcome=earlier.outcome, doubt=earlier.doubt)
    return new
