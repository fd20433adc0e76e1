"""Joining the words that are broken at a line's end."""

import re

from ocrtriage.language.identify import is_word, languages_of
from ocrtriage.language.wordlist import word_list

_SOFT_HYPHEN = "\u00ad"
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"  # with accents and vowel signs
_BROKEN = rf"(?<!{_LETTERS})({_LETTERS}{{{{2,}}}})([-{_SOFT_HYPHEN}\u2010]) *{{}} *(?=({_LETTERS}{{{{2,}}}}))"
_IN_TEXT, _IN_MARKDOWN = (re.compile(_BROKEN.format(gap)) for gap in (r"\n", r"\n\n?"))
_LAST_HYPHEN = re.compile(rf"[-{_SOFT_HYPHEN}\u2010] *\n")  # many times quicker to look for
_COMPOUND = re.compile(rf"(?<!{_LETTERS})(?=({_LETTERS}+-{_LETTERS}+))")
# What stands around a word in an address, in code or in a row of values, and not in prose.
_DATA_BEFORE, _DATA_AFTER = re.compile(r"(?:[@=\d\t]|\S[.,;:]|[./]\w*/)\Z"), re.compile(r"[@=\t]|[.,;:]\w")
_SHORTEST_IN_CAPITALS = 6  # shorter ones are codes and grades, such as "AA-"
# They write compounds as one word, so no list has them all.
_COMPOUNDING = frozenset({"afr", "dan", "deu", "est", "fin", "hun", "isl", "nld", "nor", "swe"})
# As in "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller", "tai", "és"})


def with_words_joined(text: str, *, is_markdown: bool = False) -> str:
    """Join the words that are broken at a line's end. The hyphen goes, unless there is evidence for it."""
    broken = _IN_MARKDOWN if is_markdown else _IN_TEXT
    if not (_LAST_HYPHEN.search(text) and broken.search(text)):
        return text
    languages, compounds = languages_of(text)[:1], set(_COMPOUND.findall(text.lower()))

    def joined(match: re.Match[str]) -> str:
        """What replaces a word's first half, its hyphen and the line break."""
        start, hyphen, end = match.groups()
        before, after = (
            text[max(match.start() - 20, 0) : match.start()],
            text[match.end(3) : match.end(3) + 2],
        )
        if hyphen == _SOFT_HYPHEN:
            return start
        if _DATA_BEFORE.search(before) or _DATA_AFTER.match(after):
            return match[0]
        if start.isupper():
            is_whole = end.isupper() and len(start + end) >= _SHORTEST_IN_CAPITALS
            return start if is_whole and is_word(start + end, languages) else match[0]
        if end[0].isupper() or f"{start}-{end}".lower() in compounds:
            return start + hyphen
        is_in_chain = before.endswith("-") or (after[:1] == "-" and after[1:].isalpha())
        return start + _joint(start, end, is_in_chain, languages).replace("-", hyphen)

    return broken.sub(joined, text)


def _joint(start: str, end: str, is_in_chain: bool, languages: list[str]) -> str:
    """What goes between a broken word's halves: a hyphen or nothing. A chain is like "state-of-the-art"."""
    is_whole = is_word(start + end, languages)
    if end in _CONJUNCTIONS and not is_whole:
        return "-" if is_in_chain else "- "
    if any(f"{start}-{end}" in (word_list(language) or ()) for language in languages):
        return "-"
    if is_whole or not _COMPOUNDING.isdisjoint(languages):
        return ""
    return "-" if is_in_chain or (is_word(start, languages) and is_word(end, languages)) else ""
