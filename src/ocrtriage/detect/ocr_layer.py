"""L3 for an earlier OCR layer: read the scan where the layer is in doubt, and look those words up in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import TypeVar

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.agreement import letters_in, plain
from ocrtriage.detect.pixels.picture_check import PictureFindings, PlacedRow
from ocrtriage.detect.pixels.row_reader import RowReader, RowReading, line_of
from ocrtriage.detect.rules import is_layer_confirmed
from ocrtriage.detect.words.kinds import Kind, kind_of, words_in
from ocrtriage.detect.words.layer_doubts import LayerDoubts, layer_doubts
from ocrtriage.language.spelling import bare_letters
from ocrtriage.model.thresholds import Thresholds

_T = TypeVar("_T")


class OcrLayerChecker:
    """No layer clears another. They share only the unlisted words that a reading bore out."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._confirmed: set[str] = set()

    def check(self, reader: RowReader, findings: PictureFindings) -> None:
        doubts = layer_doubts(reader.text, reader.lexicon, self._confirmed)
        findings.pixels.layer_oddity = doubts.oddity
        check = _PageCheck(reader, findings, self._thresholds)
        check.run(doubts)
        if len(self._confirmed) < tuning.MAX_KNOWN_WORDS:
            self._confirmed |= check.found


class _PageCheck:
    def __init__(self, reader: RowReader, findings: PictureFindings, thresholds: Thresholds) -> None:
        self._reader, self._thresholds = reader, thresholds
        self._pixels, self._covered, self._loose = findings
        self._enough = max(
            thresholds.misspelt_chars, (1 - thresholds.layer_agreement) * self._pixels.covered_letters
        )
        self._read: list[tuple[PlacedRow, float]] = []
        self._lost: dict[PlacedRow, dict[str, int]] = defaultdict(dict)
        self._dropped: set[str] = set()
        self._unread = self._letters_read = 0
        self.found: set[str] = set()

    def run(self, doubts: LayerDoubts) -> None:
        self._read_loose_rows()
        self._sample(doubts.misshapen, anywhere=False)
        self._read_stretches(doubts.stretches)
        self._sample(doubts.words)
        self._sample(doubts.figures, benefit=tuning.LAYER_BENEFIT_DIGITS)
        least = min(tuning.LAYER_MIN_LINES, len(self._covered) // tuning.LAYER_MIN_LINES)
        for count, place in enumerate(_spread(_long_rows(self._covered), tuning.LAYER_MAX_LINES)):
            is_open = self._pixels.lost_letters * tuning.LAYER_LOST_ONE_IN > tuning.STRETCH_STEP * len(
                self._read
            )
            if self._is_bad or (
                is_layer_confirmed(self._pixels) and count >= least and not is_open and not self._dropped
            ):
                break
            self._look(place, 0)
        self._pixels.layer_unchecked = 3 * self._unread > len(self._read)

    @property
    def _is_bad(self) -> bool:
        pixels = self._pixels
        return pixels.lost_letters >= self._enough or pixels.junk_letters >= self._thresholds.phrase_letters

    def _read_loose_rows(self) -> None:
        """Lines that the layer leaves out. Signatures and seals give no words."""
        rows = [place for place in self._loose if place.row.letters >= tuning.LEFT_OUT_MIN_LETTERS]
        if sum(place.row.letters for place in rows) < self._thresholds.line_letters:
            return
        for place in rows[: tuning.LAYER_MAX_LINES]:
            reading = None if self._is_bad else self._reader.read(place)
            if reading is None or reading.alike or 2 * len(reading.found) >= len(reading.words):
                continue
            if reading.lost or reading.fair:
                self._note_lost(place, {"": reading.letters})

    def _read_stretches(self, stretches: Sequence[range]) -> None:
        """Code and names make such stretches too, so a few that prove sound speak for the shorter ones."""
        sound = 0
        is_common = sum(map(len, stretches)) * tuning.JUNK_ONE_IN >= len(self._reader.text)
        for stretch in stretches[: tuning.LAYER_MAX_LINES]:
            if self._is_bad or sound >= tuning.LAYER_SOUND_STRETCHES:
                return
            for index in stretch[tuning.STRETCH_STEP // 3 :: tuning.STRETCH_STEP][: tuning.LAYER_MAX_LINES]:
                reading = None if self._is_bad else self._look_at(index)
                if reading and not reading.lost:
                    if reading.alike or reading.found:
                        sound += 1
                        break
                    self._pixels.junk_letters += is_common * min(
                        sum(map(str.isalnum, reading.local)), tuning.STRETCH_STEP
                    )

    def _sample(
        self, words: Sequence[range], benefit: int = tuning.LAYER_BENEFIT_LETTERS, *, anywhere: bool = True
    ) -> None:
        """Read some of them, until it is plain whether so many are wrong."""
        text = self._reader.text
        total = sum(letters_in(text[word.start : word.stop]) for word in words)
        seen = wrong = times = 0
        before = self._pixels.lost_letters
        for word in _spread(words, tuning.LAYER_MAX_SAMPLES):
            if (
                self._is_bad
                or min(before, self._enough / 2) + total * (wrong + benefit) / (seen + benefit) < self._enough
            ):
                return
            reading = self._look_at(word.start + len(word) // 2, anywhere=anywhere)
            if reading is None or not (reading.alike or reading.lost):
                continue
            near = (other for other in words if abs(other.start - word.start) < tuning.STRETCH_STEP // 3)
            spelt = [one for other in near if (one := plain(text[other.start : other.stop]))]
            unread = min(
                letters_in("".join(one for one in spelt if _is_wrong(one, reading))),
                letters_in("".join(reading.lost)),
            )
            seen, wrong, times = seen + letters_in("".join(spelt)), wrong + unread, times + bool(unread)
            likely = round(total * wrong / (seen + benefit))
            if likely >= self._enough and times >= tuning.WRONG_MIN_TIMES - (3 * wrong >= seen):
                self._pixels.lost_letters = max(self._pixels.lost_letters, likely)

    def _look_at(self, index: int, *, anywhere: bool = True) -> RowReading | None:
        """Read the row on which a character of the layer lies."""
        point = self._reader.raster.canvas.place_of(index)
        if point is None or not self._covered:
            return None
        distance, share, place = min(
            ((*line_of(place).nearest(*point), place) for place in self._covered), key=lambda found: found[0]
        )
        return self._look(place, share, anywhere=anywhere) if distance < tuning.LAYER_ROW_REACH else None

    def _look(self, place: PlacedRow, share: float, *, anywhere: bool = True) -> RowReading | None:
        """None also where that has been read."""
        line = line_of(place)
        apart = tuning.LINE_MAX_LENGTH * line.height / line.length / 3
        if "" in self._lost[place] or any(
            other is place and abs(share - there) < apart for other, there in self._read
        ):
            return None
        self._read.append((place, share))
        reading, pixels = (
            self._reader.read(place, share, tuning.LINE_MAX_LENGTH, anywhere=anywhere),
            self._pixels,
        )
        if reading is None:
            self._unread += 1
            return None
        compared = len(reading.found) + len(reading.lost)
        pixels.layer_words += compared
        pixels.layer_words_found += len(reading.found)
        pixels.layer_words_unsure += len(reading.words) - compared
        self.found.update(reading.found)
        whole = (
            self._reader.read(place, anywhere=anywhere) if reading.mostly_lost and apart < 1 / 3 else reading
        )
        if whole and whole.mostly_lost and (len(whole.lost) > 1 or not whole.alike):
            self._note_lost(place, {"": whole.letters})
        elif not reading.alike:  # or the slips of this reading would add up
            self._note_lost(place, {word: letters_in(word) for word in (whole or reading).lost})
        self._note_dropped(reading)
        return reading

    def _note_dropped(self, reading: RowReading) -> None:
        """No list shows that a layer leaves out words, or accents: lists hold words without them too."""
        self._letters_read += reading.letters
        local = plain(reading.local)
        unread = [word for word in re.findall(r"\w+", local) if word not in reading.text]
        for word in reading.lost if reading.alike else ():
            is_long = (
                len(word) >= tuning.VOTING_WORD_MIN_LETTERS
                and word.isalpha()
                and kind_of(word[0]) == Kind.LETTER
            )
            left_out = is_long and not get_close_matches(word, unread, 1)
            if word not in local and (left_out or bare_letters(word) in local):
                self._dropped.add(word)
        if len(self._dropped) >= tuning.WRONG_MIN_TIMES:
            likely = sum(map(len, self._dropped)) * self._pixels.covered_letters // self._letters_read
            self._pixels.lost_letters = max(self._pixels.lost_letters, likely)

    def _note_lost(self, place: PlacedRow, letters: dict[str, int]) -> None:
        """By word, or under "" for the whole row."""
        self._lost[place].update(letters)
        seen = sum(row.get("") or sum(row.values()) for row in self._lost.values())
        self._pixels.lost_letters = max(self._pixels.lost_letters, seen)


def _is_wrong(word: str, reading: RowReading) -> bool:
    """Whether a lost word was read in place of this one."""
    if kind_of(word[0]) == Kind.UNSPACED:
        return word not in reading.text and any(kind_of(lost[0]) == Kind.UNSPACED for lost in reading.lost)
    shown = {reading.text[start:end] for start, end in words_in(reading.text)}
    if all(word[start:end] in shown for start, end in words_in(word)):
        return False
    # The next letter of another script is often read as the word's last.
    mixed = Kind.UNSPACED in map(kind_of, reading.local)
    return any(
        not (mixed and word in lost) and 2 * len(set(word) & set(lost)) >= len(set(word) - {" "})
        for lost in reading.lost
    )


def _long_rows(covered: Sequence[PlacedRow]) -> list[PlacedRow]:
    """From the top of the page down."""
    rows = sorted(covered, key=lambda place: -place.row.letters)
    least = rows[0].row.letters // tuning.LAYER_LONG_ROW_RATIO if rows else 0
    count = max(sum(place.row.letters >= least for place in rows), tuning.LAYER_MAX_LINES)
    return sorted(rows[:count], key=lambda place: place.row.y0)


def _spread(items: Sequence[_T], count: int) -> Iterator[_T]:
    """However few are taken, they come from all over."""
    shares = ((tuning.LAYER_FIRST_ROW + tuning.LAYER_ROW_STEP * step) % 1 for step in range(count))
    spread = [int(len(items) * share) for share in shares if items]
    for index in list(dict.fromkeys([*spread, *range(min(len(items), count))]))[:count]:
        yield items[index]
