"""Fonts whose map from codes to text is changed. A spoiler takes the font's letters, most common first."""

import string
import unicodedata
from collections import Counter
from contextlib import suppress

from ocrtriage.pdf.to_unicode import to_unicode

from . import fonts
from .page import Unfit

ALPHABETS = [
    string.ascii_lowercase,
    "абвгдежзиклмнопрстуфхцчшыя",
    "αβγδεζηθικλμνξοπρστυφχψω",
    "àáâãäåæçèéêëìíîïðñòóôõö",
]
SPACING_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        "`´ˆ˜˘˙¨˚˝ˇ¸˛",
        strict=True,
    )
)


def script(char):
    return unicodedata.name(char, "?").split()[0]


def _letters(texts):
    return [text for text in texts if len(text) == 1 and text.isalpha()]


def shifted(texts, rng):
    step = rng.choice([-29, -3, -1, 1, 2, 3, 29])
    return {text: chr(ord(text) + step) for text in texts if len(text) == 1 and " " < text < "\ud7a4"}


def shuffled(texts, rng):
    groups = {}
    for letter in _letters(texts):
        groups.setdefault((script(letter), letter.isupper()), []).append(letter)
    return {
        a: b for group in groups.values() for a, b in zip(group, rng.sample(group, len(group)), strict=True)
    }


def swapped(texts, rng):
    """One letter reads as another, or two or three change places."""
    common = _letters(texts)[:18]
    if len(common) < 3:
        raise Unfit
    count = rng.randint(1, 3)
    ring = rng.sample(common, max(count, 2))
    return {ring[at]: ring[at - 1] for at in range(count)}


def letters_lost(texts, rng):
    letters, blank = _letters(texts), rng.choice([None, None, "\0", " "])
    chosen = rng.sample(letters[:18], min(len(letters), rng.randint(1, 4))) if rng.random() < 0.7 else letters
    return {letter: blank or chr(0xE000 + at) for at, letter in enumerate(chosen)}


def _accented(texts):
    parts = {text: unicodedata.normalize("NFD", text) for text in _letters(texts) if text < "\u2000"}
    return {text: part for text, part in parts.items() if unicodedata.combining(part[-1]) and part[1:]}


def accents_dropped(texts, rng):
    return {text: part[0] for text, part in _accented(texts).items()}


def accents_wrong(texts, rng):
    """Another accent, or the letter as a Western code page has it."""
    if rng.random() < 0.4:
        return {text: text.encode("cp1250", "ignore").decode("latin-1") or text for text in _accented(texts)}
    return {
        text: unicodedata.normalize(
            "NFC", part[0] + rng.choice([m for m in "\u0300\u0301\u0302\u0308" if m not in part])
        )
        for text, part in _accented(texts).items()
    }


def accents_apart(texts, rng):
    order = rng.choice([1, -1])
    return {
        text: "".join([unicodedata.normalize("NFC", part[:-1]), SPACING_ACCENTS[part[-1]]][::order])
        for text, part in _accented(texts).items()
        if part[-1] in SPACING_ACCENTS
    }


def ligatures(texts, rng):
    joined = [text for text in texts if text.isalpha() and len(unicodedata.normalize("NFKC", text)) > 1]
    return {text: rng.choice("!#$%&5?@ÞßŒ®¯˚Ɵ") for text in joined}


def digits_wrong(texts, rng):
    step = rng.randint(1, 9)
    return {digit: str((int(digit) + step) % 10) for digit in string.digits}


def digits_lost(texts, rng):
    blank = rng.choice([None, " ", "\0"])
    return {digit: blank or chr(0xF730 + int(digit)) for digit in string.digits}


def other_script(texts, rng):
    letters = _letters(texts)
    alphabet = rng.choice([other for other in ALPHABETS if not set(other) & set(letters[:3])])
    return {letter: alphabet[ord(letter) % len(alphabet)] for letter in letters}


def _scope(page, degree, rng):
    if not degree.endswith("font"):
        return page.passage(degree, rng)
    ranked = Counter(run.font for run in page.runs for _ in run.codes).most_common()
    choices = ranked[:1] if degree == "main font" else [entry for entry in ranked[1:] if entry[1] >= 50]
    if not choices:
        raise Unfit
    font = rng.choice(choices)[0]
    return [run for run in page.runs if run.font == font]


def remap(spoiler, page, degree, rng):
    """Where only some lines are spoiled, they get their own copy of the font."""
    runs, meanings = _scope(page, degree, rng), fonts.meanings(page)
    counts = Counter(meanings[run.font][code] for run in runs for code in run.codes)
    new = spoiler([text for text, _ in counts.most_common()], rng) if spoiler else {}
    if spoiler and sum(counts[text] for text in new) < 8:
        raise Unfit
    copies = {}
    for name in dict.fromkeys(run.font for run in runs):
        font = page.fonts[name].copy()
        font.ToUnicode = page.pdf.make_stream(
            to_unicode({c: new.get(t, t) for c, t in meanings[name].items()})
        )
        copies[name] = page.add("/Font", font)
    return _refont(page, runs, copies)


def _refont(page, runs, copies):
    if {run for run in page.runs if run.font in copies} != set(runs):
        return page.written(page.content({run: run.shown(font=copies[run.font]) for run in runs}))
    for name, copy in copies.items():
        page.fonts[name] = page.fonts[copy]
    return page.written(page.content({}))


def unmap(page, degree, rng):
    runs, copies = _scope(page, degree, rng), {}
    for name in dict.fromkeys(run.font for run in runs):
        font = page.fonts[name].copy()
        if "/ToUnicode" in font:
            del font.ToUnicode
        copies[name] = page.add("/Font", font)
    return _refont(page, runs, copies)


def renumber(page, degree, rng):
    changes = {}
    for name, texts in fonts.meanings(page).items():
        with suppress(Unfit):
            page.fonts[name], new = fonts.renumbered(page.pdf, page.fonts[name], texts)
            changes |= {
                r: r.shown([new.get(item, item) for item in r.items]) for r in page.runs if r.font == name
            }
    if len(changes) < len(page.runs) / 3:
        raise Unfit
    return page.written(page.content(changes))


SPOILERS = [
    shifted, shuffled, swapped, letters_lost, accents_dropped, accents_wrong, accents_apart,
    ligatures, digits_wrong, digits_lost, other_script,
]  # fmt: skip
