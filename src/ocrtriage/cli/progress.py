"""A progress bar with rate and time left, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, NoReturn, Self

if TYPE_CHECKING:
    from tqdm import tqdm


class Progress:
    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None

    def start(self, label: str, total: int | None = None, unit: str = "files") -> None:
        """Begin a stage, in place of the one before."""
        self.close()
        if sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{desc} {n:,}{unit}"
            if total:
                layout = (
                    "{desc} {percentage:3.0f}% |{bar}| {n:,} of {total:,}, {rate_noinv_fmt}, {remaining} left"
                )
            self._bar = tqdm(
                desc=label,
                total=total,
                unit=f" {unit}",
                bar_format=layout,
                leave=False,
                dynamic_ncols=True,
                smoothing=0.05,
            )

    def advance(self, count: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(count)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Take the bar away while the block prints."""
        with nullcontext() if self._bar is None else self._bar.external_write_mode():
            yield

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
