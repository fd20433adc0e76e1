import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrtriage.archive.search import query_of
from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.text.terms import index_terms, snippet
from ocrtriage.text.widening import Widening, marked_terms, neighbours_of, other_readings


def reading(text, match=None):
    """`word|other` has a runner-up, `word|one+two` has two, and OCR was unsure of `word?`."""
    parts = (word.replace("+", " ").partition("|") for word in text.split())
    words = (
        OcrWord(w.rstrip("?"), 0.5 if "?" in w else 0.99, 0, 0, 9, 9, match, other) for w, _, other in parts
    )
    return OcrResult(page=1, engine="", outcome=OcrStatus.VERIFIED, lines=(OcrLine(tuple(words)),))


def found(page, *words, native=False, not_=(), **options):
    """What the page has for the widened query, or "exact", or None."""
    read = reading(page, NativeMatch.VISIBLE if native else None)
    query = query_of(words, not_, **{"phrase": False, "prefix": False, "any_of": False} | options)
    plain = index_terms(read.text)
    neighbours = query.fuzzy and neighbours_of(query, lambda n: [t for t in plain.split() if len(t) == n])
    widening, terms = Widening(query, neighbours or {}, 9 * query.fuzzy), f"{plain} {marked_terms(read)}"
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5 (terms, tokenize = 'ascii')")
        db.execute("INSERT INTO t VALUES (?)", (terms,))
        exact, proposed = (
            db.execute("SELECT 1 FROM t(?)", (q,)).fetchone() for q in (query.fts, widening.fts)
        )
    phrases = widening.found_in(terms)
    if exact:
        assert phrases and not proposed
        return "exact"
    if not not_ and (phrases or not widening.needs_check):
        assert bool(phrases) == bool(proposed)
    return (proposed and ", ".join(map(" ".join, phrases))) or None


@pytest.mark.parametrize(
    ("page", "words", "expected"),
    [
        ("ref BCl-0317", "BC1-0317", "bcl 0317"),
        ("ref 8C1-O3I7", "BC1-0317", "8c1 o3i7"),
        ("ref ВС1-0317", "BC1-0317", "вс1 0317"),
        ("ref BCI only", "BC1", "bci"),
        ("order 50-123", "SO-123", "50 123"),
        ("IT IS SO", "15", None),
        ("FAIL 2", "fall", None),
        ("0317 BCl", "BC1-0317", None),
        ("Mr Srnith|Smith signed", "smith signed", "srnith, signed"),
        ("Mr Srnith|Smith signed", "smith sealed", None),
        ("Mr Srnith|Smith signed", "smit", None),
        ("paid 147|14.7 each", "14.7", "147"),
        ("paid 14.7|147 each", "147", "14 7"),
        ("Mr SmithJones|Smith-Jones", "jones", "smithjones"),
        ("call 555-0142FAX|555-0142_FAX", "555-0142", "555 0142fax"),
        ("Mr Srnith|Smith+Smyth", "smyth", "srnith"),
        ("Mr VanDyke|Van+Dyke", "van-dyke", "vandyke"),
        ("on 5/3/70|5/3/79", "5/3/79", "5 3 70"),
        ("批准年度报吿|批准年度报告", "报告", "报 吿"),
        ("Lindqvlst?", "Lindqvist", None),
        ("1:12-cv-04817", "12-cv-4817", None),
    ],
)
def test_by_default_only_recognised_words_are_widened(page, words, expected):
    assert found(page, words) == expected
    assert found(page, words, native=True) is None


@pytest.mark.parametrize("native", [False, True])
def test_a_number_is_found_however_its_digits_are_grouped(native):
    spellings = "$1234567.40", "1,234,567.40", "1.234.567,40", "1 234 567,40", "1'234'567.40", "12,34,567.40"
    for page in spellings:
        assert all(found(page, typed, phrase=True, native=native) for typed in spellings)
        assert found(page, "1234567.41", native=native) is None
    assert found("13,912.40", "3912.40", native=native) is None


@pytest.mark.parametrize(
    ("page", "words", "expected"),
    [
        ("1:12-cv-04817", "12-cv-4817", "12 cv 04817"),
        ("ABC 4817", "0004817", "4817"),
        ("BC10317", "BC1-0317", "bc10317"),
        ("Lundquist", "Lindqvist", "lundquist"),
        ("Nevak", "Novak", "nevak"),
        ("Hovvard", "Howard", None),
        ("Hovvard?", "Howard", "hovvard"),
        ("2018", "2019", None),
        ("2018?", "2019", "2018"),
        ("cat?", "car", None),
    ],
)
def test_fuzzy_allows_more_for_long_and_unsure_words(page, words, expected):
    assert found(page, words, fuzzy=True) == expected


def test_the_options_combine():
    page = "The tenant Srnith|Smith pays the depasit|deposit to Lindqvlst by May"
    assert found(page, "smith pays the deposit", phrase=True) == "srnith pays the depasit"
    assert found(page, "smith deposit", phrase=True) is None
    assert found(page, "depos tenan", prefix=True) == "depasit, tenan"
    assert found(page, "smith landlord", any_of=True) == "srnith"
    assert found(page, "smith", not_=["may"]) is None
    assert found(page, "tenant", not_=["smith"]) == "exact"
    assert found(page, "may tenant", near=7) == "exact" == found(page, "may tenant", near=10**30)
    assert found(page, "may tenant", near=6) is None
    assert found(page, "lindqvist smith", near=4, fuzzy=True) == "lindqvlst, srnith"
    assert found(page, "lindqvist smith", near=3, fuzzy=True) is None
    assert found(page, "tenant smith", "the deposit", near=1, phrase=True) == "tenant srnith, the depasit"
    assert found(page, "NEAR(tenant may)", near=9, fuzzy=True) is None


WORDS = st.sampled_from(["a", "b", "ab", "1", "l1", "000", "1000", "a-b", "abbab", "ababb", '"*', "≈", "·"])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.tuples(WORDS, st.sampled_from(["|", "?|"]), WORDS).map("".join) | WORDS, max_size=8),
    st.lists(WORDS, max_size=2),
    st.fixed_dictionaries(dict.fromkeys(("phrase", "prefix", "fuzzy"), st.booleans())),
    st.sampled_from([{}, {"any_of": True}, {"near": 0}, {"near": 2}]),
)
def test_the_index_and_the_check_agree(page, words, flags, mode):
    """`found` compares them. The last word keeps the query from being empty."""
    assert found(" ".join([*page, "b"]), "b", **flags, **mode) == "exact"
    found(" ".join(page), *words, "1000", **flags, **mode)
    found(" ".join(page), "ab", *words, **flags, **mode)


def test_the_snippet_prefers_the_word_that_differs():
    text = "The lease and rent. " + "Filler words here. " * 20 + "Srnith signed."
    assert "Srnith" in snippet(text, [["lease"], ["rent"], ["srnith"]], first=["srnith"])


def test_other_readings_come_once_each():
    assert other_readings(reading("a|b c d|b e|f+g")) == ["b", "f", "g"]
