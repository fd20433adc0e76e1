import pytest
from support.languages import TEXTS

from ocrtriage.language.identify import is_word, language_of, misread_language, word_share

PROSE = {language: " ".join(lines) for language, lines in TEXTS.items()}
GERMAN_AS_ENGLISH = PROSE["deu"].replace("ü", "ii").replace("ä", "a").replace("ö", "6").replace("ß", "B")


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
