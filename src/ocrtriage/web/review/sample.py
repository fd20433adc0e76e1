"""Which pages a reviewer is shown."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from random import Random

from ocrtriage.catalog import sampling
from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, answered_pages
from ocrtriage.catalog.sampling import Candidate
from ocrtriage.model.results import Verdict


def draw_sample(
    catalog: Catalog,
    size: int,
    seed: int,
    verdicts: Collection[Verdict] = (),
    *,
    answered: bool = False,
    unlocked: bool = False,
) -> list[PageKey]:
    """An audit's misses, then one unanswered page from each of some files. Or else pages with an answer."""
    chance = Random(seed)
    with catalog.snapshot():
        contents = {
            content.sha256: content
            for content in sampling.candidates(catalog)
            if (unlocked or not content.protected) and (not verdicts or content.verdict in verdicts)
        }
        if answered:
            keys = [page.key for page in answered_pages(catalog) if page.key.sha256 in contents]
            return chance.sample(keys, min(size, len(keys)))
        misses = [key for key in unreviewed_misses(catalog) if key.sha256 in contents][:size]
        for key in misses:
            contents.pop(key.sha256, None)
        files = in_order_of_interest(list(contents.values()), chance, at_random=bool(verdicts))
        pages = list(islice(_least_sure_pages(catalog, files, chance), size - len(misses)))
    chance.shuffle(pages)  # so that a session that ends early has seen every kind
    return misses + pages


def in_order_of_interest(contents: Sequence[Candidate], chance: Random, *, at_random: bool) -> list[str]:
    """Hashes: a PARTIAL file and a least sure one by turns. Files that have no answer yet come first."""
    order = sorted(chance.sample(contents, len(contents)), key=lambda content: content.answered_pages)
    if not at_random:
        partial = [content for content in order if content.verdict is Verdict.PARTIAL]
        unsure = sorted(order, key=lambda content: (content.answered_pages, content.confidence))
        order = [content for pair in zip_longest(partial, unsure) for content in pair if content]
        order.sort(key=lambda content: content.answered_pages)
    return list(dict.fromkeys(content.sha256 for content in order))


def _least_sure_pages(catalog: Catalog, hashes: Sequence[str], chance: Random) -> Iterator[PageKey]:
    for sha256 in hashes:
        if pages := sampling.unanswered_pages(catalog, sha256):
            least = min(pages.values())
            yield PageKey(sha256, chance.choice([number for number in pages if pages[number] == least]))
