import pytest

from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.audit import compare

PAGE = (
    "The official harbour board met on Monday morning",
    "and approved significant lighthouse repairs before",
    "winter, although the treasurer had firmly warned",
    "that the résumé of its budget would barely cover",
    "them. Several fishermen asked about dredging work,",
    "which was postponed until further surveys arrive.",
)
OWN = "\n".join(PAGE)
PICTURED = "Payment remains overdue since January twelfth"


def finding(lines, own, confidence=0.95):
    read = [Line(tuple(Word(word, confidence, 50, 50, 20, 10) for word in line.split())) for line in lines]
    return compare(read, own, (600, 800)).finding


@pytest.mark.parametrize(
    "own",
    [
        OWN,
        OWN.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("é", "e\u0301"),
        OWN.replace("ar", "a-\nr").replace("ou", "o\u00adu"),
        " ".join(reversed(OWN.split())),
        " ".join(OWN.upper()),
        OWN.replace(" ", ""),
    ],
    ids=["same", "ligatures", "hyphens", "order", "spaced capitals", "no spaces"],
)
def test_the_form_of_the_text_makes_no_difference(own):
    assert finding(PAGE, own) == "clear"
    assert finding([*PAGE, PICTURED], own) == "miss"


def test_less_than_a_line_is_no_miss():
    assert finding([*PAGE, "Acme Holdings Limited"], OWN) == "clear"
    assert finding(["Internationalisation Telecommunications"], "") == "clear"


def test_scattered_misreadings_are_no_miss_until_they_are_many():
    own = OWN
    for word in ("official", "lighthouse", "treasurer", "budget", "fishermen"):
        own = own.replace(word, word[::-1])
    assert finding(PAGE, own) == "clear"
    assert finding(PAGE, OWN.replace("r", "n")) == "miss"


def test_a_picture_that_repeats_the_pages_words_is_a_miss():
    assert finding([*PAGE, PAGE[1]], OWN) == "miss"


def test_a_pictured_line_beside_a_real_one_is_a_miss():
    assert finding([*PAGE[2:], f"{PAGE[0]} {PAGE[1]} {PICTURED}"], OWN) == "miss"


def test_doubtful_words_prove_nothing_either_way():
    assert finding(PAGE, "", confidence=0.5) == "faint"
    assert finding([], "") == "clear"


def test_other_scripts():
    assert (
        finding(["COBET MOCT POCT TOHHA KAMEPA PAKETA TEATP"], "совет мост рост тонна камера ракета театр")
        == "clear"
    )
    hebrew = "הוועדה אישרה אתמול תקציב חדש לשיפוץ המגדלור"
    assert (finding([hebrew], hebrew[::-1]), finding([hebrew], "")) == ("clear", "miss")
    assert finding(["港口 委员会 星期一 批准 灯塔 维修 预算"], "") == "miss"
