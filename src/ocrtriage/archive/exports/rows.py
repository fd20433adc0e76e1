"""The published shape of a file's record and a page's. New CSV columns go at the end."""

import base64
import time
from collections.abc import Iterator
from typing import Any

from ocrtriage.catalog.feed import ChangeKind, Deletion
from ocrtriage.model.labels import Answer
from ocrtriage.model.locations import Location
from ocrtriage.model.records import DoubtfulPage, FileRecord, PageRecord
from ocrtriage.model.results import Problem, Result

SCHEMA_VERSION = 1
Row = dict[str, Any]
OCR_COLUMNS = ("language", "ocr_outcome", "ocr_engine", "copy_path", "copy_path_base64", "copy_sha256")
ORIGINAL_COLUMNS = ("original_sha256", "backup_path", "backup_path_base64")
TEXT_COLUMNS = ("text", "text_source", "warning", "media_type", "title", "date", "container")
CSV_FILE_COLUMNS = [
    *("path", "verdict", "page_count", "pages_needing_ocr", "confidence", "damaged", "needed_password"),
    *("error_code", "error_message", "size", "sha256", "judged_at", "path_base64", "schema_version"),
    *("media_type", "member_count", *OCR_COLUMNS, *ORIGINAL_COLUMNS, "id"),
]
CSV_PAGE_COLUMNS = [
    *("path", "verdict", "page", "needs_ocr", "reason", "confidence", "layer", "sha256", "path_base64"),
    *("schema_version", *OCR_COLUMNS, "id", "reviewed", "answer"),
]
DOUBTFUL_COLUMNS = [
    *("path", "page", "ocr_outcome", "ocr_confidence", "doubt", "error_message"),
    *("sha256", "path_base64", "schema_version", "id"),
]
FIELDS = {
    *DOUBTFUL_COLUMNS,
    *CSV_FILE_COLUMNS,
    *CSV_PAGE_COLUMNS,
    *("error", "paths", "paths_base64", "pages", "ocr", "destination", "sent_at"),
    *(*TEXT_COLUMNS, "markdown", "mail", "other_readings", "change"),
    *("width", "height", "blocks", "words"),
}
"""Every field name that a record of any format may have."""


def path_fields(location: Location) -> Row:
    """The fields for a path.

    `path_base64` has the exact bytes if they are not UTF-8, and is otherwise null.
    """
    exact, text = bytes(location), str(location)
    return {"path": text, "path_base64": None if text.encode() == exact else base64.b64encode(exact).decode()}


def exact_path(path: str, path_base64: str | None) -> bytes:
    return base64.b64decode(path_base64) if path_base64 else path.encode()


def verdict_fields(location: Location, file: FileRecord | Result) -> Row:
    """The fields that say where a file is and how it was classified."""
    return {
        "schema_version": SCHEMA_VERSION,
        **path_fields(location),
        "sha256": file.sha256,
        "size": file.size,
        "verdict": file.verdict.value,
        "page_count": file.page_count,
        "pages_needing_ocr": file.pages_needing_ocr,
        "confidence": file.confidence,
        "damaged": file.damaged,
        "needed_password": file.needed_password,
        "error": _error(file.error),
        "media_type": file.media_type,
        "member_count": file.member_count if isinstance(file, FileRecord) else len(file.members),
    }


def scan_fields(file: FileRecord) -> Row:
    return verdict_fields(file.location, file) | {"judged_at": timestamp(file.judged_at)}


def file_row(file: FileRecord) -> Row:
    return {
        **scan_fields(file),
        **_ocr_fields(file),
        "original_sha256": file.copy and file.copy.original_sha256,
        **_other_path("backup_", file.copy.backup if file.copy else None),
        "id": file.location.id,
    }


def _ocr_fields(record: FileRecord | PageRecord) -> Row:
    return {
        "language": record.language,
        "ocr_outcome": record.ocr_outcome,
        "ocr_engine": record.ocr_engine,
        **_other_path("copy_", record.copy.location if record.copy else None),
        "copy_sha256": record.copy and record.copy.sha256,
    }


def _other_path(prefix: str, location: Location | None) -> Row:
    fields = path_fields(location) if location else {"path": None, "path_base64": None}
    return {prefix + name: value for name, value in fields.items()}


def page_row(page: PageRecord) -> Row:
    return {
        "schema_version": SCHEMA_VERSION,
        **path_fields(page.location),
        "sha256": page.sha256,
        "verdict": page.verdict.value,
        "page": page.number,
        "needs_ocr": page.reason.needs_ocr,
        "reason": page.reason.value,
        "confidence": page.confidence,
        "layer": page.layer,
        **_ocr_fields(page),
        "id": f"{page.location.id}-{page.number}",
        **review_fields(page.answer),
    }


def doubtful_row(page: DoubtfulPage) -> Row:
    return {
        "schema_version": SCHEMA_VERSION,
        **path_fields(page.location),
        "sha256": page.sha256,
        "page": page.page,
        "ocr_outcome": page.outcome,
        "ocr_confidence": page.confidence,
        "doubt": page.doubt,
        "error_message": page.error,
        "id": f"{page.location.id}-{page.page}",
    }


def review_fields(answer: Answer | None) -> Row:
    return {"reviewed": answer is not None, "answer": answer and answer.value}


def deletion_rows(deletion: Deletion, *, pages: bool) -> Iterator[Row]:
    """Yield the records that tell a reader of the feed to remove a file, or its pages."""
    row = {"schema_version": SCHEMA_VERSION, **_other_path("", deletion.location), "sha256": deletion.sha256}
    if pages:
        yield from (
            row | {"page": n, "id": f"{deletion.id}-{n}", "change": ChangeKind.DELETED}
            for n in deletion.pages
        )
    elif deletion.is_whole:
        yield row | {"id": deletion.id, "change": ChangeKind.DELETED}


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _error(problem: Problem | None) -> Row | None:
    return {"code": problem.code, "message": problem.message} if problem else None
