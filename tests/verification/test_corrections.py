"""The choice between a local word and a vision model's."""

from types import SimpleNamespace

import pytest

from ocrtriage.recognition.decoding import Token
from ocrtriage.verification.chances import WordEvidence
from ocrtriage.verification.consensus import ChosenWord
from ocrtriage.verification.corrections import corrected


def chosen(own, chance, claim, margin):
    """The claim fits the ink worse than the local word by `margin`."""
    local = ChosenWord(Token(own, 0, 90, True), chance, "", WordEvidence(own, (0,), None, 0))
    frames = SimpleNamespace(loss={own: 0.5, claim: 0.5 + margin}.get, alphabet=SimpleNamespace(spells=bool))
    [word] = corrected([local], [Token(claim, 0, 90, True)], lambda: [frames], weak=False)
    return word


@pytest.mark.parametrize(
    ("own", "claim"), [("3%", "-3%"), ("1.500", "1,500"), ("$40", "£40"), ("19 34", "19.34"), ("-7", "7")]
)
def test_another_sign_currency_or_separator_is_no_agreement(own, claim):
    stands, yields = chosen(own, 0.8, claim, margin=5), chosen(own, 0.8, claim, margin=1)
    assert (stands.token.text, stands.chance, stands.runner_up) == (own, 0.8, "")
    assert (yields.token.text, yields.unchecked, yields.runner_up) == (claim, True, own)


@pytest.mark.parametrize(
    ("own", "claim"),
    [("-3%", "\u22123%"), ("$4.50", "$ 4. 50"), ("2019.¹⁴", "2019.14"), ("BC-12,", "BC 12"), ("1-2", "1- 2")],
)
def test_the_same_figure_may_be_typed_in_another_way(own, claim):
    word = chosen(own, 0.8, claim, margin=1)
    assert (word.token.text, word.chance > 0.95) == (own, True)


@pytest.mark.parametrize(
    ("chance", "text", "runner_up"),
    [(0.95, "Rêves", ""), (0.85, "Rêves", "waives"), (0.4, "waives", "Rêves")],
)
def test_a_word_that_the_ink_refutes_displaces_only_a_doubtful_one(chance, text, runner_up):
    word = chosen("Rêves", chance, "waives", margin=36)
    assert (word.token.text, word.runner_up) == (text, runner_up)
