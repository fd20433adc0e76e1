"""What OCR made of one file, and which copy has its text."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from ocrtriage.catalog import copies, replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_FIRST, OUTCOMES
from ocrtriage.model.locations import Location
from ocrtriage.model.records import WAITING, FileRecord, SearchableCopy

HAS_OUTCOME = """(f.ocr_page_count OR EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = f.sha256)
    OR EXISTS (SELECT 1 FROM replacements WHERE digest = f.sha256))"""
"""Of `files f`. It spares most files the queries here."""


def with_outcome(catalog: Catalog, file: FileRecord) -> FileRecord:
    query = (
        f"SELECT page, outcome, engine, page_language FROM ocr_results WHERE sha256 = ? ORDER BY {BEST_FIRST}"
    )
    best = {page: rest for page, *rest in reversed(catalog.db.execute(query, (file.sha256,)).fetchall())}
    outcomes, engines, languages = zip(*best.values(), strict=True) if best else ((), (), ())
    worst = max(outcomes, key=OUTCOMES.index, default=None)
    return replace(
        file,
        ocr_outcome=worst if best.keys() >= set(file.pages_needing_ocr) else WAITING,
        ocr_engine=_joined(engines),
        language=_joined(languages),
        copy=copy_of(catalog, file.location, str(file.sha256)),
    )


def _joined(names: Iterable[str | None]) -> str | None:
    counts = Counter(sorted(filter(None, names)))
    return "+".join(name for name, _ in counts.most_common()) or None


def copy_of(catalog: Catalog, location: Location, sha256: str) -> SearchableCopy | None:
    """The file itself if it is a copy, or else the PDF beside it, or else one in an output folder."""
    if first := replacements.first_behind(catalog, location.uri, sha256):
        backup = Location(first.backup) if first.backup else None
        return SearchableCopy(location, sha256, first.sha256, backup)
    if not location.members:
        for made in replacements.of_source(catalog, location.uri):
            if made.is_beside and made.sha256 == sha256 and replacements.is_in_place(catalog, made):
                return SearchableCopy(Location(made.path), made.digest, sha256)
    for record in sorted(copies.copies_of(catalog, location), key=lambda record: record.path):
        if record.sha256 == sha256 and record.marker and not (record.is_clone or record.orphaned):
            return SearchableCopy(Location(record.path), record.digest, sha256)
    return None
