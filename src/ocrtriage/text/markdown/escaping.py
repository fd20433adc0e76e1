"""Keeps a document's words from acting as markup."""

import re

from ocrtriage.text.markdown.tidy import _CONTROLS, _inert

_SPECIAL = re.compile(r"[\\`*_<\[\]~&\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe]")


def escaped(text: str) -> str:
    """Words of a line, so that they read the same."""
    if not _SPECIAL.search(text):
        return text
    return _inert(re.sub(r"[\\`*_]|~(?=~)|&(?=#?\w+;)", r"\\\g<0>", _CONTROLS.sub("", text)))
