import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtriage.text.terms import Query, index_terms, phrases_of, snippet


def finds(text, words, **options):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5 (terms, tokenize = 'ascii')")
    db.execute("INSERT INTO t VALUES (?)", (index_terms(text),))
    query = Query(phrases_of([words], **options), []).fts
    return bool(query and db.execute("SELECT 1 FROM t WHERE t MATCH ?", (query,)).fetchone())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Le café", "CAFE"),
        ("Le cafe\u0301 noir", "café"),
        ("Łódź Straße", "lodz strasse"),
        ("the ﬁnal ｒｅｐｏｒｔ", "final report"),
        ("Городской СОВЕТ", "совет"),
        ("市议会批准了年度报告。", "报告"),
        ("市议会批准了年度报\n告。", "年度报告"),
        ("第3季度PDF文件", "pdf"),
        ("会議のデータです", "データ"),
        ("서울에서", "서울"),
        ("भारत सरकार।", "सरकार"),
        ("كَتَبَ", "كتب"),
        ("the light-\nhouse", "lighthouse"),
        ("a well-\nknown fact", "well-known"),
        ("light\u00adhouse", "lighthouse"),
        ("Mr O’Brien", "o'brien"),
        ("this AND that", 'AND "that'),
        ("near (and) far", "NEAR(and far)"),
        ("terms: none", "terms:none -none ^terms*"),
    ],
)
def test_found(text, words):
    assert finds(text, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("harbour", "harbour OR lease"),
        ("harbour", "harbour NOT lease"),
        ("harbour", "harb*"),
        ("告诉报社", "报告"),
        ("भारत", "भरत"),
        ("case 17 of 2024", "2024-17"),
    ],
)
def test_not_found(text, words):
    assert not finds(text, words)


def test_a_phrase_keeps_its_order():
    assert finds("force\nmajeure", "force majeure", as_phrase=True)
    assert not finds("majeure force", "force majeure", as_phrase=True)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text())
def test_any_text_finds_itself(text):
    assert finds(text, text) == bool(phrases_of([text]))


def test_the_snippet_shows_where_the_words_meet_as_they_are_written():
    text = "A café. " + "Filler words here. " * 20 + "The Café\nLease ends. " + "More filler. " * 20
    shown = snippet(text, [["cafe"], ["lease"]])
    assert "The Café Lease ends." in shown
    assert shown[0] == shown[-1] == "…"
    assert len(shown) <= 122


BROKEN = """Alpha signed the agree-
ment with the landlord and
the tenant shall
not under any terms
be liable for damage or
the cost of main-
tenance, says MEMOR-
ANDVM 12 by Omega"""


@pytest.mark.parametrize(
    ("phrase", "is_found"),
    [
        ("the agreement with the landlord and the tenant shall not under any terms be liable", True),
        ("maintenance says memorandvm 12", True),
        ("the tenant shall be liable", False),
        ("omega agreement", False),
        ("omega alpha", False),
        ("agreement maintenance", False),
    ],
)
def test_broken_words_hide_no_phrase_and_make_none(phrase, is_found):
    assert finds(BROKEN, phrase, as_phrase=True) == is_found
