"""Check a claimed text against a line's frames: would a search of it find the words that the line shows?

The network's own reading is aligned with the claim. A word that the claim lacks refutes it only if the
frames are sure of that word, and fit the claim far worse. Look-alikes, letters that the network lacks and
its habitual slips refute nothing.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

from rapidfuzz.distance import LCSseq, Levenshtein

from ocrtriage.language.identify import script_of
from ocrtriage.language.kinds import Kind, kind_of, letters_in, words_in
from ocrtriage.language.lexicon import Lexicon
from ocrtriage.language.names import LATIN
from ocrtriage.language.spelling import (
    UNSPACED_CHARACTER,
    folded,
    is_right_to_left,
    reordered,
    without_accents,
)
from ocrtriage.recognition.decoding import characters
from ocrtriage.recognition.frames import Frames
from ocrtriage.verification.results import TextStatus, Verification, WordAlignment

# A loss is minus the logarithm of a probability. To be refuted, a claim must fit worse than the reading by
# a margin, and by so many times the reading's own loss.
_LISTED_MARGIN, _UNLISTED_MARGIN = 5.0, 10.0
_LISTED_FACTOR, _UNLISTED_FACTOR = 5.0, 12.0
_WORST_LOSS_A_CHARACTER = 0.2  # of a reading that refutes anything
_IMPOSSIBLE_CHARACTER = 10.0  # the loss of one that the network lacks, where it cannot have been misread

_SHORTEST_WORD, _LONG_WORD = 3, 5  # letters. Shorter words are read, and are listed, by chance.
_LEGIBLE_SHARE = 0.6  # of a line's characters must agree, for single ones to agree by more than chance
_MISSPACED_WORDS = 3
_SURE_RUN = 4  # characters in a row that agree, in any line
_SLIPS = ("gq", "ft{", "}j)", "il!|")  # what the networks confuse, and are sure of
_LETTER_LIKE_SIGNS = "\\{}[]|*"
_LOST = "\ufffd"
_UNTYPED = re.compile("[\u0591-\u05bd\u05bf-\u05c2\u05c7\u0640\u064b-\u0652\u0670\xad\u200b-\u200f\u0307]")
"""Vowel points, stretching and the like, which nobody types."""
_POINT_IN_FIGURE = re.compile(r"(?<=\d)[.,](?=\d)")
_LEFT_TO_RIGHT_RUN = re.compile(r"[\dA-Za-z]+(?:[ .,:/-]?[\dA-Za-z]+)*+")


def verify(
    claim: str, frames: Frames, lexicon: Lexicon, cut: Sequence[bool] = (False, False)
) -> Verification:
    """Check a text against a line's frames, and return the status of each word and character.

    `claim` is in the order in which it is typed.
    `cut` says whether the picture's left and right edges may go through a word, which then refutes nothing.
    """
    line = _AlignedLine(claim, frames, lexicon)
    words = [line.judge(start, end, cut) for start, end in line.spans]
    return Verification(line.as_read.strip(), words, line.characters(words), line.legible)


def search_form(text: str) -> str:
    """Normalise text as a search would: NFKC, lower case, and no marks that nobody types."""
    return _UNTYPED.sub("", unicodedata.normalize("NFKC", text).lower().replace("ς", "σ"))


class _AlignedLine:
    """A claimed text, aligned with the network's own reading of the line.

    `claimed` and `read` are search forms from left to right, with a space at each end.
    """

    def __init__(self, claim: str, frames: Frames, lexicon: Lexicon) -> None:
        self._claim, self._frames, self._lexicon = claim, frames, lexicon
        self.claimed, self._places = _laid_out(claim)
        count = len(frames.probabilities)
        shown = [(" ", 0, 0), *characters(frames), (" ", count, count)]
        self.as_read = "".join(text for text, _, _ in shown)
        forms = map(str.lower if self.as_read.isascii() else search_form, (text for text, _, _ in shown))
        pairs = [(char, at) for at, form in enumerate(forms) for char in form]
        self.read, self._shown = "".join(char for char, _ in pairs), shown
        self._sources = [at for _, at in pairs]
        self.spans = list(_words(self.read, lexicon))
        """Of the words that are read."""
        self._terms = {_term(self.claimed[start:end]) for start, end in _spaced_words(self.claimed)}
        self._terms.update([term.strip("0123456789") for term in self._terms])  # a name with a note mark
        self._blocks = Levenshtein.opcodes(folded(self.claimed), folded(self.read)).as_list()
        self._partners = [-1] * len(self.read)
        """For each character read, the claimed one that agrees with it."""
        for change, start, end, first, last in self._blocks:
            if change == "equal":
                self._partners[first:last] = range(start, end)
        agreed = sum(
            partner >= 0 and char != " " for partner, char in zip(self._partners, self.read, strict=True)
        )
        size = max(len(text) - text.count(" ") for text in (self.claimed, self.read))
        size -= (
            0 if claim.isascii() else sum(char.isdigit() and not frames.alphabet.has(char) for char in claim)
        )
        self.legible = agreed >= _LEGIBLE_SHARE * size > 0
        self._partners[0], self._partners[-1] = 0, len(self.claimed) - 1

    def judge(self, start: int, end: int, cut: Sequence[bool]) -> WordAlignment:
        """Decide whether the claim has the word that was read at `read[start:end]`."""
        before, after = start - 1, end  # the nearest characters outside it that agree
        while self._partners[before] < 0:
            before -= 1
        while self._partners[after] < 0:
            after += 1
        first, last = self._partners[before] + 1, self._partners[after]
        word = self.read[start:end]
        if self._is_found(word, before, after):
            status = TextStatus.RIGHT
        elif (cut[0] and self._is_at_edge(start, before, first)) or (
            cut[1]
            and self._is_at_edge(len(self.read) - end, len(self.read) - 1 - after, len(self.claimed) - last)
        ):
            status = TextStatus.UNKNOWN
        else:
            status = self._status_of_missing(start, end, before, after)
        places = self._places[first:last] or self._places[first - 1 : first]
        left, right = (self._frames.place(frame) for frame in self._span(start, end))
        return WordAlignment(reordered(word), status, range(min(places), max(places) + 1), left, right)

    def _is_at_edge(self, read: int, to_agreed: int, claimed: int) -> bool:
        """Whether a word lies at one edge of the picture, where it may be cut.

        The arguments count characters towards that edge: those read beyond the word, those beyond the nearest
        one that agrees, and those claimed beyond the word.
        """
        return (read <= 2 and not to_agreed) or (self.legible and claimed <= 1)

    def _is_found(self, word: str, before: int, after: int) -> bool:
        if UNSPACED_CHARACTER.match(word):
            return word in self.claimed.replace(" ", "")
        return _term(word) in self._terms and not self._has_lost_space(before, after)

    def _has_lost_space(self, before: int, after: int) -> bool:
        """Whether the claim differs here only by U+FFFD for a space, which then separates no words."""
        claimed = self.claimed[self._partners[before] + 1 : self._partners[after]]
        return _LOST in claimed and claimed.replace(_LOST, " ") == self.read[before + 1 : after]

    def _status_of_missing(self, start: int, end: int, before: int, after: int) -> TextStatus:
        """Judge a word that was read and that the claim lacks: WRONG only if the frames are sure of it.

        `before` and `after` index the nearest characters around it that agree with the claim.
        """
        word = self.read[start:end]
        claimed = self.claimed[self._partners[before] + 1 : self._partners[after]]
        listed = self._is_listed(word)
        twin = next((term for term in self._terms if folded(term) == folded(_term(word))), word)
        if twin != word and (not listed or len(word) < _LONG_WORD - 1 or self._is_listed(twin)):
            return TextStatus.RIGHT  # look-alikes, and no list says which of them stands there
        loss = self._loss(start, end)
        is_plain = len(word) > _LONG_WORD and loss < _WORST_LOSS_A_CHARACTER
        is_disordered = (
            word[::-1] in self.claimed or " ".join(word) in self.claimed or word in self._misspaced
        )
        if not is_disordered and (
            self._lacks_letters(word, claimed, listed, is_plain) or self._may_be_slip(word, claimed, listed)
        ):
            return TextStatus.UNKNOWN
        is_vouched_for = listed or _term(word).isdigit() or (is_disordered and len(word) > _SHORTEST_WORD)
        is_text = kind_of(word[0]) == Kind.LETTER
        if (is_text or not is_vouched_for) and len(word) < _LONG_WORD - self.legible - is_vouched_for:
            return TextStatus.UNKNOWN
        least = _LISTED_MARGIN if is_vouched_for else _UNLISTED_MARGIN
        is_long = letters_in(word) >= _LONG_WORD and word.isalpha()
        if loss > _WORST_LOSS_A_CHARACTER * letters_in(word):
            return TextStatus.UNKNOWN
        least += loss * (_LISTED_FACTOR if is_vouched_for and is_long else _UNLISTED_FACTOR)
        has = self._frames.alphabet.has
        # With the neighbours that agree, so that a space that is lacking counts.
        places = dict.fromkeys(self._places[self._partners[before] : self._partners[after] + 1])
        piece = "".join(self._claim[at] for at in places if at >= 0)
        margin = self._loss(before, after + 1, piece) - self._loss(before, after + 1)
        margin += _IMPOSSIBLE_CHARACTER * sum(kind_of(c) >= Kind.LOST and not has(c) for c in claimed)
        # A claim that spans several words owes each its share.
        share = min((len(word) + _SHORTEST_WORD) / (after - before - 1), 1)
        return TextStatus.WRONG if margin * share >= least else TextStatus.UNKNOWN

    @cached_property
    def _misspaced(self) -> set[str]:
        """Words whose letters the claim has, with other spaces. A network splits or joins a word or two."""
        squeezed = self.claimed.replace(" ", "")
        words = {self.read[start:end] for start, end in self.spans}
        moved = {word for word in words - self._terms if word.isalpha() and word in squeezed}
        return moved if len(moved) >= _MISSPACED_WORDS and not UNSPACED_CHARACTER.search(squeezed) else set()

    def _is_listed(self, word: str) -> bool:
        word = reordered(word)
        return self._lexicon.has(word) or (word[-1] == "σ" and self._lexicon.has(word[:-1] + "ς"))

    def _lacks_letters(self, word: str, claimed: str, listed: bool, is_plain: bool) -> bool:
        """Whether the network lacks letters of the claim, and may have read others in their place."""
        has = self._frames.alphabet.has
        # English data has one accent, which it seldom reads.
        lacking = [c for c in claimed if c.isalnum() and (not has(c) or (c == "é" and not has("è")))]
        if not lacking or UNSPACED_CHARACTER.match(word):
            return bool(lacking)
        rest = "".join(char for char in claimed if char not in lacking)
        if len(rest) >= _SHORTEST_WORD and 2 * LCSseq.similarity(folded(rest), folded(word)) < min(
            len(rest), len(word)
        ):
            return False  # what it could have read is not there either
        script = script_of(word)
        if any(char.isdigit() or script_of(char) == script != LATIN for char in lacking):
            return True  # another language's letters in the network's own script
        if not all(map(_is_latin, lacking)):  # of another script it makes nonsense, but no long word
            return not (listed or is_plain) or len(word) <= (_SHORTEST_WORD if word.isascii() else _LONG_WORD)
        accents = self._lexicon.accents
        if len(word.encode()) - len(word) < len(lacking):  # it drops their accents
            is_foreign = len(word) >= _LONG_WORD and not any(letter in accents for letter in lacking)
            return not listed or not (is_foreign or 2 * len(lacking) > len(claimed) + 1)
        return not (listed or accents) or any(letter in accents for letter in lacking)

    def _may_be_slip(self, word: str, claimed: str, listed: bool) -> bool:
        """Whether the reading differs from the claim only as the networks' own mistakes do."""
        if word != claimed and without_accents(word) == without_accents(claimed):
            if listed and not self._is_listed(claimed):
                return False
            accents = self._lexicon.accents
            changed = [ours for ours, theirs in zip(claimed, word, strict=False) if ours != theirs]
            return all(not char.isascii() and (char in accents or not accents) for char in changed)
        inner = claimed.strip(_LETTER_LIKE_SIGNS)
        if inner != claimed and inner in (word[1:], word[:-1], word[1:-1]):
            return True
        if listed or not word.isascii() or Levenshtein.distance(word, claimed, score_cutoff=1) > 1:
            return False
        changed = [ours + theirs for ours, theirs in zip(claimed, word, strict=False) if ours != theirs]
        return self._is_listed(claimed) or any(set(pair) <= set(slip) for pair in changed for slip in _SLIPS)

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """The first and end frame of `read[start:end]`, with the blank frames on each side."""
        first, last = self._sources[start], self._sources[end - 1]
        return self._shown[max(first - 1, 0)][2], self._shown[min(last + 1, len(self._shown) - 1)][1]

    def _loss(self, start: int, end: int, text: str | None = None) -> float:
        """The CTC loss of `text` on the frames of `read[start:end]`. By default, of what was read there."""
        if text is None:
            text = "".join(
                char for char, _, _ in self._shown[self._sources[start] : self._sources[end - 1] + 1]
            )
        part = self._frames._replace(probabilities=self._frames.probabilities[slice(*self._span(start, end))])
        return part.loss(text.strip())

    def characters(self, words: Sequence[WordAlignment]) -> list[TextStatus]:
        """Return a status for each character of the claim, from the words' statuses and the alignment."""
        statuses = [TextStatus.UNKNOWN] * (len(self._claim) + 1)  # the last is for the spaces at the ends
        for word in words:
            if word.status is TextStatus.WRONG:
                for at in word.places:
                    statuses[at] = TextStatus.WRONG
        in_doubt = {at for word in words if word.status is not TextStatus.RIGHT for at in word.places}
        refuted = [status is TextStatus.WRONG for status in statuses]
        for change, start, end, first, last in self._blocks:
            if change == "equal":
                agrees = self.legible or end - start >= _SURE_RUN
            else:  # no search minds which sign stands there
                changed = self.claimed[start:end] + self.read[first:last]
                agrees = self.legible and all(kind_of(c) < Kind.ACCENT or c == _LOST for c in changed)
                inside = self.claimed[start - 1 : start] + self.claimed[end : end + 1]
                agrees &= first < last or not (_LOST in changed and inside.isalpha())
            for at in self._places[start:end] if agrees else ():
                if change == "equal" or at not in in_doubt:
                    statuses[at] = TextStatus.RIGHT
        for at, status in (*self._look_alikes(words), *self._beside_lost_letters(refuted)):
            statuses[at] = max(statuses[at], status)
        return statuses[:-1]

    def _look_alikes(self, words: Sequence[WordAlignment]) -> Iterator[tuple[int, TextStatus]]:
        """Blame the characters that only resemble the letters of a listed word that the claim lacks."""
        for word, (start, end) in zip(words, self.spans, strict=True):
            if word.status is TextStatus.WRONG and self._is_listed(self.read[start:end]):
                for partner, char in zip(self._partners[start:end], self.read[start:end], strict=True):
                    if partner >= 0 and self.claimed[partner] != char:
                        yield self._places[partner], TextStatus.WRONG

    def _beside_lost_letters(self, refuted: Sequence[bool]) -> Iterator[tuple[int, TextStatus]]:
        """Blame or doubt the characters on each side of letters that a refuted word lacks."""
        for change, start, _, first, last in self._blocks:
            if change == "insert" and self.read[first:last].isalpha():
                before, after = self._places[start - 1 : start + 1]
                if refuted[before]:
                    yield before, TextStatus.WRONG  # a ligature that gives one letter
                for space, letter in ((before, after), (after, before)):
                    if refuted[letter] and self._claim[space : space + 1] == " ":
                        yield space, TextStatus.UNKNOWN  # a letter that gives a space


