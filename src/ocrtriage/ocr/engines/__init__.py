"""OCR engines. Each turns a picture of a page into lines of words."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.language.names import AUTO
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.ocr import CLOUD_ENGINES as CLOUD_ENGINES
from ocrtriage.model.ocr import OcrLine

if TYPE_CHECKING:
    from PIL.Image import Image

LOCAL_ENGINES = ("tesseract", "rapidocr", "apple")
AUDIT_ENGINE = "tesseract itself"


class PageError(OcrtriageError):
    """The engine could not read this page. Others may work."""


class EngineError(OcrtriageError):
    """The engine cannot read any page until the user fixes something."""


class UploadsStoppedError(EngineError):
    """A remote engine should be sent no more pages."""


class Engine(Protocol):
    name: str

    def read(self, image: "Image") -> Sequence[OcrLine]:
        """The lines in a grey image that has `info["dpi"]`, in its pixels, whichever way up it is."""


def open_engine(
    name: str = "tesseract", language: str = AUTO, processor: str | None = None, models: str | None = None
) -> Engine:
    """Return a ready engine, cached per process, or raise an error that names what is missing."""
    return _open(name, language, processor, models, tuple(installed_languages()))


@cache
def _open(
    name: str, language: str, processor: str | None, models: str | None, installed: tuple[str, ...]
) -> Engine:
    """Create the engine. `installed` is only a cache key, so that a new language gives a new engine."""
    if name in ("tesseract", "rapidocr"):
        from ocrtriage.ocr.local.engine import LocalEngine

        return LocalEngine(name, language, models)
    if name == AUDIT_ENGINE:
        from ocrtriage.ocr.engines.tesseract import Tesseract

        return Tesseract(language)
    if name == "apple":
        from ocrtriage.ocr.engines.apple import AppleVision

        return AppleVision(language)
    if name == "google":
        from ocrtriage.ocr.engines.google import DocumentAI

        return DocumentAI(processor)
    raise UsageError(f"no OCR engine is called {name!r}: use {', '.join(LOCAL_ENGINES + CLOUD_ENGINES)}")
