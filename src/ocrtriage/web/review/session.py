"""The desk behind the review page. Pages are drawn in worker processes, never in the server's."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import LifoQueue
from typing import Self

from ocrtriage.catalog import labels
from ocrtriage.catalog.audits import miss_on
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import PageKey
from ocrtriage.catalog.sampling import page_count
from ocrtriage.detect.describe import describe
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.draw import KIND, DrawJob, Pictures
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.labels import Answer, Label
from ocrtriage.model.locations import Location
from ocrtriage.settings import Settings
from ocrtriage.web.review.backend import ReviewPage, ReviewState, SampleItem
from ocrtriage.workers.base import Outcome, Runner

# So that one slow page does not hold up the others. A worker is started only when the rest are busy.
_WORKERS = 3


class ReviewSession:
    def __init__(
        self, catalog: Catalog, settings: Settings, sample: Sequence[PageKey], name: Callable[[Location], str]
    ) -> None:
        self._catalog, self._sample, self._name = catalog, sample, name
        self._lock = threading.Lock()
        self._history: list[tuple[int, Label | None]] = []
        """Each answer's page, and the label that it replaced."""
        self._labels = [labels.label_of(catalog, key) for key in sample]
        detected = (labels.detected_page(catalog, key) for key in sample)
        self._flagged = [page is not None and page.needs_ocr for page in detected]
        self._runners = [open_local_runner(KIND, settings) for _ in range(_WORKERS)]
        self._idle: LifoQueue[Runner[DrawJob, Pictures]] = LifoQueue()
        for runner in self._runners:
            self._idle.put(runner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.acquire()  # for good: a request that is still open must not touch a closed catalog
        for runner in self._runners:
            runner.close()

    def __len__(self) -> int:
        return len(self._sample)

    @property
    def answered(self) -> set[int]:
        return {index for index, _ in self._history}

    def state(self) -> ReviewState:
        with self._lock:
            done = self.answered
            places = [
                SampleItem(label.answer if label else None, index in done, self._flagged[index])
                for index, label in enumerate(self._labels)
            ]
            return ReviewState(places, self._history[-1][0] if self._history else None)

    def sheet(self, index: int) -> ReviewPage:
        key = self._sample[index]
        with self._turn() as catalog, catalog.snapshot():
            page = labels.detected_page(catalog, key)
            if page is None:
                raise OcrtriageError("This page's file has left the catalog since the review began.")
            places, pages = places_of(catalog, key.sha256), page_count(catalog, key.sha256)
            miss = miss_on(catalog, key)
        drawn = self._draw(DrawJob(key.sha256, places, (key.page,), page, miss.boxes if miss else ()))
        return ReviewPage(
            path=self._name(places[0]),
            page=key.page,
            page_count=pages,
            reason=page.reason.meaning,
            confidence=page.confidence,
            facts=describe(page),
            audit=f"An audit read {miss.missing_words:,} words here that the text lacks." if miss else None,
            pictures=drawn.result,
            error=drawn.problem.message if drawn.problem else None,
        )

    def answer(self, index: int, answer: Answer) -> None:
        with self._turn():
            before = self._labels[index]
            self._store(index, Label(answer, time.time()))
            self._history.append((index, before))

    def undo(self) -> None:
        with self._turn():
            if self._history:
                self._store(*self._history[-1])
                self._history.pop()

    def _store(self, index: int, label: Label | None) -> None:
        labels.store_label(self._catalog, self._sample[index], label)
        self._labels[index] = label

    def _draw(self, job: DrawJob) -> Outcome[DrawJob, Pictures]:
        runner = self._idle.get()
        try:
            [outcome] = runner.run([job])
        finally:
            self._idle.put(runner)
        return outcome

    @contextmanager
    def _turn(self) -> Iterator[Catalog]:
        with self._lock:
            try:
                yield self._catalog
            except sqlite3.Error as error:
                raise OcrtriageError(f"The catalog cannot be used: {error}.") from error
