"""The networks that a local engine has, and which of them read each language."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from ocrtriage.errors import MissingExtraError
from ocrtriage.language.binding import TessdataError, data_file
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, SCRIPTS, script_of_data
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.language.wordlist import word_list
from ocrtriage.ocr.engines import EngineError
from ocrtriage.recognition.lines import LineDetector
from ocrtriage.recognition.networks import (
    LineNetwork,
    ModelError,
    PaddleNetwork,
    TesseractNetwork,
    find_paddle_models,
)

_IDEOGRAPHIC = ("Han", "Japanese")
_ALPHABET_SHARE = 0.9


class Models:
    """An engine's networks, each loaded when it is first needed. The methods raise EngineError."""

    def __init__(self, engine: str, language: str, folder: str | None) -> None:
        word_list.cache_clear()
        self.languages, self._only_paddle = language.split("+"), engine == "rapidocr"
        self.are_all_installed = language == AUTO and not self._only_paddle
        if self.are_all_installed:
            usable = [name for name in installed_languages() if script_of_data(name)]
            self.languages = sorted(usable, key=[*SCRIPTS, *usable].index) or [ENGLISH]
        with as_engine_errors():
            self._paddle = find_paddle_models(folder)
        if self._only_paddle and not self._paddle:
            raise MissingExtraError("RapidOCR", "rapidocr")
        for name in self.languages[: 1 if self.are_all_installed else None]:
            self.first_network(name)

    def first_network(self, language: str) -> LineNetwork:
        if not self._only_paddle:
            with as_engine_errors():
                return TesseractNetwork.load(data_file(language))
        if network := self._paddle_for(language):
            return network
        raise EngineError(f"RapidOCR's model lacks letters of {language}. Use Tesseract, or another model.")

    def second_network(self, language: str) -> LineNetwork | None:
        """The network that rereads doubtful words: PP-OCR, else English for another script, else None."""
        if self._only_paddle:
            return None
        return self._paddle_for(language) or (
            self.first_network(ENGLISH) if self.needs_english(language) else None
        )

    def needs_english(self, language: str) -> bool:
        """Whether English is in use and must read the Latin words that this script's data lacks."""
        return script_of_data(language) != LATIN and ENGLISH in self.languages

    @property
    def detector(self) -> LineDetector | None:
        return LineDetector.load(self._paddle.detector) if self._paddle and self._paddle.detector else None

    def _paddle_for(self, language: str) -> PaddleNetwork | None:
        """PP-OCR's network, or None if it is not installed or lacks the language's letters."""
        # It reads other scripts as nonsense, and drops accents that it lacks, without a sign of doubt.
        if not self._paddle:
            return None
        ideographs = language == AUTO or script_of_data(language) in _IDEOGRAPHIC
        with as_engine_errors():
            network = PaddleNetwork.load(self._paddle.recogniser, ideographs=ideographs)
        return network if language == AUTO or _spells(network, language) else None


@contextmanager
def as_engine_errors() -> Iterator[None]:
    try:
        yield
    except (TessdataError, ModelError) as error:
        raise EngineError(str(error)) from None


@cache
def _spells(network: PaddleNetwork, language: str) -> bool:
    """Whether the network's alphabet has nearly all of the language's letters."""
    if not (words := word_list(language)):
        return script_of_data(language) in (LATIN, *_IDEOGRAPHIC)
    letters = [letter for letter in words.alphabet if letter.isalpha()]
    return sum(map(network.alphabet.has, letters)) >= _ALPHABET_SHARE * len(letters)
