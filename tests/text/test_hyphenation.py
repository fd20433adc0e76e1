import pytest

from ocrtriage.text.hyphenation import with_words_joined

ENGLISH = "The tenant shall keep the premises in good order, and {} before the end of the month."
GERMAN = "Der Mieter hat die Wohnung in gutem Zustand zu halten, und {} vor dem Ende des Monats."


@pytest.mark.parametrize(
    ("sentence", "broken", "whole"),
    [
        (ENGLISH, "agree-\nment", "agreement"),
        (ENGLISH, "AGREE- \nMENT", "AGREEMENT"),
        (ENGLISH, "zor\u00ad\nblat", "zorblat"),
        (ENGLISH, "in-\ndem-\nnify", "indemnify"),
        (ENGLISH, "well-\nknown", "well-known"),
        (ENGLISH, "harbour-\nrelated", "harbour-related"),
        (ENGLISH, "proof-\nof-concept", "proof-of-concept"),
        (ENGLISH, "zor-\nblat or zor-blat", "zor-blat or zor-blat"),
        (ENGLISH, "pre-\nand post-war", "pre- and post-war"),
        (ENGLISH, "2024-\n17, x -\ny, so-\n\ncalled", "2024-\n17, x -\ny, so-\n\ncalled"),
        (GERMAN, "Schadensersatz-\nansprüche", "Schadensersatzansprüche"),
        (GERMAN, "Baden-\nWürttemberg", "Baden-Württemberg"),
        (GERMAN, "Heiz-\nund Nebenkosten", "Heiz- und Nebenkosten"),
        (ENGLISH, "Siemens AA-\nBASF A-\nBayer BBB-\nford", "Siemens AA-\nBASF A-\nBayer BBB-\nford"),
        (ENGLISH, "7,neg-\nsmith,pos-\njones", "7,neg-\nsmith,pos-\njones"),
        (
            ENGLISH,
            "example.org/re-\nport and clerk@ci-\nty.org",
            "example.org/re-\nport and clerk@ci-\nty.org",
        ),
        (ENGLISH, "a = b-\n    c", "a = b-\n    c"),
        (ENGLISH, "(“agree-\n   ment”), and/or buyer/sel-\nler", "(“agreement”), and/or buyer/seller"),
        ("{}", "дого-\nвор", "договор"),
    ],
)
def test_a_broken_word_is_joined_and_a_compound_keeps_its_hyphen(sentence, broken, whole):
    assert with_words_joined(sentence.format(broken)) == sentence.format(whole)


def test_in_markdown_each_line_may_be_a_paragraph():
    assert with_words_joined("an agree-\n\nment\n\n- item", is_markdown=True) == "an agreement\n\n- item"
