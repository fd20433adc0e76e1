"""The verifier, on frames that a real network gave and on made-up ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.frames import frames_of
from support.recorded_frames import LINES, recorded

from ocrtriage.language.lexicon import lexicon_of
from ocrtriage.verification.claims import verify
from ocrtriage.verification.results import TextStatus

RIGHT, UNKNOWN, WRONG = TextStatus
TENANT, NAMES, AUTHORS, CHANGE, DANISH, CODE = LINES


def check(claim, line, **options):
    return verify(claim, recorded(line) if isinstance(line, str) else line, lexicon_of(("eng",)), **options)


def refuted(claim, line, **options):
    return [word.reading for word in check(claim, line, **options).words_that_are(WRONG)]


@pytest.mark.parametrize("line", LINES)
def test_a_true_claim_is_borne_out(line):
    found = check(line, line)
    assert found.legible
    assert found.is_all_right


@pytest.mark.parametrize(
    ("claim", "line", "lost"),
    [
        ("The tenant paid 377.09 on time", TENANT, ["577.09"]),
        ("The tenant paid 577. 09 on time", TENANT, ["577.09"]),
        ("The tcnant paid 577.09 on time", TENANT, ["tenant"]),
        ("The tenant pa1d 577.09 on time", TENANT, ["paid"]),
        ("The t\u0435nant paid 577.09 on time", TENANT, ["tenant"]),
        ("The te\ufffdant paid 577.09 on time", TENANT, ["tenant"]),
        ("The tenantpaid 577.09 on time", TENANT, ["tenant", "paid"]),
        ("The tenant\ufffdpaid 577.09 on time", TENANT, ["tenant", "paid"]),
        ("The ten ant paid 577.09 on time", TENANT, ["tenant"]),
        ("The t e n a n t paid 577.09 on time", TENANT, ["tenant"]),
        ("The tnanet paid 577.09 on time", TENANT, ["tenant"]),
        ("The paid 577.09 on time", TENANT, ["tenant"]),
        ("Oyelaran signed for Wojtyxzka", NAMES, ["wojtyczka"]),
        ("net change 20.11 in total", CHANGE, ["0.11"]),
        ("dettehusetliggervedfjorden", DANISH, ["dette", "huset", "ligger", "fjorden"]),
    ],
)
def test_a_word_that_a_search_of_the_claim_would_miss_refutes_it(claim, line, lost):
    assert [word for word in refuted(claim, line) if word != "ved"] == lost


def test_look_alikes_in_a_refuted_word_are_to_blame():
    found = check("the foiiowlng letter", frames_of("the following letter"))
    assert [at for at, status in enumerate(found.characters) if status is not RIGHT] == [6, 7, 10]


@pytest.mark.parametrize("claim", ["the tenan signed here", "the tenant igned here"])
def test_a_space_beside_a_lost_letter_is_not_borne_out(claim):
    found = check(claim, frames_of("the tenant signed here"))
    assert found.characters[claim.index(" ", 4)] is UNKNOWN


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        ("THE TENANT PAID 577,09 ON TIME", TENANT),
        ("The tenant, paid (577.09) on time", TENANT),
        ("Oyélaran signed for Wojtyćzka", NAMES),
        ("0yeIaran signed for Wojtyczka", NAMES),
        ("Brown1 and Clarke2 agree", AUTHORS),
        ("\ufffdBrown and Clarke\ufffd agree", AUTHORS),
    ],
)
def test_case_signs_look_alikes_note_marks_and_accents_that_the_network_lacks_refute_nothing(claim, line):
    assert refuted(claim, line) == []


def test_a_letter_that_the_network_lacks_is_not_vouched_for():
    claim = "Oyelaran signed for Wojtyćzka"
    found = check(claim, NAMES)
    assert [word.status for word in found.words] == [RIGHT, RIGHT, RIGHT, UNKNOWN]
    assert found.characters[claim.index("ć")] is UNKNOWN


def test_garbage_is_illegible_and_none_of_its_characters_is_borne_out():
    found = check(r"u S \ Q S ] S N a ^ S Z R \ ", AUTHORS)
    assert not found.legible
    assert found.is_mostly_wrong
    assert RIGHT not in found.characters


def test_only_the_wrong_character_of_a_word_is_blamed():
    claim = "The tcnant paid 577.09 on time"
    assert [claim[at] for at, status in enumerate(check(claim, TENANT).characters) if status] == ["c"]


def test_a_word_at_a_cut_edge_refutes_nothing():
    claim = "rown and Clarke agr"
    assert refuted(claim, AUTHORS) == ["brown", "agree"]
    assert refuted(claim, AUTHORS, cut=(True, False)) == ["agree"]
    assert refuted(claim, AUTHORS, cut=(True, True)) == []


def test_another_claim_for_the_same_picture_can_clear_a_word():
    found = check("The tcnant pald 377.09 on time", TENANT).unless_right_in(check("tenant paid", TENANT))
    assert [word.reading for word in found.words_that_are(WRONG)] == ["577.09"]


def test_an_unsure_network_refutes_nothing():
    blur = dict.fromkeys("aeos", 0.25)
    assert [word.status for word in check("the bridge", frames_of("the b", *[blur] * 5)).words] == [
        RIGHT,
        UNKNOWN,
    ]


def test_a_wrong_word_comes_with_its_place_in_the_claim_and_in_the_picture():
    word = check("the bridge fell", frames_of("the ledger fell")).words[1]
    assert (word.reading, word.places) == ("ledger", range(4, 10))
    assert (word.start, word.end) == (pytest.approx(42, abs=6), pytest.approx(126, abs=6))


def test_right_to_left_text_is_claimed_in_the_order_in_which_it_is_typed():
    frames = frames_of("שלום עולם"[::-1], letters=" שלוםע")
    assert check("שלום עולם", frames).is_all_right
    assert refuted("שלום עולם"[::-1], frames) == ["עולם", "שלום"]


@given(st.text(max_size=30), st.sampled_from(LINES), st.tuples(st.booleans(), st.booleans()))
def test_any_claim_gets_a_status_for_each_character(claim, line, cut):
    found = check(claim, line, cut=cut)
    assert len(found.characters) == len(claim)
    assert all(-1 <= word.places.start < word.places.stop <= len(claim) for word in found.words)


def test_a_lost_character_in_a_word_that_is_read_badly_is_not_taken_for_a_sign():
    blur = dict.fromkeys("aeos", 0.25)
    claim = "the de\ufffdned terms"
    assert check(claim, frames_of("the dene", blur, blur, " terms")).characters[6] is UNKNOWN


@pytest.mark.parametrize(("claim", "shown", "lost"), [("prèsident", "président", 1), ("créés", "crées", 0)])
def test_another_accent_refutes_only_a_claim_that_is_no_word(claim, shown, lost):
    found = verify(claim, frames_of(shown, letters=" cdeinprstéè"), lexicon_of(("fra",)))
    assert len(found.words_that_are(WRONG)) == lost
