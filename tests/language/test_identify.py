import random

import pytest
from support.languages import TEXTS

from ocrtriage.language import classifiers, identify
from ocrtriage.language.identify import is_word, language_of, misread_language, word_share

PROSE = {language: " ".join(lines) for language, lines in TEXTS.items()}
GERMAN_AS_ENGLISH = PROSE["deu"].replace("ü", "ii").replace("ä", "a").replace("ö", "6").replace("ß", "B")


@pytest.fixture(autouse=True, params=["pycld2", "py3langid"])
def _each_classifier(request, monkeypatch):
    pytest.importorskip(request.param)
    classifier = classifiers.by_cld2 if request.param == "pycld2" else classifiers.by_langid
    monkeypatch.setattr(identify, "language_codes", classifier)


@pytest.mark.parametrize("language", ["eng", "deu"])
@pytest.mark.parametrize("first", "aà")
def test_what_a_wrong_character_map_gives_seldom_shows_a_language(language, first):
    text, rng = PROSE[language].lower(), random.Random(0)
    letters = sorted(ord(char) for char in set(text) if char.isalpha())
    alphabet = [ord(first) + at % 26 for at in range(len(letters))]
    maps = (dict(zip(rng.sample(letters, len(letters)), alphabet, strict=True)) for _ in range(50))
    assert sum(language_of(text.translate(wrong)) is not None for wrong in maps) <= 3


@pytest.mark.parametrize("language", TEXTS)
def test_prose_shows_its_language(language):
    assert language_of(PROSE[language]) == language


@pytest.mark.parametrize("text", ["", "12.50 4,512 2024-01-05", "\x00\x01\ud800\ufffe\ue000", "<b>"])
def test_figures_and_junk_show_none(text):
    assert language_of(text) is None


def test_words_are_looked_up_in_any_case_and_without_punctuation():
    tokens = ["Kündigung,", "KÜNDIGUNG", "Kiindigung", "12.50", "zu"]
    assert [is_word(token, ["deu"]) for token in tokens] == [True, True, False, None, None]


@pytest.mark.parametrize("language", ["eng", "deu", "rus", "ell"])
def test_prose_is_words_and_the_same_letters_backwards_are_not(language):
    assert word_share(PROSE[language], [language]) > 0.8
    assert word_share(PROSE[language][::-1], [language]) < 0.3


def test_nothing_is_claimed_without_data():
    assert word_share(PROSE["eng"], ["xx_yy"]) is None


@pytest.mark.parametrize(
    ("text", "read_with", "expected"),
    [
        (GERMAN_AS_ENGLISH, ["eng"], "deu"),
        ("\n".join([*TEXTS["eng"] * 3, GERMAN_AS_ENGLISH, GERMAN_AS_ENGLISH]), ["eng"], "deu"),
        (PROSE["deu"], ["eng", "deu"], None),
        (PROSE["eng"], ["eng"], None),
        (PROSE["eng"], ["deu"], None),
        ("Invoice 4,512\nMüller GmbH\nTotal 12.50", ["eng"], None),
    ],
)
def test_a_page_that_was_read_in_the_wrong_language_is_found_from_its_text(text, read_with, expected):
    assert misread_language(text, read_with) == expected
