"""Every rule that gives a file its verdict: from its pages, and from its members."""

from collections.abc import Iterable
from typing import NamedTuple

from ocrtriage.model.results import Reason, Result, Verdict

_PAGELESS_TYPES = ("audio/", "video/", "font/", "application/pkcs7-signature")
_PAGELESS_CODES = ("empty", "mac_metadata")


def verdict_for(reasons: Iterable[Reason], *, damaged: bool = False) -> Verdict:
    """The verdict of a file whose pages have these reasons. No answer makes a damaged file SKIP."""
    found = set(reasons)
    if not any(reason.needs_ocr for reason in found):
        return Verdict.PARTIAL if damaged else Verdict.SKIP
    return Verdict.PARTIAL if any(reason.has_text for reason in found) else Verdict.OCR_REQUIRED


class VerdictFacts(NamedTuple):
    """As much of a member's result as its container's verdict depends on."""

    verdict: str | None
    """None while it waits."""
    has_text: bool
    code: str | None = None
    media_type: str | None = None

    @classmethod
    def of(cls, result: Result) -> "VerdictFacts":
        has_text = any(page.reason.has_text for page in result.pages)
        return cls(result.verdict, has_text, result.error.code if result.error else None, result.media_type)

    @property
    def is_unread(self) -> bool:
        """Whether it was not classified, and could hide a scan."""
        if self.verdict == Verdict.UNSUPPORTED:
            return self.code not in _PAGELESS_CODES and not (self.media_type or "").startswith(
                _PAGELESS_TYPES
            )
        return self.verdict is None or not Verdict(self.verdict).judged


def with_members(own: VerdictFacts, members: Iterable[VerdictFacts]) -> VerdictFacts:
    """Combine the verdict of a container's own pages, if it has any, with those of its members."""
    parts = {own, *members}
    has_text = any(part.has_text for part in parts)
    verdicts = {part.verdict for part in parts}
    if own.is_unread:
        return own._replace(has_text=has_text)
    if Verdict.PARTIAL in verdicts or any(part.is_unread for part in parts):
        return VerdictFacts(Verdict.PARTIAL, has_text)
    if Verdict.OCR_REQUIRED in verdicts:
        return VerdictFacts(Verdict.PARTIAL if has_text else Verdict.OCR_REQUIRED, has_text)
    return VerdictFacts(Verdict.SKIP, has_text)


def while_members_wait(own: Verdict) -> Verdict:
    """A container's verdict until its members have theirs."""
    return Verdict.PARTIAL if own is Verdict.SKIP else own
