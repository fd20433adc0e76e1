from collections.abc import Iterator

from msgspec import Struct

from ocrtriage.catalog.audits import unreviewed_misses
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import answered_pages
from ocrtriage.cli.terminal import command_line, counted
from ocrtriage.settings import Settings

ORDER = 27


class Answers(Struct):
    answers: int
    missed: int
    """Pages that need OCR by their answer, and not by the detector."""
    needless: int
    unreviewed_misses: int


def gather(catalog: Catalog, settings: Settings) -> Answers:
    pairs = [(page.answer.needs_ocr, page.detected.needs_ocr) for page in answered_pages(catalog)]
    waiting = len(unreviewed_misses(catalog))
    return Answers(len(pairs), pairs.count((True, False)), pairs.count((False, True)), waiting)


def lines(review: Answers, settings: Settings) -> Iterator[str]:
    if review.answers:
        yield (
            f"Reviewers answered {counted(review.answers, 'page')}. They added {review.missed:,} to the"
            f" OCR work and took {review.needless:,} off it."
        )
    if review.unreviewed_misses:
        misses = counted(review.unreviewed_misses, "miss", "misses")
        yield f"To look at the {misses} that audits found: {command_line('review', settings)}"
