import random

import numpy as np

from ocrtriage.ocr.answers import claims_in
from ocrtriage.recognition.decoding import Token
from ocrtriage.verification.chances import WordEvidence
from ocrtriage.verification.consensus import ChosenWord
from ocrtriage.verification.corrections import corrected, is_weak
from ocrtriage.verification.transcript import InkLine, place

WORDS = ("the", "harbour", "board", "a", "$3,912.40", "-", "合", "同", "é", "\u0301", "lighthouse", "I", "12")


def ink_line(texts, chance):
    words, ink = [], []
    for text in texts:
        token = Token(text, len(ink), len(ink) + 10 * len(text), True)
        words.append(ChosenWord(token, chance, "", WordEvidence(text, (0,), None, 0)))
        ink += [True] * 10 * len(text) + [False] * 10
    return InkLine(words, np.array(ink or [True] * 90), 25)


def test_any_answer_gets_places_that_lie_on_the_lines_and_share_no_local_word():
    chance, placed = random.Random(1), 0
    for _ in range(100):
        rows = [chance.choices(WORDS, k=chance.randrange(8)) for _ in range(chance.randrange(5))]
        lines = [ink_line(row, chance.random()) for row in rows]
        answer = "".join(word + chance.choice(["", " ", " ", "\n"]) for word in chance.choices(WORDS, k=20))
        placements = place(claims := claims_in(answer), lines)
        taken = [(each.line, word) for each in placements for word in each.words]
        assert len(taken) == len(set(taken))
        assert sum(len(each.claimed) for each in placements) <= len(claims)
        for line, _, claimed in placements:
            assert all(0 <= token.start <= token.end <= len(lines[line].ink) for token in claimed)
        placed += len(placements)
    assert placed > 150


def test_a_model_that_misspells_sure_words_does_not_replace_a_legible_one():
    sure, unsure = (ink_line(["harbour"], chance).words for chance in (0.99, 0.6))
    right, wrong = ([Token(text, 0, 70, True)] for text in ("harbour", "harbonr"))
    for mistakes, kept in ((5, ("harbour", "harbonr")), (1, ("harbonr", "harbour"))):
        weak = is_weak([(sure, right)] * 20 + [(sure, wrong)] * mistakes + [(unsure, wrong)] * 9)
        [word] = corrected(unsure, wrong, list, weak)
        assert (word.token.text, word.runner_up) == kept
    assert not is_weak([(sure, wrong)] * 5 + [(unsure, wrong)] * 90)  # as in handwriting
