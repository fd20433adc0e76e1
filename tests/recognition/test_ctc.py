import math
from array import array
from itertools import groupby, product

import numpy as np
import pytest

from ocrtriage.recognition import ctc

BLANK, SPACE = 0, 3


def collapsed(path):
    return [label for label, _ in groupby(path) if label != BLANK]


@pytest.mark.parametrize("labels", [[], [1], [1, 2], [1, 1], [2, 1, 2]])
def test_the_loss_and_the_best_path_are_those_of_trying_every_path(labels):
    frames = np.random.default_rng(len(labels)).random((6, 4), np.float32)
    frames[:, SPACE] = 0
    paths = [path for path in product(range(3), repeat=6) if collapsed(path) == labels]
    chances = {path: math.prod(frames[range(6), path].tolist()) for path in paths}
    assert ctc.loss(frames, array("i", labels), BLANK, SPACE) == pytest.approx(
        -math.log(sum(chances.values()))
    )
    states = ctc.best_path(frames, array("i", labels), BLANK, SPACE)
    assert tuple(labels[state // 2] if state % 2 else BLANK for state in states) == max(
        chances, key=chances.get
    )


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_frames_spell_nothing(count):
    frames, labels = np.full((count, 4), 0.25, np.float32), array("i", [1, 1])
    assert ctc.loss(frames, labels, BLANK, SPACE) == ctc.IMPOSSIBLE
    assert ctc.best_path(frames, labels, BLANK, SPACE) is None


@pytest.mark.parametrize("function", [ctc.loss, ctc.best_path])
def test_a_label_beyond_the_frames_is_refused(function):
    with pytest.raises(IndexError):
        function(np.ones((3, 4), np.float32), array("i", [4]), BLANK, SPACE)
