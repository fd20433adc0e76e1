"""Dealing a sample's pages to reviewers, and taking their answers. Safe for threads."""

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
from ocrtriage.web.review.records import Entry, Outline, Place, ReviewState
from ocrtriage.web.review.sample import Sample, is_absent

_GONE = "its file has changed or left the archive since the review began"


class ConflictError(OcrtriageError):
    """Another reviewer's answer is in the way, and stays."""


class PageError(OcrtriageError):
    """A page cannot be shown."""


class Subject(NamedTuple):
    """What the catalog has of a page."""

    sha256: str
    locations: tuple[Location, ...]
    detected: PageResult
    miss: PageCheck | None


class _Given(NamedTuple):
    place: int
    label: Label
    replaced: Label | None


class ReviewSession:
    """A reviewer is a browser tab, which names itself."""

    def __init__(self, catalog: Catalog, sample: Sample, name: Callable[[Location], str]) -> None:
        self._catalog, self._lock = catalog, threading.Lock()
        self._given: dict[str, list[_Given]] = defaultdict(list)
        self._errors: dict[int, str] = {}
        self._shown: set[int] = set()
        with catalog.snapshot():
            found = [(page, _subject(catalog, page.key)) for page in sample.pages]
            self._pages = [page for page, subject in found if subject]
            entries = [_entry(catalog, subject, name) for _, subject in found if subject]
            kept = labels.count_answers(catalog)
        if sample.is_resumed:
            kept = sum(place.done for place in self.state("").places)
        self.outline = Outline(entries, sample.is_of_answered, sample.is_resumed, kept)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.acquire()  # for good: a request that is still open must not touch a closed catalog

    def __len__(self) -> int:
        return len(self._pages)

    @property
    def answered(self) -> set[int]:
        return {given.place for history in self._given.values() for given in history}

    def state(self, reviewer: str) -> ReviewState:
        with self._turn() as catalog, catalog.snapshot():
            holders, history = review_leases.holders(catalog), self._given.get(reviewer, [])
            own = {(given.place, given.label) for given in history}
            places = []
            for index, page in enumerate(self._pages):
                label = labels.label_of(catalog, page.key)
                detected = labels.detected_page(catalog, page.key) if label else None
                place = Place(
                    label=label,
                    flagged=bool(detected and detected.needs_ocr),
                    done=_is_done(page, label),
                    is_own=(index, label) in own,
                    elsewhere=holders.get(page.key, reviewer) != reviewer,
                    error=self._errors.get(index),
                )
                places.append(place)
            return ReviewState(places, history[-1][:2] if history else None)

    def visit(self, reviewer: str, index: int | None) -> None:
        """The reviewer is still there, and gets this page unless another has it."""
        with self._turn() as catalog:
            review_leases.renew(catalog, reviewer)
            if index is not None:
                review_leases.take(catalog, self._pages[index].key, reviewer)

    def leave(self, reviewer: str) -> None:
        with self._turn() as catalog:
            review_leases.release(catalog, reviewer)

    def answer(self, reviewer: str, index: int, answer: Answer, seen: float | None) -> None:
        """`seen` is the time of the answer that the page was shown with."""
        key = self._pages[index].key
        with self._turn() as catalog:
            with catalog.transaction():
                if index not in self._shown or not _subject(catalog, key):
                    self._errors.setdefault(index, _GONE)
                    raise ConflictError("This page cannot be shown, so it takes no answer.")
                standing, label = labels.label_of(catalog, key), Label(answer, time.time())
                if standing and standing.answered_at != seen:
                    raise ConflictError(
                        f"Another reviewer has just answered “{standing.answer.meaning}” for this page,"
                        " so yours was not saved. Answer again to overrule it."
                    )
                labels.store_label(catalog, key, label)
                review_leases.release(catalog, reviewer)
            self._given[reviewer].append(_Given(index, label, standing))

    def undo(self, reviewer: str) -> None:
        """Put back what stood before the reviewer's latest answer."""
        with self._turn() as catalog:
            if not (history := self._given.get(reviewer)):
                return
            index, label, replaced = history[-1]
            key = self._pages[index].key
            with catalog.transaction():
                holders = labels.pages_with(catalog, key.page, label)
                for holder in holders:
                    labels.store_label(catalog, holder, replaced)
                review_leases.take(catalog, key, reviewer)
            history.pop()
        if not holders:
            raise ConflictError("Nothing was undone: your answer for this page had already been replaced.")

    def try_again(self) -> None:
        """Let the pages that could not be shown be dealt again, since their files may be back."""
        with self._turn():
            self._errors.clear()

    def subject(self, index: int) -> Subject:
        with self._turn() as catalog, catalog.snapshot():
            if subject := _subject(catalog, self._pages[index].key):
                return subject
        raise PageError(_GONE)

    def note_shown(self, index: int, error: str | None) -> None:
        """Only a page that could be shown takes an answer, or counts as wanting one."""
        with self._turn() as catalog:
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
    def _turn(self) -> Iterator[Catalog]:
        with self._lock:
            try:
                yield self._catalog
            except sqlite3.Error as error:
                raise OcrtriageError(f"The catalog cannot be used: {error}.") from error


def _is_done(page: SampledPage, label: Label | None) -> bool:
    return label is not None and label.answered_at != page.earlier


def _subject(catalog: Catalog, key: PageKey) -> Subject | None:
    detected, locations = labels.detected_page(catalog, key), places_of(catalog, key.sha256)
    return Subject(key.sha256, locations, detected, miss_on(catalog, key)) if detected and locations else None


def _entry(catalog: Catalog, subject: Subject, name: Callable[[Location], str]) -> Entry:
    return Entry(name(subject.locations[0]), subject.detected.number, page_count(catalog, subject.sha256))
