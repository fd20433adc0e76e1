"""Everything that someone has to attend to, by cause, with what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ocrtriage.archive.advice import BY_OUTCOME, DAMAGED, GONE, UNLISTED, WORST_FIRST, Advice, for_file
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.ocr_failures import ocr_failures
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.model.records import FileRecord
from ocrtriage.wording import page_ranges, printable


def by_cause(
    catalog: Catalog, files: Iterable[FileRecord], root: bytes
) -> dict[Advice, list[tuple[str, str]]]:
    """For each cause, every path below `root` with its own message."""
    groups = defaultdict(list)
    for cause, uri, message in _exceptions(catalog, files):
        groups[cause].append((printable(path_text(uri.removeprefix(root))), printable(message)))
    return {cause: sorted(groups[cause]) for cause in WORST_FIRST if cause in groups}


def _exceptions(catalog: Catalog, files: Iterable[FileRecord]) -> Iterator[tuple[Advice, bytes, str]]:
    for notice in open_faults(catalog):
        yield GONE if notice.kind is NoticeKind.GONE else UNLISTED, notice.uri, notice.message
    for file in files:
        if file.error:
            cause = for_file(file.verdict, file.error.code, file.media_type)
            yield cause, bytes(file.location), file.error.message
        elif file.damaged:
            yield DAMAGED, bytes(file.location), "pages or content were lost"
    for outcome, location, pages, error in ocr_failures(catalog):
        where = f"page{'s' * (len(pages) > 1)} {page_ranges(pages)}"
        yield BY_OUTCOME[outcome], bytes(location), f"{where}: {error}" if error else where
