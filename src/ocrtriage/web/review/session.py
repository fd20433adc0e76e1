"""Lease a sample's pages to reviewers, and save their answers. Thread-safe."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from ocrtriage.catalog import labels, review_leases
from ocrtriage.catalog.audits import miss_on
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import PageKey
from ocrtriage.catalog.review_samples import SampledPage, SetAside, set_aside
from ocrtriage.catalog.sampling import page_count
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.labels import Answer, Label, PageCheck
from ocrtriage.model.locations import Location
from ocrtriage.model.results import PageResult
from ocrtriage.web.review.records import PageStatus, ReviewState, SampleEntry, SampleInfo
from ocrtriage.web.review.sample import Sample, is_absent

_GONE = "its file has changed or left the archive since the review began"


class ConflictError(OcrtriageError):
    """An answer or an undo was refused, and nothing was changed."""


class PageNotShownError(OcrtriageError):
    """A page cannot be shown."""


class CatalogPage(NamedTuple):
    """A page's files, detector result and audit miss."""

    sha256: str
    locations: tuple[Location, ...]
    detected: PageResult
    miss: PageCheck | None


class _SavedAnswer(NamedTuple):
    position: int
    label: Label
    replaced: Label | None


class ReviewSession:
    """One sample under review, with its leases, answers and undo history.

    A reviewer is a browser tab, known by an id that it makes up.
    """

    def __init__(self, catalog: Catalog, sample: Sample, name: Callable[[Location], str]) -> None:
        self._catalog, self._lock = catalog, threading.Lock()
        self._history: dict[str, list[_SavedAnswer]] = defaultdict(list)
        self._errors: dict[int, str] = {}
        self._shown: set[int] = set()
        with catalog.snapshot():
            listed = [(page, found) for page in sample.pages if (found := _catalog_page(catalog, page.key))]
            self._pages = [page for page, _ in listed]
            entries = [_entry(catalog, found, name) for _, found in listed]
            earlier = labels.count_answers(catalog)
        if sample.is_resumed:
            earlier = sum(status.done for status in self.state("").pages)
        self.info = SampleInfo(entries, sample.shows_answered, sample.is_resumed, earlier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.acquire()  # never released: a request that is still open must not touch a closed catalog

    def __len__(self) -> int:
        return len(self._pages)

    @property
    def answered(self) -> set[int]:
        """The indexes of the pages that were answered in this session, and not undone."""
        return {saved.position for history in self._history.values() for saved in history}

    def state(self, reviewer: str) -> ReviewState:
        """Each page's answer and lease as this reviewer sees them, and what Undo would take back."""
        with self._locked() as catalog, catalog.snapshot():
            holders, history = review_leases.holders(catalog), self._history.get(reviewer, [])
            own = {(saved.position, saved.label) for saved in history}
            statuses = []
            for index, page in enumerate(self._pages):
                label = labels.label_of(catalog, page.key)
                detected = labels.detected_page(catalog, page.key) if label else None
                status = PageStatus(
                    label=label,
                    flagged=bool(detected and detected.needs_ocr),
                    done=_is_done(page, label),
                    is_own=(index, label) in own,
                    open_elsewhere=holders.get(page.key, reviewer) != reviewer,
                    error=self._errors.get(index),
                )
                statuses.append(status)
            return ReviewState(statuses, history[-1][:2] if history else None)

    def visit(self, reviewer: str, index: int | None) -> None:
        """Renew the reviewer's lease. With an index, move it to that page, unless another has the page."""
        with self._locked() as catalog:
            review_leases.renew(catalog, reviewer)
            if index is not None:
                review_leases.take(catalog, self._pages[index].key, reviewer)

    def leave(self, reviewer: str) -> None:
        with self._locked() as catalog:
            review_leases.release(catalog, reviewer)

    def answer(self, reviewer: str, index: int, answer: Answer, seen: float | None) -> None:
        """Save an answer, and release the reviewer's lease. `seen` is the time of the answer that they saw.

        Raises ConflictError if another answer has come since, or the page cannot be shown.
        """
        key = self._pages[index].key
        with self._locked() as catalog:
            with catalog.transaction():
                if index not in self._shown or not _catalog_page(catalog, key):
                    self._errors.setdefault(index, _GONE)
                    raise ConflictError("This page cannot be shown, so it takes no answer.")
                current, label = labels.label_of(catalog, key), Label(answer, time.time())
                if current and current.answered_at != seen:
                    raise ConflictError(
                        f"Another reviewer has just answered “{current.answer.meaning}” for this page,"
                        " so yours was not saved. Answer again to overrule it."
                    )
                labels.store_label(catalog, key, label)
                review_leases.release(catalog, reviewer)
            self._history[reviewer].append(_SavedAnswer(index, label, current))

    def undo(self, reviewer: str) -> None:
        """Take back the reviewer's latest answer, and restore the one that it replaced."""
        with self._locked() as catalog:
            if not (history := self._history.get(reviewer)):
                return
            index, label, replaced = history[-1]
            key = self._pages[index].key
            with catalog.transaction():
                answered = labels.pages_with(catalog, key.page, label)
                for page in answered:
                    labels.store_label(catalog, page, replaced)
                review_leases.take(catalog, key, reviewer)
            history.pop()
        if not answered:
            raise ConflictError("Nothing was undone: your answer for this page had already been replaced.")

    def clear_errors(self) -> None:
        """Offer the pages that could not be shown again, since their files may be back."""
        with self._locked():
            self._errors.clear()

    def page(self, index: int) -> CatalogPage:
        with self._locked() as catalog, catalog.snapshot():
            if found := _catalog_page(catalog, self._pages[index].key):
                return found
        raise PageNotShownError(_GONE)

    def record_shown(self, index: int, error: str | None) -> None:
        """Record that a page was shown, or the `error` that prevented it.

        A page that failed to show cannot be answered, and does not keep its sample unfinished.
        """
        with self._locked() as catalog:
            key, why = self._pages[index].key, None
            if error is None:
                self._shown.add(index)
                self._errors.pop(index, None)
            else:
                self._shown.discard(index)
                self._errors[index] = error
                why = SetAside.ABSENT if is_absent(catalog, key.sha256) else SetAside.FAULTY
            set_aside(catalog, key, why)

    @contextmanager
    def _locked(self) -> Iterator[Catalog]:
        """Hold the session's lock and yield the catalog, turning SQLite's errors into OcrtriageError."""
        with self._lock:
            try:
                yield self._catalog
            except sqlite3.Error as error:
                raise OcrtriageError(f"The catalog cannot be used: {error}.") from error


def _is_done(page: SampledPage, label: Label | None) -> bool:
    return label is not None and label.answered_at != page.earlier


def _catalog_page(catalog: Catalog, key: PageKey) -> CatalogPage | None:
    detected, locations = labels.detected_page(catalog, key), places_of(catalog, key.sha256)
    return (
        CatalogPage(key.sha256, locations, detected, miss_on(catalog, key))
        if detected and locations
        else None
    )


def _entry(catalog: Catalog, found: CatalogPage, name: Callable[[Location], str]) -> SampleEntry:
    return SampleEntry(name(found.locations[0]), found.detected.number, page_count(catalog, found.sha256))
