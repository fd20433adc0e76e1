"""A progress bar with rate and time left, on a terminal only."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NoReturn, Self

from ocrtriage.cli.terminal import say
from ocrtriage.model.progress import Progress

if TYPE_CHECKING:
    from tqdm import tqdm

_COUNT = "{desc} {n:,}{unit}"
_BAR = "{desc} {percentage:3.0f}% |{bar}| {n:,} of {total:,}, {rate_noinv_fmt}, {remaining} left"


class ProgressBar:
    """The commands' progress callback: it prints messages, and draws a bar if stderr is a terminal."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._on_terminal = sys.stderr.isatty()

    def __call__(self, progress: Progress) -> None:
        if progress.message:
            say(progress.message)
        elif self._on_terminal and not progress.files:
            if self._bar is None or not progress.done:
                self._bar = self._new_bar(progress)
            self._bar.update(progress.done - self._bar.n)

    def hidden(self) -> AbstractContextManager[None]:
        """Take the bar away while the block prints."""
        return nullcontext() if self._bar is None else self._bar.external_write_mode()

    def _new_bar(self, progress: Progress) -> "tqdm[NoReturn]":
        from tqdm import tqdm

        self.close()
        return tqdm(
            desc=progress.stage,
            total=progress.total,
            unit=f" {progress.unit}",
            bar_format=_BAR if progress.total else _COUNT,
            leave=False,
            dynamic_ncols=True,
            smoothing=0.05,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
