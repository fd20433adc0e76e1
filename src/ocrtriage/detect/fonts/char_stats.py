"""Running statistics on extracted characters."""

from ocrtriage.detect.fonts.characters import CharClass, traits_of

_TRAITS = [0] * 65536  # filled as characters turn up
_BLANK, _LOST, _DIGIT, _NEUTRAL, _ODD, _VOWEL, _CONSONANT, _OTHER_LETTER = CharClass


class CharStats:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.chars = 0
        """Everything but blanks."""
        self.lost = 0
        """A row of one lost code, such as a leader, counts once."""
        self.digits = 0
        self.letters = 0
        self.foreign = 0
        """Letters that are not Latin."""
        self.scored = 0
        self.surprise = 0
        self.pairs = 0
        """Neighbouring letters of an alphabet with vowels."""
        self.alternations = 0
        """Pairs of one vowel and one consonant."""
        self.latin_seen = 0
        """A bit for each ASCII letter, at its code modulo 64."""
        self.codes_seen = 0
        """A bit for each code, modulo 64."""
        self._last_kind: int = _BLANK
        self._last_code = 0

    def add(self, point: int, code: int) -> int:
        """Count a character code that extracts as `point`. Returns its `CharClass`."""
        traits = _TRAITS[point]
        if traits == 0:
            traits = _TRAITS[point] = traits_of(point)
        kind = traits >> 8
        one = 1
        if kind > _ODD or (kind == _ODD and code != self._last_code):
            self.scored += 1
            self.surprise += traits & 255
        if kind >= _VOWEL:
            self.letters += 1
            if point < 128:
                self.latin_seen |= one << (point & 63)
            elif point >= 0x370 and not (0x1E00 <= point < 0x1F00 or 0xFB00 <= point < 0xFB07):
                self.foreign += 1
            if kind != _OTHER_LETTER and _VOWEL <= self._last_kind <= _CONSONANT:
                self.pairs += 1
                self.alternations += kind != self._last_kind
        elif kind == _DIGIT:
            self.digits += 1
        elif kind == _LOST:
            self.lost += self._last_kind != _LOST or code != self._last_code
        if kind != _BLANK:
            self.chars += 1
            self.codes_seen |= one << (code & 63)
        self._last_kind = kind
        self._last_code = code
        return kind

    def merge(self, other: "CharStats") -> None:
        self.chars += other.chars
        self.lost += other.lost
        self.digits += other.digits
        self.letters += other.letters
        self.foreign += other.foreign
        self.scored += other.scored
        self.surprise += other.surprise
        self.pairs += other.pairs
        self.alternations += other.alternations
        self.latin_seen |= other.latin_seen
        self.codes_seen |= other.codes_seen


def char_stats(text: str) -> CharStats:
    stats = CharStats()
    for char in text:
        stats.add(in_first_plane(ord(char)), ord(char))
    return stats


def in_first_plane(point: int) -> int:
    """The code point itself or, past U+FFFF, one of the same kind."""
    if point <= 0xFFFF:
        return point
    if point >= 0xF0000:
        return 0xE000
    if 0x1D400 <= point < 0x1D800:  # the letters of formulas
        return 0x2022
    return 0x3042 if chr(point).isalpha() else 0x2022
