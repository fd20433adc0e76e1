"""How good a reading is. An engine that ends without an error has not yet proved anything."""

from collections.abc import Iterable, Sequence

from ocrtriage.model.ocr import Line, NativeMatch, OcrResult, OcrStatus, Word

_SURE_WORD = 0.6
# A stamp, a signature or a watermark that the engine passes over stays under one of these.
_UNREAD_LETTERS, _UNREAD_SHARE = 40, 1 / 3


def assess(
    page: int, engine: str, lines: Sequence[Line], min_confidence: float, unread_letters: int
) -> OcrResult:
    """Rate what OCR added. A crisp stamp or body text must not vouch for the poor scan beside it."""
    words = [word for word in _words(lines) if _characters([word])]
    rated = [word for word in words if word.native_match is not NativeMatch.VISIBLE]
    if not rated:
        return OcrResult(
            page=page, engine=engine, outcome=OcrStatus.EMPTY, lines=tuple(lines if words else ())
        )
    confidence = round(sum(word.confidence * _characters([word]) for word in rated) / _characters(rated), 3)
    much_unread = unread_letters >= max(
        _UNREAD_LETTERS, _UNREAD_SHARE * (unread_letters + _characters(rated))
    )
    outcome = (
        OcrStatus.VERIFIED if confidence >= min_confidence and not much_unread else OcrStatus.LOW_CONFIDENCE
    )
    return OcrResult(page=page, engine=engine, outcome=outcome, confidence=confidence, lines=tuple(lines))


def sure_characters(lines: Sequence[Line]) -> int:
    return _characters(word for word in _words(lines) if word.confidence >= _SURE_WORD)


def doubtful_share(lines: Sequence[Line]) -> float:
    """The share of letters and digits that are in doubtful words; 1 if nothing was read."""
    return 1 - sure_characters(lines) / max(1, _characters(_words(lines)))


def _words(lines: Sequence[Line]) -> Iterable[Word]:
    return (word for line in lines for word in line.words)


def _characters(words: Iterable[Word]) -> int:
    """Letters and digits only: rules, dust and dot leaders read as punctuation."""
    return sum(character.isalnum() for word in words for character in word.text)
