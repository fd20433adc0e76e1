"""A file session that takes from a catalog what is already known."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ocrtriage.archive.ocr.reassessing import reassess_stored
from ocrtriage.catalog.analyses import load_result, stamp_of, store_result, with_overrides
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.members import load_members, store_members
from ocrtriage.catalog.ocr_results import (
    best_result_ids,
    load_ocr_result,
    record_upload,
    store_ocr_result,
)
from ocrtriage.catalog.ocr_work import pages_settled_for
from ocrtriage.catalog.runs import NO_RUN
from ocrtriage.detect import identity
from ocrtriage.formats.content import Content
from ocrtriage.jobs.session import FileSession, Target
from ocrtriage.language.tessdata import find_data
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, Reading
from ocrtriage.model.results import Reason, Result, Verdict
from ocrtriage.ocr.remote import destination_of
from ocrtriage.settings import Settings


class CatalogSession(FileSession):
    """A session that reuses a catalog's results, with reviewers' answers applied. It writes nothing."""

    def __init__(
        self,
        catalog: Catalog,
        settings: Settings,
        passwords: Sequence[str],
        held: Content | None = None,
        *,
        isolate: bool = True,
    ) -> None:
        super().__init__(settings, passwords, held, isolate=isolate)
        self.catalog, self.fingerprint = catalog, identity.fingerprint(settings)
        self.overridden: dict[tuple[str | None, int], Reason] = {}
        """The detector's reason, by content and page, where another is in force."""

    def known(self, sha256: str) -> Result | None:
        """The stored result for this content, if a new classification would give the same."""
        stamp = stamp_of(self.catalog, sha256)
        if not stamp or stamp.fingerprint != self.fingerprint or not Verdict(stamp.verdict).judged:
            return None
        result = load_result(self.catalog, sha256, as_detected=True)
        if result and find_data(result.missing_languages)[1]:
            return None
        return result and replace(result, members=load_members(self.catalog, stamp.id))

    def on_result(self, location: Location, result: Result) -> Result:
        """Return the result with overrides applied, and note the detector's own reasons in `overridden`."""
        in_force = with_overrides(self.catalog, result)
        pairs = zip(in_force.pages, result.pages, strict=True)
        self.overridden |= {
            (result.sha256, was.number): was.reason for page, was in pairs if page.reason != was.reason
        }
        return in_force


class KeepingSession(CatalogSession):
    """A session that also saves verdicts and readings, by content alone, unless a password protects them."""

    def __init__(
        self,
        catalog: Catalog,
        settings: Settings,
        passwords: Sequence[str],
        held: Content,
        *,
        isolate: bool,
        uri: bytes | None = None,
    ) -> None:
        """`uri` is where the held file came from, for the record of uploads."""
        super().__init__(catalog, settings, passwords, held, isolate=isolate)
        self._locked: set[Location] = set()
        self._uri = uri

    def known(self, sha256: str) -> Result | None:
        """The stored result, unless the file must be opened all the same.

        A protected file must, to prove that the caller has its password.

        So must plain text, which is CORRUPT under a PDF's name.
        """
        result = super().known(sha256)
        return (
            None
            if result and (result.needed_password or str(result.media_type).startswith("text/"))
            else result
        )

    def on_result(self, location: Location, result: Result) -> Result:
        """Store a new result, unless it is protected or a scan has classified the content."""
        catalog, sha256 = self.catalog, str(result.sha256)
        stamp, stored = stamp_of(catalog, sha256), load_result(catalog, sha256)
        in_locked = Location(location.uri, location.members[:-1]) in self._locked
        if in_locked or result.needed_password or (stored and stored.needed_password):
            self._locked.add(location)
        # What a scan found under other settings is the archive's verdict, and stays.
        elif result.verdict.judged and (
            not stamp or (stamp.run == NO_RUN and stamp.fingerprint != self.fingerprint)
        ):
            with catalog.transaction():
                store_members(
                    catalog, store_result(catalog, result, self.fingerprint, NO_RUN), result.members
                )
        return super().on_result(location, result)

    def recognise(self, target: Target, pages: Mapping[int, Reason], config: OcrConfig) -> dict[int, Reading]:
        """OCR only the pages that have no usable reading in the catalog, and load the others."""
        reassess_stored(self.catalog, target.sha256)
        settled = pages_settled_for(self.catalog, target.sha256, config)
        fresh = super().recognise(target, {n: why for n, why in pages.items() if n not in settled}, config)
        best = best_result_ids(self.catalog, target.sha256)
        return {
            page: Reading(load_ocr_result(self.catalog, best[page])) if page in settled else fresh[page]
            for page in pages
        }

    def on_upload(self, target: Target, page: int, config: OcrConfig) -> None:
        [place] = target.locations
        location = Location(self._uri or place.uri, place.members)
        record_upload(self.catalog, target.sha256, page, location, destination_of(config))

    def on_reading(self, target: Target, reading: Reading, config: OcrConfig) -> None:
        """Store a page's reading, unless a password protects its file."""
        if self._locked.isdisjoint(target.locations):
            with self.catalog.transaction():
                store_ocr_result(
                    self.catalog, target.sha256, reading.result, config, config.tier, reading.seconds
                )
