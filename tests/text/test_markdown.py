"""Markdown reads as the page does, once it is rendered."""

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from support.typeset import Sheet

from ocrtriage.text.markdown.documents import document_page
from ocrtriage.text.markdown.tidy import escaped, with_own_numbers

COUNTS = "1. Denied.", "2. Denied.", "5. Admitted.", "6. Denied.", "1. Again."


def rendered(markdown):
    return BeautifulSoup(MarkdownIt("commonmark").enable("strikethrough").render(markdown), "lxml")


def numbers(markdown):
    return [
        int(item.parent.get("start", 1)) + len(item.find_previous_siblings("li"))
        for item in rendered(markdown).select("ol > li")
    ]


def test_numbered_paragraphs_keep_their_numbers():
    page = Sheet().lines(COUNTS, 72, 200, step=20).markdown
    text = document_page(1, "\n".join(COUNTS), None).markdown
    html = document_page(1, "\n".join(COUNTS), "<p>".join(COUNTS)).markdown
    assert numbers(page) == numbers(text) == numbers(html) == [1, 2, 5, 6, 1]
    assert numbers(with_own_numbers("1. a\n   1. b\n   4. c\n2. d\n   1. e")) == [1, 1, 4, 2, 1]


@pytest.mark.parametrize("markdown", ["1. a\n2. b\n\nText\n\n1. c", "```\n1. a\n1. b\n```"])
def test_what_is_numbered_soundly_stays_as_it_is(markdown):
    assert with_own_numbers(markdown) == markdown


@pytest.mark.parametrize("text", [r"\\host\share", "`a` ~~b~~", "AT&amp;T", "# of units", "> 5 mg"])
def test_a_documents_words_do_not_act_as_markup(text):
    markdown = document_page(1, text, f"<p>{text.replace('&', '&amp;')}</p>").markdown
    assert rendered(markdown).text.strip() == text


def test_two_ranges_strike_nothing_out():
    """GitHub takes single tildes too."""
    assert escaped("10~20 and 30~40") == r"10\~20 and 30\~40"
