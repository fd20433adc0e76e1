"""Run a line's picture through the network of its language, and verify the text that is claimed for it.

A language with no installed data is read by the network that has most of its accents.
The networks' libraries are slow to import and often not needed, so they come with the first line.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ocrtriage.detect import tuning
from ocrtriage.language.accents import ACCENTED_LETTERS
from ocrtriage.language.binding import data_file
from ocrtriage.language.identify import script_of
from ocrtriage.language.lexicon import Lexicon, lexicon_of
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, SCRIPTS, languages_in
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.verification.results import Verification

if TYPE_CHECKING:
    from ocrtriage.recognition.frames import Frames

_data_file = cache(data_file)


class LineVerifier:
    def __init__(self, setting: str, installed: Collection[str]) -> None:
        self._named = [] if setting == AUTO else setting.split("+")
        self._installed = (
            [name for name in (*self._named, ENGLISH) if name in installed] if self._named else installed
        )

    def verify(
        self, line: Bitmap, claim: str, page: Lexicon, cut: Sequence[bool] = (False, False), word: str = ""
    ) -> Verification | None:
        """OCR a line's picture, and check `claim` against it. None where there is no language data.

        The network suits the `word` in doubt, or else the whole claim. `cut` is as in `claims.verify`.
        A wrong claim can be in the wrong script, so a line that makes no sense is tried in the page's others.
        """
        from ocrtriage.verification.claims import verify

        best = None
        for language in self._languages_for(word, claim, page):
            lexicon = lexicon_of(tuple(dict.fromkeys([*page.languages, language])))
            found = verify(claim, _frames(line, language), lexicon, cut)
            if found.legible or 2 * found.sure_letters > len(found.reading):
                return found
            best = found if best is None or found.sure_letters > best.sure_letters else best
        return best

    def reads_script(self, text: str) -> bool:
        script = script_of(text)
        return any(_reads(language, script) for language in self._installed)

    def _languages_for(self, word: str, claim: str, page: Lexicon) -> list[str]:
        """Return the languages to try: the one that suits the word, then one for each other script."""
        text = word if any(map(str.isalpha, word)) else claim
        script = LATIN if text.isascii() else script_of(text)
        known = [name for name in (*self._named, *page.languages, ENGLISH) if name in self._installed]
        others = [name for name in languages_in(script) if name in self._installed]
        choices = tuple(name for name in (*known, *others) if _reads(name, script))
        accents = ""
        is_code = ENGLISH in choices and claim.isascii() and any(sign in claim for sign in "\\{}")
        if is_code:  # only English data has its signs
            choices = (ENGLISH,)
        elif script == LATIN:  # the page's language may have no data, and the text may be in another
            accents = ACCENTED_LETTERS.get(page.languages[0], "") if page.languages else ""
            accents = accents or "".join(
                sorted({c for c in text.lower() if c.isalpha() and "~" < c < "\u0250"})
            )
        by_script: dict[str, str] = {}
        for name in (*choices[:1], *known):
            by_script.setdefault(SCRIPTS.get(name, LATIN), name)
        if choices and accents:
            by_script[LATIN] = _spelling_most(accents, choices)
        return list(by_script.values())[: tuning.SCRIPTS_TRIED]


@lru_cache(256)
def _spelling_most(letters: str, languages: tuple[str, ...]) -> str:
    """Return the first of the languages that has the most of these accented letters."""
    return max(languages, key=lambda name: len(set(letters) & set(ACCENTED_LETTERS.get(name, ""))))


def _reads(language: str, script: str) -> bool:
    own = SCRIPTS.get(language, LATIN)
    return own == script or (script, own) == ("Han", "Japanese")


@lru_cache(tuning.MAX_CACHED_LINES)  # a letterhead turns up on page after page, and in file after file
def _frames(line: Bitmap, language: str) -> "Frames":
    """Run the language's network on a line, after making it dark print on white paper."""
    import numpy as np

    from ocrtriage.recognition.networks import TesseractNetwork

    pixels = np.frombuffer(line.pixels, np.uint8).reshape(line.height, line.width)
    levels = np.sort(pixels[::3, ::3], axis=None)
    paper = int(levels[len(levels) // 2])
    if 2 * paper < int(levels[0]) + int(levels[-1]):
        pixels, paper = ~pixels, 255 - paper
    if paper < 255:
        pixels = np.minimum(pixels * (255 / max(paper, 1)), 255).astype(np.uint8)
    return TesseractNetwork.load(_data_file(language)).frames(pixels)
