"""Noticing changes by listing the sources again and again, since a share sends no events."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ocrtriage.archive.copies.paths import as_path
from ocrtriage.archive.scan.run import ScanRequest
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import S3_SCHEME, Entry, Listed
from ocrtriage.settings import s3_access_of
from ocrtriage.sources.folders import OwnFiles
from ocrtriage.system import is_open_for_writing

# A large archive is listed less often, to spare this machine and the server.
_PAUSE_PER_CPU_SECOND, _PAUSE_PER_SECOND = 30, 4
_MOST_WAITS_FOR_A_WRITER = 30


class Watcher:
    """Compares listings. An entry has *settled* once two in a row gave it the same size, dates and inode.

    No clock is trusted, since a server's may differ from ours. Only a hash of each entry is kept.
    """

    def __init__(self, catalog: Catalog, least_pause: float) -> None:
        self._own = OwnFiles(bytes(catalog.folder), catalog.owns)
        self._least_pause = least_pause
        self._listed: set[int] = set()
        self._settled: set[int] = set()
        self._scanned: set[int] = set()
        self._in_this_scan: set[int] = set()
        self._waits: dict[int, int] = {}
        """How often each entry that is open for writing has been passed over."""
        self.due_at = 0.0
        self.has_news = False
        self.looks = 0

    def look(self, requests: Iterable[ScanRequest], check: Callable[[], None]) -> None:
        """List the sources, and set `has_news` and the next `due_at`. `check` may raise to stop."""
        started, cpu_started = time.monotonic(), time.process_time()
        listed, settled, waits = set(), set(), {}
        for item, is_left_out in self._items(requests):
            check()
            listed.add(key := hash(item))
            if key not in self._listed:
                continue
            waited = self._waits.get(key, 0)
            if key not in self._scanned and _is_being_written(item, is_left_out):
                waits[key] = waited + 1
            if key not in waits or waited >= _MOST_WAITS_FOR_A_WRITER:
                settled.add(key)
        # What has gone counts after two listings too, so that a scan sees both ends of a rename.
        has_lost = bool(self._scanned - listed - self._listed)
        self.has_news = has_lost or not settled <= self._scanned
        self._listed, self._settled, self._waits = listed, settled, waits
        now, cpu = time.monotonic(), time.process_time() - cpu_started
        by_cost = max(_PAUSE_PER_CPU_SECOND * cpu, _PAUSE_PER_SECOND * (now - started)) if self.looks else 0
        self.due_at, self.looks = now + max(self._least_pause, by_cost), self.looks + 1

    def _items(self, requests: Iterable[ScanRequest]) -> Iterator[tuple[Listed, Callable[[bytes], bool]]]:
        """Yield all that the sources list, each with the test for whether a URI of its source is excluded."""
        for request in requests:
            for source in request.sources:
                is_left_out = request.selection.within(source.prefix)
                for item in source.list(self._own, s3_access_of(request.settings), is_left_out):
                    yield item, is_left_out

    def admits(self, item: Listed, *, again: bool) -> bool:
        """Whether a scan may read this entry: it has settled and, unless `again`, is new to scans.

        It also notes the entry for `note_scan`.
        """
        key = hash(item)
        if key in self._settled or not isinstance(item, Entry):
            self._in_this_scan.add(key)
        return key in self._settled and (again or key not in self._scanned)

    def note_scan(self, *, finished: bool) -> None:
        """End a scan. If it `finished`, the entries that `admits` noted now count as scanned."""
        if finished:
            self._scanned, self.has_news = self._in_this_scan, False
        self._in_this_scan = set()


def _is_being_written(item: Listed, is_left_out: Callable[[bytes], bool]) -> bool:
    if isinstance(item, Entry) and not (item.uri.startswith(S3_SCHEME) or is_left_out(item.uri)):
        with suppress(OSError, ValueError):  # the scan will say why
            return is_open_for_writing(as_path(item.uri))
    return False
