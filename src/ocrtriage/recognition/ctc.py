"""How well a row of labels fits a line's frames, by connectionist temporal classification (CTC).

A path takes one state a frame: blank, first label, blank, second label and so on. The two outer states
also take spaces. A label under 0 stands for a character that the network lacks, and fits any ink.

Compiled without bounds checks: `_check` holds the labels to the frames' width, and states stay in range.
"""

from array import array
from math import log
from typing import Any

_FLOOR = 1e-7  # no frame rules a label out altogether
_UNKNOWN_CHARACTER = 0.5
IMPOSSIBLE = 1000.0


def loss(frames: Any, labels: Any, blank: int, space: int) -> float:
    """Minus the logarithm of the labels' probability, over all paths."""
    _check(frames, labels, blank, space)
    states = 2 * len(labels) + 1
    chances = array("d", [0]) * states
    total = 0.0
    for frame in range(len(frames)):
        scale = 0.0
        for state in range(states - 1, -1, -1):
            reach = chances[state] if frame else float(state < 2)
            if frame and state:
                reach += chances[state - 1]
                if _may_skip_blank(labels, state):
                    reach += chances[state - 2]
            chances[state] = reach * _emission(frames, frame, labels, state, blank, space) if reach else 0
            scale += chances[state]
        for state in range(states):
            chances[state] /= scale
        total -= log(scale)
    end = chances[states - 1] + (chances[states - 2] if states > 1 else 0)
    if not len(frames):
        return IMPOSSIBLE if states > 1 else 0
    return min(total - log(end), IMPOSSIBLE) if end > 0 else IMPOSSIBLE


def _may_skip_blank(labels: Any, state: int) -> bool:
    """Whether a path may reach this state straight from the label before. A repeated label may not."""
    return state > 2 and state % 2 == 1 and bool(labels[state // 2] != labels[state // 2 - 1])


def _emission(frames: Any, frame: int, labels: Any, state: int, blank: int, space: int) -> float:
    """The probability of a state's label, or of the blank, in one frame. Never below a floor."""
    if state % 2 == 0:
        is_outer = state == 0 or state == 2 * len(labels)
        chance = frames[frame, blank] + (frames[frame, space] if is_outer else 0)
    elif labels[state // 2] < 0:
        chance = _UNKNOWN_CHARACTER * (1.05 - frames[frame, blank] - frames[frame, space])
    else:
        chance = frames[frame, labels[state // 2]]
    return float(chance) if chance > _FLOOR else _FLOOR


def _check(frames: Any, labels: Any, blank: int, space: int) -> None:
    width = frames.shape[1]
    if not (0 <= blank < width and 0 <= space < width):
        raise IndexError("the frames lack the blank or the space")
    for index in range(len(labels)):
        if labels[index] >= width:
            raise IndexError("the frames lack a label")
