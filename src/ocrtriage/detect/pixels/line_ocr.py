"""Read one line of pixels with Tesseract, in this process."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from typing import NamedTuple
from unicodedata import normalize

from ocrtriage.detect import tuning
from ocrtriage.detect.words.lexicon import Lexicon, lexicon_of
from ocrtriage.language.binding import TessApi
from ocrtriage.language.identify import script_of
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, SCRIPTS, languages_in
from ocrtriage.language.wordlist import word_list
from ocrtriage.pdf.canvas import Bitmap

_INVERT = bytes(range(255, -1, -1))


class LineWord(NamedTuple):
    text: str
    confidence: int
    """From 0 to 100."""


class LineOcr:
    """For one file, in which a line that is drawn again, as on a letterhead, is read once."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages, self.lexicon = languages, lexicon_of(languages)
        self.alphabet = _alphabet_of(languages)
        self._readings: dict[tuple[int, bytes], list[LineWord]] = {}

    def reads(self, text: str) -> bool:
        """Whether its data is for the text's script and, Latin and Han aside, has nearly all its letters."""
        script = script_of(text)
        letters = [char for char in normalize("NFKC", text) if char.isalpha() and not char.isascii()]
        lacking = sum(char not in self.alphabet for char in letters)
        return _reads(self.languages, script) and (
            script in (LATIN, "Han") or lacking * tuning.LACKING_ONE_IN <= len(letters)
        )

    def reads_script(self, text: str) -> bool:
        return _reads(self.languages, script_of(text))

    def read(self, line: Bitmap) -> list[LineWord]:
        key = line.width, sha256(line.pixels).digest()
        if key not in self._readings:
            if len(self._readings) >= tuning.MAX_CACHED_LINES:
                self._readings.clear()
            self._readings[key] = self._recognise(line)
        return self._readings[key]

    def _recognise(self, line: Bitmap) -> list[LineWord]:
        sample = sorted(line.pixels[:: tuning.POLARITY_STEP])
        light_on_dark = sample[len(sample) // 2] * 2 < sample[0] + sample[-1]
        pixels = line.pixels.translate(_INVERT) if light_on_dark else line.pixels
        api = _start(self.languages)
        api.show(pixels, line.width, line.height)
        return [LineWord(*pair) for pair in api.words()]


class LineOcrChooser:
    def __init__(self, setting: str, installed: Collection[str]) -> None:
        self._named = None if setting == AUTO else setting.split("+")
        self._installed, self._readers = installed, cache(LineOcr)

    def choose(self, text: str, page: Lexicon) -> LineOcr | None:
        """A reader for the named languages, or else for this text on this page. None if there is no data."""
        wanted = self._named or self._languages_for(text, page.languages)
        present = tuple(language for language in wanted if language in self._installed)
        return self._readers(present) if present else None

    def _languages_for(self, text: str, on_page: Sequence[str]) -> list[str]:
        other = "".join(
            char
            for char in text
            if char >= "\u0370"
            and char.isalpha()
            and not "\u1e00" <= char < "\u1f00"
            and not "\ufb00" <= char < "\ufb07"
        )
        if len(other) < tuning.WORD_MIN_CHARS and 2 * len(other) < len(text):
            latin = [name for name in on_page if SCRIPTS.get(name) == LATIN] or [ENGLISH]
            letters = set(filter(str.isalpha, normalize("NFKC", text)))
            spelling = (name for name in latin if (words := word_list(name)) and letters <= words.alphabet)
            return [next(spelling, latin[0])]
        script = script_of(other)
        choices = (name for name in (*on_page, *languages_in(script)) if name in self._installed)
        own = next((name for name in choices if _reads([name], script)), ENGLISH)
        return (
            [own]
            if own == ENGLISH or not any(char.isascii() and char.isalpha() for char in text)
            else [own, ENGLISH]
        )


def _reads(languages: Sequence[str], script: str) -> bool:
    scripts = {SCRIPTS.get(language, LATIN) for language in languages}
    return script in scripts or (script == "Han" and "Japanese" in scripts)


@lru_cache(maxsize=64)
def _alphabet_of(languages: tuple[str, ...]) -> frozenset[str]:
    alphabet = frozenset(char for words in map(word_list, languages) if words for char in words.alphabet)
    # English data has one accent, which it seldom reads.
    return alphabet - {"é", "É"} if languages == (ENGLISH,) else alphabet


@lru_cache(maxsize=8)  # each takes 0.1 s to load, and 10 to 40 MB
def _start(languages: tuple[str, ...]) -> TessApi:
    return TessApi(languages, "RAW_LINE", tessedit_do_invert="0")
