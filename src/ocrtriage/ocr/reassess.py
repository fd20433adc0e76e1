"""Hold a stored reading, whose outcome rests on the engine's confidence alone, to the present rules."""

from msgspec.structs import replace

from ocrtriage.language.identify import language_of
from ocrtriage.model.ocr import Doubt, NativeMatch, OcrResult, OcrStatus
from ocrtriage.model.results import Reason
from ocrtriage.ocr.quality import assess, with_chances


def reassess(stored: OcrResult, read_with: str, reason: Reason | None) -> OcrResult:
    """Rate a stored reading by the present rules, which can only lower it, and set its language."""
    # `read_with` names the languages that it was read in, and is empty for a cloud engine.
    if not read_with or stored.outcome not in (OcrStatus.VERIFIED, OcrStatus.LOW_CONFIDENCE):
        return replace(stored, language=language_of(stored.text))
    lines = with_chances(replace(line, language=read_with) for line in stored.lines)
    now = assess(stored.page, stored.engine, lines, 0, 0)
    # Such a reading took the place of the page's sound words too.
    replaced_sound_text = reason is Reason.GARBLED_TEXT and any(
        word.native_match is NativeMatch.VISIBLE for word in stored.words
    )
    if stored.outcome is OcrStatus.VERIFIED and not now.doubt and not replaced_sound_text:
        return replace(stored, language=now.language)
    return replace(stored, outcome=OcrStatus.LOW_CONFIDENCE, doubt=Doubt.OUTDATED, language=now.language)
