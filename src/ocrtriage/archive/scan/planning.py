"""Whether a listed file must be read."""

from dataclasses import dataclass
from enum import Enum, auto

from ocrtriage.catalog.analyses import OUTDATED_AND_LOCKED, Stamp
from ocrtriage.catalog.locations import KnownFile
from ocrtriage.formats.extras import MISSING_EXTRA, Extra
from ocrtriage.formats.registry import extra_for
from ocrtriage.model.locations import Entry
from ocrtriage.model.results import Verdict


class Step(Enum):
    KEEP = auto()
    ADOPT = auto()
    """Take the manifest's word that it has a content which is already classified."""
    RENEW = auto()
    """Read it again. It has not changed, so its result stands meanwhile."""
    READ = auto()


@dataclass(frozen=True)
class ReusePolicy:
    """Which earlier results a run may use."""

    run: int
    fingerprint: str
    classified_since: float
    retry_encrypted: bool
    extras: frozenset[Extra]
    """Those that workers may have. Files that were set aside for want of one are read again."""

    def accepts(self, earlier: KnownFile | Stamp) -> bool:
        """Whether an earlier result is recent, complete and made with the same settings."""
        return (
            (earlier.fingerprint == self.fingerprint or self._must_stand(earlier))
            and (earlier.judged_at or 0) > self.classified_since
            and earlier.verdict not in (None, Verdict.FAILED)
            and not (self.retry_encrypted and earlier.verdict == Verdict.ENCRYPTED)
            and not (earlier.error_code == MISSING_EXTRA and extra_for(earlier.media_type) in self.extras)
        )

    def _must_stand(self, earlier: KnownFile | Stamp) -> bool:
        """Whether an outdated result stays, because without a password the file cannot be read again."""
        return not self.retry_encrypted and earlier.fingerprint == OUTDATED_AND_LOCKED + self.fingerprint

    def serves(self, stamp: Stamp) -> bool:
        """Whether an analysis can be used: this run made it, or it is accepted."""
        return stamp.run == self.run or self.accepts(stamp)


def plan(entry: Entry, known: KnownFile | None, stated: Stamp | None, reuse: ReusePolicy) -> Step:
    """Decide whether a listed file must be read.

    `known` is the location's last state, and `stated` the analysis of the hash that a manifest gives.
    """
    if known and _is_unchanged(entry, known):
        return Step.KEEP if reuse.accepts(known) else Step.RENEW
    # Once a file has been read, what was seen outweighs a manifest's word.
    if stated and reuse.serves(stated) and not (known and known.marker) and _has_size(entry, stated.size):
        return Step.ADOPT
    return Step.READ


def _is_unchanged(entry: Entry, known: KnownFile) -> bool:
    """Whether a listed file is as the last scan saw it, by its size and its marker or stated hash."""
    if entry.stated_sha256 not in (None, known.sha256) or not _has_size(entry, known.size):
        return False
    if entry.marker and known.marker:
        return entry.marker == known.marker
    return entry.stated_sha256 is not None


def _has_size(entry: Entry, size: int | None) -> bool:
    return entry.size in (None, size) and entry.stated_size in (None, size)
