"""Which pages a reviewer is shown."""

import secrets
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple

from ocrtriage.catalog import review_samples, sampling
from ocrtriage.catalog.analyses import load_result
from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import PageKey, answered_pages, label_of
from ocrtriage.catalog.review_samples import KeptSample, SampledPage, SampleOptions
from ocrtriage.catalog.sampling import Candidate
from ocrtriage.model.results import Verdict
from ocrtriage.sources.source import Source

DEFAULT_SIZE = 200


class Request(NamedTuple):
    """What the user asked for. A size or seed of None matches any."""

    size: int | None = None
    seed: int | None = None
    verdicts: frozenset[Verdict] = frozenset()
    unlocked: bool = False

    def matches(self, options: SampleOptions) -> bool:
        return all(asked in (None, drawn) for asked, drawn in zip(self, options, strict=True))

    def with_defaults(self) -> SampleOptions:
        seed = secrets.randbelow(1_000_000) if self.seed is None else self.seed
        return SampleOptions(self.size or DEFAULT_SIZE, seed, self.verdicts, self.unlocked)


class Sample(NamedTuple):
    pages: list[SampledPage]
    seed: int
    is_resumed: bool = False
    shows_answered: bool = False


def open_sample(catalog: Catalog, request: Request, *, new: bool = False) -> Sample:
    """Resume the latest unfinished sample that matches, or draw and save one. Audit misses come first.

    `new` always draws, and deletes the unfinished samples that match in all but size and seed.
    """
    with catalog.transaction():
        unfinished = list(review_samples.kept_samples(catalog))
    with catalog.snapshot():
        matching = (it for it in unfinished if request.matches(it.options) and _can_resume(catalog, it))
        resumed = None if new else next(matching, None)
        options = resumed.options if resumed else request.with_defaults()
        contents = _candidates(catalog, options)
        keys = _misses(catalog, contents, options) if resumed else _choose_pages(catalog, contents, options)
    with catalog.transaction():
        for abandoned in unfinished if new else ():
            if request._replace(size=None, seed=None).matches(abandoned.options):
                review_samples.drop_sample(catalog, abandoned.id)
        sample = resumed.id if resumed else review_samples.add_sample(catalog, options)
        review_samples.put_first(catalog, sample, keys)
        return Sample(review_samples.sampled_pages(catalog, sample), options.seed, bool(resumed))


def is_absent(catalog: Catalog, sha256: str) -> bool:
    """Whether the content's file is missing from disk at every location. One in S3 never is."""
    return all(Source(place.uri).is_missing for place in places_of(catalog, sha256))


def _can_resume(catalog: Catalog, sample: KeptSample) -> bool:
    return sample.has_open_pages or not all(is_absent(catalog, sha256) for sha256 in sample.absent)


def answered_sample(catalog: Catalog, request: Request) -> Sample:
    """Draw a random sample of the pages that have an answer.

    It is not saved, since there is nothing to finish.
    """
    options = request.with_defaults()
    with catalog.snapshot():
        contents = _candidates(catalog, options._replace(verdicts=frozenset()))
        keys = [page.key for page in answered_pages(catalog) if page.key.sha256 in contents]
        if options.verdicts:
            hashes = {key.sha256 for key in keys}
            wanted = {sha256 for sha256 in hashes if options.verdicts & _verdicts(catalog, contents[sha256])}
            keys = [key for key in keys if key.sha256 in wanted]
        chosen = Random(options.seed).sample(keys, min(options.size, len(keys)))
        pages = [SampledPage(key, label.answered_at) for key in chosen if (label := label_of(catalog, key))]
    return Sample(pages, options.seed, shows_answered=True)


def _verdicts(catalog: Catalog, content: Candidate) -> set[Verdict]:
    """The verdict in force and the detector's, which differ when an answer has changed it."""
    detected = load_result(catalog, content.sha256, as_detected=True)
    return {content.verdict, detected.verdict} if detected else {content.verdict}


def _choose_pages(catalog: Catalog, contents: dict[str, Candidate], options: SampleOptions) -> list[PageKey]:
    """Choose an audit's misses, then the least certain unanswered page of each of some other files.

    The files that have a miss are removed from `contents`.
    """
    rng = Random(options.seed)
    misses = _misses(catalog, contents, options)
    for key in misses:
        contents.pop(key.sha256, None)
    files = by_priority(list(contents.values()), rng, at_random=bool(options.verdicts))
    pages = list(islice(_least_certain_pages(catalog, files, rng), options.size - len(misses)))
    rng.shuffle(pages)  # so that a session that ends early has seen every kind
    return misses + pages


def _candidates(catalog: Catalog, options: SampleOptions) -> dict[str, Candidate]:
    return {
        content.sha256: content
        for content in sampling.candidates(catalog)
        if (options.unlocked or not content.protected)
        and (not options.verdicts or content.verdict in options.verdicts)
    }


def _misses(catalog: Catalog, contents: dict[str, Candidate], options: SampleOptions) -> list[PageKey]:
    return [key for key in unreviewed_misses(catalog) if key.sha256 in contents][: options.size]


def by_priority(contents: Sequence[Candidate], rng: Random, *, at_random: bool) -> list[str]:
    """The files' hashes, those with the fewest answers first.

    Among equals, PARTIAL and least certain files alternate, unless the order is `at_random`.
    """
    order = sorted(rng.sample(contents, len(contents)), key=lambda content: content.answered_pages)
    if not at_random:
        partial = [content for content in order if content.verdict is Verdict.PARTIAL]
        unsure = sorted(order, key=lambda content: (content.answered_pages, content.confidence))
        order = [content for pair in zip_longest(partial, unsure) for content in pair if content]
        order.sort(key=lambda content: content.answered_pages)
    return list(dict.fromkeys(content.sha256 for content in order))


def _least_certain_pages(catalog: Catalog, hashes: Sequence[str], rng: Random) -> Iterator[PageKey]:
    """Yield each file's unanswered page with the lowest confidence, breaking ties at random."""
    for sha256 in hashes:
        if pages := sampling.unanswered_pages(catalog, sha256):
            least = min(pages.values())
            yield PageKey(sha256, rng.choice([number for number in pages if pages[number] == least]))
