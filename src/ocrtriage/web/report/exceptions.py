"""Everything that someone has to attend to, by cause, with what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.ocr_failures import ocr_failures
from ocrtriage.formats.office import WHAT_TO_INSTALL
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.model.ocr import OcrStatus
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Verdict
from ocrtriage.wording import page_ranges, printable


class Advice(NamedTuple):
    title: str
    advice: str
    noun: str = "file"


_RESTORE = "Restore them from a backup, or ask the sender for new copies. Then scan again."
_UNLISTED = Advice(
    "Could not be listed",
    "Files here may be missing from every count. Check that the place is connected and may be read, or"
    " correct the list that names it. Then scan again.",
    "place",
)
_GONE = Advice(
    "No longer there",
    "Their files are left out of the totals. Connect them and scan again or, if they have gone for good,"
    " scan them with --accept-missing.",
    "place",
)
_DAMAGED = Advice("Partly damaged", f"Some of their pages or content cannot be read. {_RESTORE}")
_BY_VERDICT = {
    Verdict.FAILED: Advice("Could not be checked this time", "The next scan tries them again."),
    Verdict.CORRUPT: Advice("Broken", f"No page of these can be read. {_RESTORE}"),
    Verdict.ENCRYPTED: Advice(
        "Locked with a password",
        "Put the passwords in a text file, one a line, and scan with --password-file.",
    ),
    Verdict.UNSUPPORTED: Advice(
        "Of a kind that is not checked",
        "If any of them holds text that matters, save it as a PDF and scan again.",
    ),
}
_BY_CODE = {
    "permission": Advice(
        "Access was denied", "Let the account that runs the scan read them, and scan again."
    ),
    "archived": Advice(
        "In S3's archive storage",
        "Restore those that you want searched, which AWS charges for. The next scan after that checks them.",
    ),
    "not_found": Advice(
        "Not where they were listed", "Put them back or take them off the list, and scan again."
    ),
    "read_error": Advice("Could not be read", "Check the disk or the connection, and scan again."),
    "changed": Advice("Changed while being read", "Scan again once nothing is writing to them."),
    "mismatch": Advice(
        "Not what the manifest describes", "Find out whether the files or the manifest are right."
    ),
    "no_space": Advice("No room for a temporary copy", "Free some disk space, and scan again."),
    "timeout": Advice("Took too long", "Raise the setting stall_seconds, and scan again."),
    "memory": Advice("Needed too much memory", "Raise the setting memory_limit_mb, and scan again."),
    "crash": Advice(
        "Stopped the PDF reader", "Open them in a viewer, save or print them as new PDFs, and scan again."
    ),
    "too_deep": Advice(
        "Packed within too many other files", "Raise the setting max_nesting, and scan again."
    ),
    "too_many": Advice("Hold too many files", "Raise the setting max_members, and scan again."),
    "too_large": Advice(
        "Too large once unpacked",
        "Raise the setting max_unpacked_mb, or save such an image smaller. Then scan again.",
    ),
    "locked_document": Advice("Locked documents", "Save them without their passwords, and scan again."),
    "missing_extra": Advice("Documents that need Tika", f"Install {WHAT_TO_INSTALL}, and scan again."),
    "xfa_form": Advice(
        "Forms that only their viewer can show", "Print them to PDF from Adobe Reader, and scan again."
    ),
}
_BY_OUTCOME = {
    OcrStatus.FAILED: Advice("OCR failed", "The next OCR run tries these pages again."),
    OcrStatus.LOW_CONFIDENCE: Advice(
        "OCR was unsure of what it read",
        "Search may miss words on these pages. Run OCR again with their --language, or with --cloud.",
    ),
    OcrStatus.EMPTY: Advice(
        "OCR found nothing to add",
        "Look at these pages: they hold no more text, or text that OCR cannot read.",
    ),
}
_WORST_FIRST = [
    _UNLISTED,
    _GONE,
    *_BY_CODE.values(),
    *(cause for verdict, cause in _BY_VERDICT.items() if verdict is not Verdict.UNSUPPORTED),
    _DAMAGED,
    *_BY_OUTCOME.values(),
    _BY_VERDICT[Verdict.UNSUPPORTED],
]


def by_cause(
    catalog: Catalog, files: Iterable[FileRecord], root: bytes
) -> dict[Advice, list[tuple[str, str]]]:
    """For each cause, every path below `root` with its own message."""
    groups = defaultdict(list)
    for cause, uri, message in _exceptions(catalog, files):
        groups[cause].append((printable(path_text(uri.removeprefix(root))), printable(message)))
    return {cause: sorted(groups[cause]) for cause in _WORST_FIRST if cause in groups}


def _exceptions(catalog: Catalog, files: Iterable[FileRecord]) -> Iterator[tuple[Advice, bytes, str]]:
    for notice in open_faults(catalog):
        yield _GONE if notice.kind is NoticeKind.GONE else _UNLISTED, notice.uri, notice.message
    for file in files:
        if file.error:
            cause = _BY_CODE.get(file.error.code) or _BY_VERDICT[file.verdict]
            yield cause, bytes(file.location), file.error.message
        elif file.damaged:
            yield _DAMAGED, bytes(file.location), "pages or content were lost"
    for outcome, location, pages, error in ocr_failures(catalog):
        where = f"page{'s' * (len(pages) > 1)} {page_ranges(pages)}"
        yield _BY_OUTCOME[outcome], bytes(location), f"{where}: {error}" if error else where
