"""What to do about each cause that keeps a file or a page from being searched."""

from typing import NamedTuple

from ocrtriage.formats.advice import ALL_ADVICE, advice_for
from ocrtriage.model.ocr import OcrStatus
from ocrtriage.model.results import Verdict


class Advice(NamedTuple):
    title: str
    advice: str
    noun: str = "file"


_RESTORE = "Restore them from a backup, or ask the sender for new copies. Then scan again."
UNLISTED = Advice(
    "Could not be listed",
    "Files here may be missing from every count. Check that the place is connected and may be read, or"
    " correct the list that names it. Then scan again.",
    "place",
)
GONE = Advice(
    "No longer there",
    "Their files are left out of the totals. Connect them and scan again or, if they have gone for good,"
    " scan them with --accept-missing.",
    "place",
)
OUTDATED = Advice(
    "Possibly misread by an earlier release", "Scan again, with --password-file if any of them is locked."
)
DAMAGED = Advice("Partly damaged", f"Some of their pages or content cannot be read. {_RESTORE}")
_BY_VERDICT = {
    Verdict.FAILED: Advice("Could not be checked this time", "The next scan tries them again."),
    Verdict.CORRUPT: Advice("Broken", f"No page of these can be read. {_RESTORE}"),
    Verdict.ENCRYPTED: Advice(
        "Locked with a password",
        "Put the passwords in a text file, one a line, and scan with --password-file.",
    ),
    Verdict.UNSUPPORTED: Advice(
        "Of a kind that is not checked",
        "`ocrtriage status --html FILE` says how to make each kind readable.",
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
    "missing_extra": Advice("Need an extra", "Install the extra that each one names, and scan again."),
    "compression": Advice("Packed in a way that is not read", "Unpack them, and scan what they hold."),
    "xfa_form": Advice(
        "Forms that only their viewer can show", "Print them to PDF from Adobe Reader, and scan again."
    ),
}
BY_OUTCOME = {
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
FOR_PAGES = {
    "waiting": Advice("Waiting for OCR", "Run `ocrtriage ocr`."),
    "waiting_protected": Advice(
        "Waiting for OCR behind a password",
        "Run `ocrtriage ocr` with --password-file and --store-protected-text.",
    ),
    "unchecked": Advice("Verified by an earlier version", "Run `ocrtriage ocr`, which checks them again."),
    "missing_language": Advice(
        "In a language that is not installed",
        "Install the data that `ocrtriage status` names, and run `ocrtriage ocr`.",
    ),
    **{outcome.value: advice for outcome, advice in BY_OUTCOME.items()},
    "damaged": DAMAGED,
}
"""By the causes that `catalog.open_pages` tells apart."""
WORST_FIRST = [
    UNLISTED,
    GONE,
    *_BY_CODE.values(),
    *(cause for verdict, cause in _BY_VERDICT.items() if verdict is not Verdict.UNSUPPORTED),
    DAMAGED,
    *BY_OUTCOME.values(),
    *(Advice(*kind) for kind in ALL_ADVICE),
]


def for_error(verdict: Verdict, code: str) -> tuple[str, Advice]:
    """With the name of the cause: the error's code if that has its own advice, or else the verdict."""
    return (code, _BY_CODE[code]) if code in _BY_CODE else (verdict.lower(), _BY_VERDICT[verdict])


def for_file(verdict: Verdict, code: str, media_type: str | None) -> Advice:
    """The same, but fitted to a kind that is not read."""
    _, advice = for_error(verdict, code)
    return Advice(*advice_for(media_type)) if advice is _BY_VERDICT[Verdict.UNSUPPORTED] else advice