def _laid_out(claim: str) -> tuple[str, list[int]]:
    """Return the claim's search form from left to right, and each character's index in the claim."""
    if claim.isascii():
        return f" {claim.lower()} ", [-1, *range(len(claim)), -1]
    pairs = [(char, at) for at, whole in enumerate(claim) for char in search_form(whole)]
    if is_right_to_left(claim):
        for run in _LEFT_TO_RIGHT_RUN.finditer("".join(char for char, _ in pairs)):
            pairs[run.start() : run.end()] = pairs[run.start() : run.end()][::-1]
        pairs.reverse()
    return f" {''.join(char for char, _ in pairs)} ", [-1, *(at for _, at in pairs), -1]


def _spaced_words(text: str) -> list[tuple[int, int]]:
    """Return each word's start and end. A figure is one word, with the points and commas in it."""
    return words_in(_POINT_IN_FIGURE.sub("0", text))


def _term(word: str) -> str:
    """Return a word's form for comparing: a figure loses its points and commas.

    Networks drop a figure's point, or take it for a comma. A mark is one letter with its base.
    """
    return word if word.isalpha() else unicodedata.normalize("NFC", _POINT_IN_FIGURE.sub("", word))


def _words(read: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each word long enough to judge. Unspaced text is cut into listed words."""
    for start, end in _spaced_words(read):
        if UNSPACED_CHARACTER.match(read, start):
            while start < end:
                length = max(lexicon.longest_at(read, start), 1)
                if len(set(read[start : start + length])) > 1:  # a rule is read as one character repeated
                    yield start, start + length
                start += length
        elif end - start + (read[start].isdigit() or kind_of(read[start]) == Kind.UNSPACED) >= _SHORTEST_WORD:
            yield start, end


def _is_latin(letter: str) -> bool:
    return letter < "\u0370" or "\u1e00" <= letter < "\u1f00"
