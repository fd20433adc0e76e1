"""Decode a fax image (ITU-T T.4 and T.6) into a downsampler, which needs only the edges that its codes give.

Compiled without bounds checks: `_peek` checks the data's size, and `_read_row` the number of changes.
"""

from array import array

from ocrtriage.detect.pixels.decode.downsampler import BilevelDownsampler
from ocrtriage.detect.pixels.decode.fax_codes import run_table

MAX_WIDTH = 1 << 16
_RUNS = run_table()


class FaxDecoder:
    def __init__(self, data: bytes, width: int, scheme: int, byte_aligned: bool) -> None:
        """`scheme` is PDF's K: below 0 for Group 4, 0 for plain Group 3, and above 0 for a mix."""
        if not 0 < width <= MAX_WIDTH:
            raise ValueError("no fax is that wide")
        self._owner = data
        self._data = data
        self._size = len(data)
        self._position = 0
        self._width, self._scheme, self._byte_aligned = width, scheme, byte_aligned
        self._row, self._above = array("i", [width]) * (width + 8), array("i", [width]) * (width + 8)

    def draw(self, downsampler: BilevelDownsampler, rows: int) -> int:
        """Decode up to `rows` rows into the downsampler, and return how many decoded."""
        for y in range(rows):
            if self._byte_aligned and (self._scheme < 0 or self._peek() >> 2):
                self._position = (self._position + 7) & ~7
            count = self._read_row() if self._scheme < 0 or self._start_row() else self._read_plain_row()
            if count < 0:
                return y
            downsampler.add_row(y, self._row, count, self._width)
            for index in range(count, count + 4):
                self._row[index] = self._width
            self._row, self._above = self._above, self._row
        return rows

    def _peek(self) -> int:
        """The next 13 bits, with zeros past the end."""
        at = self._position >> 3
        bits = 0
        for index in range(at, at + 3):
            bits = bits << 8 | (self._data[index] if index < self._size else 0)
        return bits >> (11 - (self._position & 7)) & 0x1FFF

    def _read_run(self, colour: int) -> int:
        """Read the length of one white (0) or black (1) run. -1 at an invalid code."""
        total = 0
        while total <= self._width:
            entry = _RUNS[colour << 13 | self._peek()]
            if entry == 0:
                break
            self._position += entry & 15
            total += entry >> 4
            if entry >> 4 < 64:
                return total
        return -1

    def _start_row(self) -> bool:
        """Pass the mark between Group 3 rows, and say whether this one refers to the row above."""
        if self._peek() >> 5 == 0:  # no run's code starts with eight zeros
            while self._peek() >> 12 == 0 and self._position < 8 * self._size:
                self._position += 1
            self._position += 1
        if self._scheme == 0:
            return False
        refers = self._peek() >> 12 == 0
        self._position += 1
        return refers

    def _read_plain_row(self) -> int:
        """Decode a 1-D row into `_row`. Returns the number of colour changes, or -1 at an invalid code."""
        count = at = 0
        while at < self._width:
            run = self._read_run(count & 1)
            if run < 0 or count > self._width + 1:
                return -1
            at = self._row[count] = min(at + run, self._width)
            count += 1
        return count

    def _read_row(self) -> int:
        """Decode a 2-D row into `_row`. Returns the number of colour changes, or -1 at an invalid code."""
        count = reference = 0
        at = -1
        while at < self._width:
            if count > self._width + 1:
                return -1
            # The first change in the row above that lies further right, and is to the other colour.
            while reference > 0 and self._above[reference - 1] > at:
                reference -= 1
            reference += (reference ^ count) & 1
            while self._above[reference] <= at:
                reference += 2
            code = self._peek() >> 6
            if code >> 3 == 1:  # pass over a run above
                self._position += 4
                at = self._above[reference + 1]
            elif code >> 4 == 1:  # two runs, spelt out
                self._position += 3
                for _ in range(2):
                    run = self._read_run(count & 1)
                    if run < 0:
                        return -1
                    at = self._row[count] = min(max(at, 0) + run, self._width)
                    count += 1
            elif code < 2:
                return -1
            else:
                change = self._above[reference] + self._read_shift(code)
                if change < max(at, 0):
                    return -1
                at = self._row[count] = min(change, self._width)
                count += 1
        return count

    def _read_shift(self, code: int) -> int:
        """Consume a vertical-mode code, given the next seven bits, and return its offset from -3 to 3."""
        if code >= 64:
            self._position += 1
            return 0
        length = 3 if code >= 32 else 6 if code >= 4 else 7
        distance = 1 if code >= 32 else 2 if code >= 4 else 3
        self._position += length
        return distance if code >> (7 - length) & 1 else -distance
