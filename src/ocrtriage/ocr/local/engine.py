"""What the engines that read a prepared picture have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from ocrtriage.model.ocr import Line
from ocrtriage.ocr.pixels.prepared import Prepared, prepare


class EngineOutput(NamedTuple):
    lines: Sequence[Line]
    missing_language: str | None = None
    dropped_words: int = 0
    """Those that were too doubtful to keep."""


class LocalEngine(ABC):
    name: str
    reads_columns = False
    """It is set up for writing that runs down the page."""

    def read(self, image: Image) -> Sequence[Line]:
        return self.read_prepared(prepare(np.asarray(image), columns=self.reads_columns), None).lines

    def read_prepared(self, page: Prepared | None, hint: str | None) -> EngineOutput:
        """`hint` is a language to try first."""
        return self._read(page, hint) if page and page.rows else EngineOutput(())

    @abstractmethod
    def _read(self, page: Prepared, hint: str | None) -> EngineOutput:
        """The page may be upside down. The lines are to be `restored`."""
