"""Keeping each step's faults, so that a file's fault is named once."""

from collections.abc import Iterable, Sequence

from ocrtriage.catalog import locations
from ocrtriage.catalog.backlog import ocr_pages
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.file_faults import FileFault, WasTried, WorkStep, store_faults, tried
from ocrtriage.catalog.open_pages import open_files
from ocrtriage.model.locations import S3_SCHEME, Location, Remark
from ocrtriage.sources.reading import current_marker

_PROTECTED = ("protected", "waiting_protected")
_UNSEARCHABLE = {
    "missing_language": "its language is not installed. `status` says how to install it",
    "unextractable": "its text cannot be extracted",
}


def keep_faults(
    catalog: Catalog,
    step: WorkStep,
    was_tried: WasTried,
    failed: Sequence[Remark],
    left_alone: Sequence[Remark] = (),
) -> list[FileFault]:
    """Store a step's faults, in place of its earlier ones for the files that it `was_tried` on.

    Faults of files that have changed or gone since they were scanned are returned instead. Those say
    nothing about the file, and another scan may mend them.
    """
    kept: list[FileFault] = []
    stale: list[FileFault] = []
    for fault in (*_joined(step, failed, left_alone=False), *_joined(step, left_alone, left_alone=True)):
        (stale if _has_changed(catalog, fault.location.uri) else kept).append(fault)
    changed = {fault.location.uri for fault in stale}
    store_faults(catalog, step, kept, lambda at, sha256: at.uri not in changed and was_tried(at, sha256))
    return stale


def keep_unsearchable(catalog: Catalog, *, protected_too: bool) -> None:
    """Store, as faults, the files on which no step failed and whose text a search still lacks.

    Doubtful readings are no fault. With `protected_too`, text behind a password is stored in its turn.
    """
    causes = ("missing_language", "unextractable", *(() if protected_too else _PROTECTED))
    failed, left_alone = list[Remark](), list[Remark]()
    for file in open_files(catalog, ocr_pages(), causes):
        if file.cause in _PROTECTED:
            left_alone.append(Remark(file.location, "its text is stored only with --store-protected-text"))
        else:
            failed.append(Remark(file.location, _UNSEARCHABLE[file.cause], tuple(file.pages)))
    step = WorkStep.INDEX
    faults = [*_joined(step, failed, left_alone=False), *_joined(step, left_alone, left_alone=True)]
    store_faults(catalog, step, faults, tried(None))


def _joined(step: WorkStep, remarks: Iterable[Remark], *, left_alone: bool) -> list[FileFault]:
    """One fault for each file and message, with all of its pages."""
    pages: dict[tuple[Location, str], list[int]] = {}
    for remark in remarks:
        pages.setdefault((remark.location, remark.message), []).extend(remark.pages)
    return [FileFault(step, *key, tuple(sorted(numbers)), left_alone) for key, numbers in pages.items()]


def _has_changed(catalog: Catalog, uri: bytes) -> bool:
    """Whether a local file has changed or gone since it was scanned, by its marker."""
    known = None if uri.startswith(S3_SCHEME) else locations.look_up(catalog, [uri]).get(uri)
    # A file that could not be read has no marker, or that of an earlier version.
    return bool(known and known.marker and known.verdict != "FAILED" and known.marker != current_marker(uri))
