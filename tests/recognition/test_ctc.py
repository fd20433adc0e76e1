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
def test_the_loss_is_that_of_trying_every_path(labels):
    frames = np.random.default_rng(len(labels)).random((6, 4), np.float32)
    frames[:, SPACE] = 0
    paths = [path for path in product(range(3), repeat=6) if collapsed(path) == labels]
    chances = {path: math.prod(frames[range(6), path].tolist()) for path in paths}
    assert ctc.loss(frames, array("i", labels), BLANK, SPACE) == pytest.approx(
        -math.log(sum(chances.values()))
    )


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_frames_spell_nothing(count):
    frames, labels = np.full((count, 4), 0.25, np.float32), array("i", [1, 1])
    assert ctc.loss(frames, labels, BLANK, SPACE) == ctc.IMPOSSIBLE


def test_a_label_beyond_the_frames_is_refused():
    with pytest.raises(IndexError):
        ctc.loss(np.ones((3, 4), np.float32), array("i", [4]), BLANK, SPACE)
