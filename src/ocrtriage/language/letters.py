"""Reduce text to what two extractions of it can be compared by."""

import unicodedata


def bare_letters(text: str) -> str:
    """Letters and digits alone, without accents or ligatures."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
