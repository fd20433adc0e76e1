"""What verifying a claim finds. Apart from the verifier, since that takes long to import."""

from enum import IntEnum
from typing import NamedTuple


class TextStatus(IntEnum):
    """Whether claimed text matches the pixels, from best to worst."""

    RIGHT = 0
    UNKNOWN = 1
    """The network is unsure there, or lacks one of the claim's characters."""
    WRONG = 2


class WordAlignment(NamedTuple):
    """A word that the network reads, and whether the claim has it."""

    reading: str
    """In lower case, in the order in which it is typed."""
    status: TextStatus
    places: range
    """Of the claim's characters that stand in its place."""
    start: float
    end: float
    """In pixels along the line."""


class Verification(NamedTuple):
    reading: str
    words: list[WordAlignment]
    """Those that are long enough to tell anything."""
    characters: list[TextStatus]
    """For each character of the claim."""
    legible: bool
    """Most characters agree, so the network reads this type and the claim belongs to this line."""

    def words_that_are(self, status: TextStatus) -> list[WordAlignment]:
        return [word for word in self.words if word.status is status]

    @property
    def sure_letters(self) -> int:
        return sum(len(word.reading) for word in self.words if word.status is not TextStatus.UNKNOWN)

    @property
    def is_all_right(self) -> bool:
        return max((*self.characters, *(word.status for word in self.words)), default=0) is TextStatus.RIGHT

    @property
    def is_mostly_wrong(self) -> bool:
        return len(self.words_that_are(TextStatus.WRONG)) > len(self.words_that_are(TextStatus.RIGHT))

    def unless_right_in(self, other: "Verification | None") -> "Verification":
        """Return a copy in which a word is right if `other`, a claim for the same picture, has it."""
        cleared = {word.reading for word in other.words_that_are(TextStatus.RIGHT)} if other else set()
        return self.amended([word for word in self.words if word.reading in cleared], TextStatus.RIGHT)

    def amended(self, changed: list[WordAlignment], status: TextStatus) -> "Verification":
        """Return a copy in which these words, and the characters that only they refuted, have `status`."""
        words = [word._replace(status=status) if word in changed else word for word in self.words]
        refuted = {at for word in words if word.status is TextStatus.WRONG for at in word.places}
        characters = [
            status if old is TextStatus.WRONG and at not in refuted else old
            for at, old in enumerate(self.characters)
        ]
        return self._replace(words=words, characters=characters)
