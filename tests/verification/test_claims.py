import pytest
from support.frames import frames_of

from ocrtriage.verification.claims import TextStatus, verify

RIGHT, WRONG, UNKNOWN = TextStatus


@pytest.mark.parametrize(
    ("claim", "statuses"),
    [
        ("paid 577.09 today", [RIGHT, RIGHT, RIGHT]),
        ("paid 377.09 today", [RIGHT, WRONG, RIGHT]),
        ("pad 577.09 todays", [WRONG, RIGHT, WRONG]),
        ("paid 577.09 t0day", [RIGHT, RIGHT, UNKNOWN]),
        ("päid 577.09 today", [UNKNOWN, RIGHT, RIGHT]),
        ("paid " * 20, [UNKNOWN] * 20),
    ],
)
def test_each_word_of_a_claim_is_right_wrong_or_unknown(claim, statuses):
    assert [word.status for word in verify(claim, frames_of("paid 577.09 today"))] == statuses


def test_an_unsure_network_refutes_nothing():
    blur = dict.fromkeys("aeos", 0.25)
    assert [word.status for word in verify("a bridge", frames_of("a b", *[blur] * 5))] == [RIGHT, UNKNOWN]


def test_a_wrong_word_comes_with_its_place_and_what_stands_there():
    word = verify("the bridge fell", frames_of("the ledger fell"))[1]
    assert (word.reading, word.start, word.end) == (
        "ledger",
        pytest.approx(42, abs=6),
        pytest.approx(126, abs=6),
    )
