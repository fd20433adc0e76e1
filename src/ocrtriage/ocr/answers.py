"""The words in a vision model's answer, without its Markdown and HTML."""

import html
import re
import unicodedata

from ocrtriage.language.spelling import UNSPACED_CHARACTER
from ocrtriage.verification.transcript import Claim

_MOST_CHARACTERS = 50_000  # more than a page holds
_BREAK = r"</(?:p|div|td|th|li|h\d|text)>|<(?:br|nl|fcel|ched)\s?/?>"
_MARKUP = (
    (r"(?s)<(think|script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", ""),
    (_BREAK, "\n"),
    (r"</?(?:b|i|u|em|strong|sup|sub)>", ""),
    (r"</?[A-Za-z][\w-]{0,40}(?:\s[^<>]{0,300})?/?>|<\|\w{1,40}\|>", " "),
    (r"(?m)^ {0,8}(?:```.*|(?:#{1,6}|>|[*+]) )", ""),
    (r"!\[[^\]\n]{0,300}\]\([^)\n]{0,2000}\)", " "),
    (r"\[([^\]\n]{1,300})\]\([^)\n]{0,2000}\)", r"\1"),
    (r"(?i)\[(?:illegible|unreadable|unclear|signature|redacted|logo|image|stamp)[^\]\n]{0,80}\]", " "),
    (r"\*\*|~~|`", ""),
    (r"(?<![\w\\])([*_])(\w[^*_\n]{0,300})\1(?!\w)", r"\2"),
    (r"\\([^\w\s]|_)", r"\1"),
    (r"[|\t]| {3,}|_{2,}|:?-{3,}:?|\.{4,}", "\n"),
)
_REMARK = re.compile(
    r"(?i)\W{0,3}(?:(?:sure|certainly|of course|okay|sorry|unfortunately|note)[,!:]|here(?: is|'s| are)\b"
    r"|let me know|i(?:'m| am) (?:sorry|unable)|i (?:can ?not|can't|hope)"
    r"|(?:the|this) (?:image|picture|page|text|document) (?:is|shows|contains|reads|appears|says)"
    r"|.{0,60}\btranscri(?:be|pt))"
)
_PIECE = re.compile(f"{UNSPACED_CHARACTER.pattern}|(?:(?!{UNSPACED_CHARACTER.pattern}).)+")


def claims_in(answer: str) -> list[Claim]:
    """Strip an answer's markup and split it into words, marking lines that look like the model's remarks."""
    text = answer[:_MOST_CHARACTERS]
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text)
    text = unicodedata.normalize("NFC", html.unescape(re.sub(r"&#\d{8,};?", "", text)))
    claims: list[Claim] = []
    for line in text.splitlines():
        first, is_remark = len(claims), bool(_REMARK.match(line))
        for word in line.split():
            for at, piece in enumerate(_PIECE.findall("".join(filter(str.isprintable, word)))):
                if unicodedata.category(piece[0]) == "Mn" and at:
                    claims[-1] = claims[-1]._replace(text=claims[-1].text + piece)
                else:
                    claims.append(Claim(piece, not at, len(claims) == first, is_remark))
    return claims
