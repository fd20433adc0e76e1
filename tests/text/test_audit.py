import re

import pytest

from ocrtriage.model.ocr import Doubt, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.text.audit.check import check_page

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
GERMAN = (
    "Die Behörde hat den Vertrag über die neue Brücke am Montag gelesen",
    "und der Händler hat die Gebühren der Schule danach sofort bezahlt",
    "weil seine Rechnung schon seit dem letzten Winter offen gewesen ist",
    "und niemand in der Stadt die Straße noch einmal bauen möchte",
)
RUSSIAN = "совет города вчера одобрил новый договор о ремонте моста через реку около старого театра"


def finding(lines, own, confidence=0.95, language="eng", **result):
    words = ([OcrWord(word, confidence, 50, 50, 20, 10) for word in line.split()] for line in lines)
    read = tuple(OcrLine(tuple(line), language=language) for line in words)
    reading = OcrResult(page=1, engine="tesseract", outcome=OcrStatus.VERIFIED, lines=read, **result)
    return check_page(reading, own, (600, 800)).finding


@pytest.mark.parametrize(
    "own",
    [
        OWN,
        OWN.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("é", "e\u0301"),
        re.sub(r"\b(\w{3})(\w{3})", "\\1-\n\\2", OWN),
        OWN.replace("ou", "o\u00adu"),
        " ".join(reversed(OWN.upper().split())),
        re.sub(r"(\w{7,})", r"\1¹", OWN),
    ],
    ids=["same", "ligatures", "hyphens", "soft hyphens", "order and case", "footnotes"],
)
def test_what_a_search_passes_over_makes_no_difference(own):
    assert finding(PAGE, own) == "clear"
    assert finding([*PAGE, PICTURED], own) == "miss"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace(" ", ""),
        " ".join,
        lambda text: text[::-1],
        lambda text: text.replace("fi", "Ɵ"),
        lambda text: text.replace("o", "\u043e"),
        lambda text: text.replace("l", "1"),
    ],
    ids=["no spaces", "spaced", "backwards", "ligatures", "Cyrillic o", "ones"],
)
def test_words_that_a_search_does_not_find_are_a_miss(spoil):
    assert finding(PAGE * 5, "\n".join([spoil(OWN), *PAGE * 4])) == "miss"


@pytest.mark.parametrize(
    "accents", [("a", "o", "u"), ("¨a", "¨o", "¨u"), ("á", "ó", "ú")], ids=["dropped", "apart", "misread"]
)
def test_accents_count(accents):
    own = "\n".join(GERMAN)
    spoiled = own.translate(dict(zip(map(ord, "äöü"), accents, strict=True)))
    assert [finding(GERMAN, text, language="deu") for text in (own, spoiled)] == ["clear", "miss"]


def test_accents_that_ocr_left_out_do_not():
    assert finding(PAGE, OWN.replace("o", "ő")) != "miss"


def test_less_than_a_line_is_no_miss():
    assert finding([*PAGE, "Acme Holdings Limited"], OWN) == "clear"
    assert finding(["Internationalisation Telecommunications"], "") == "clear"


def test_scattered_errors_count_when_they_are_the_native_texts():
    spoiled = OWN
    for word in ("official", "lighthouse", "treasurer", "budget", "fishermen"):
        spoiled = spoiled.replace(word, word[::-1])
    assert finding(PAGE, spoiled) == "miss"
    assert finding(spoiled.splitlines(), OWN) == "clear"


def test_a_name_misread_in_every_row_is_one_error():
    assert finding([*PAGE, *["Niesia"] * 20], OWN + " Njesia" * 20) == "clear"


def test_figures_count_unless_few_of_many_differ():
    figures = [f"{number * 7919 % 10000:04}.50" for number in range(100)]
    rows = [f"{line} {figure}" for line, figure in zip(PAGE, figures, strict=False)]
    assert finding(rows, "\n".join(rows)) == "clear"
    assert finding(rows, re.sub(r"\d", "", "\n".join(rows))) == "miss"
    assert finding(rows, "\n".join(rows).replace(".50", ".80")) == "miss"
    misread = [figure.replace(".50", ".80") if at % 15 == 0 else figure for at, figure in enumerate(figures)]
    assert finding(misread, " ".join(figures)) == "clear"


def test_a_picture_that_repeats_the_pages_words_is_a_miss():
    assert finding([*PAGE, PAGE[1]], OWN) == "miss"


def test_a_pictured_line_beside_a_real_one_is_a_miss():
    assert finding([*PAGE[2:], f"{PAGE[0]} {PAGE[1]} {PICTURED}"], OWN) == "miss"


def test_a_page_that_was_not_read_is_not_clear():
    assert finding(PAGE, "", confidence=0.5) == "faint"
    assert finding(PAGE[:1], OWN) == finding([], OWN) == "faint"
    assert finding([], "", doubt=Doubt.UNREAD_WRITING) == "faint"
    assert finding(PAGE, OWN, confidence=0.5) == finding([], "") == "clear"


def test_a_page_that_was_read_in_another_language_is_not_clear():
    assert finding(PAGE, OWN, missing_language="tam") == "unchecked"
    assert finding(GERMAN, "\n".join(GERMAN)) == "unchecked"
    assert finding(["COBET ropoxa BYepa OHOOPHI HOBBIM HOroBop peMOHTe"], RUSSIAN) == "unchecked"
    assert finding(PAGE, RUSSIAN) == "miss"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("rus", RUSSIAN),
        ("heb", "הוועדה אישרה אתמול תקציב חדש לשיפוץ המגדלור"),
        ("hin", "जिला सचिव ने किताबों की सूची पर विचार किया और समिति ने योजना को वापस लिया"),
    ],
)
def test_other_scripts(language, text):
    assert [finding([text], own, language=language) for own in (text, text[::-1])] == ["clear", "miss"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("chi_sim", "港口 委员会 星期一 批准 灯塔 维修 预算"),
        ("kor", "항만 위원회는 월요일에 등대 수리 예산을 승인했다"),
        ("tha", "คณะกรรมการ ท่าเรือ อนุมัติ งบประมาณ ซ่อมแซม ประภาคาร"),
    ],
)
def test_spaces_make_no_difference_where_search_ignores_them(language, text):
    found = [finding([text], own, language=language) for own in (text.replace(" ", ""), " ".join(text), "")]
    assert found == ["clear", "clear", "miss"]


def test_a_clause_without_spaces_is_many_words():
    clauses = [
        "항만위원회는월요일에등대수리예산을승인했다",
        "회계담당자는자금이부족할것이라고경고했다",
        "여러어부들이준설작업에대하여질문을했다",
        "그작업은추가조사가끝날때까지연기되었다",
    ]
    misread = [clause[:-1] + "타" for clause in clauses]
    assert finding(misread, "\n".join(clauses), language="kor") == "clear"
    assert finding(clauses, "\n".join(clauses[1:]), language="kor") == "miss"


def test_lone_formulas_that_differ_are_no_miss():
    formulas = ["Read(v)", "Degread(RWm,k)", "Degwrite(RWm,k)", "Radread(RWm,k)"]
    assert finding([*PAGE * 2, *formulas], f"{OWN} {OWN}") == "clear"


def test_spaces_between_thousands_make_no_difference():
    own = "1\u202f833 12 500,75 4 100 250 98 311 7 665 10 014"
    assert finding(["1833 12500,75 4100250 98311 7665 10014"], own) == "clear"
