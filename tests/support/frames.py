"""Frames that are made up, as a line network would give them."""

import string

import numpy as np

from ocrtriage.recognition.frames import Alphabet, Frames

LETTERS = " " + string.ascii_letters + string.digits + ".,-$"


def alphabet(letters=LETTERS):
    return Alphabet({(0,): "", **{(label,): letter for label, letter in enumerate(letters, 1)}}, 0)


def frames_of(*characters, letters=LETTERS):
    """Each is a text that the network is sure of, or one character's rivals with their probabilities."""
    columns = [
        each for item in characters for each in ([item] if isinstance(item, dict) else ({c: 1} for c in item))
    ]
    probabilities = np.full((3 * len(columns) + 1, len(letters) + 1), 1e-6, np.float32)
    probabilities[:, 0] = 1
    for at, rivals in enumerate(columns):
        probabilities[3 * at + 1, 0] = 1e-6
        for letter, probability in rivals.items():
            probabilities[3 * at + 1, letters.index(letter) + 1] = probability
    return Frames(probabilities / probabilities.sum(axis=1, keepdims=True), alphabet(letters), 0, 4)
