"""What to do about each cause that keeps a file or a page from being searched."""

from typing import NamedTuple

from ocrtriage.formats.advice import ALL_ADVICE, advice_for
from ocrtriage.model.ocr import OcrStatus
from ocrtriage.model.results import Verdict


class Advice(NamedTuple):
    """What the user is told about one cause, and the commands that deal with it."""

    title: str
    advice: str
    commands: tuple[str, ...] = ()
    """The words that follow `ocrtriage`. `Commands` fills in what is in braces."""
    noun: str = "file"
    raises: str | None = None
    """The setting whose limit was met."""
    installs_languages: bool = False


def _then_scan(title: str, advice: str, raises: str | None = None) -> Advice:
    """Advice whose command is a new scan."""
    return Advice(title, advice, ("{scan}",), raises=raises)


def _over_limit(title: str, setting: str) -> Advice:
    """Advice to raise a setting's limit and scan again."""
    return _then_scan(title, f"Scan again with the setting {setting} raised.", setting)


_RESTORE = "Restore them from a backup, or ask the sender for new copies. Then scan again."
_PASSWORDS = "Put the passwords, one a line, in the file that this command names"
UNFINISHED = _then_scan("The last scan was interrupted", "Scan again. It goes on where it stopped.")
WAITING = _then_scan("Still to be checked", "A scan listed these and did not get to them. Scan again.")
UNLISTED = Advice(
    "Could not be listed",
    "Files here may be missing from every count. Check that the place is connected and may be read, or"
    " correct the list that names it. Then scan again.",
    ("{scan}",),
    "place",
)
GONE = Advice(
    "No longer there",
    "Their files are left out of the totals. Connect them and run the first command or, only if they have"
    " gone for good, the second.",
    ("{scan}", "scan {gone} --accept-missing"),
    "place",
)
OUTDATED = _then_scan(
    "Possibly misread by an earlier release", "Scan again, with the passwords of any that are locked."
)
DAMAGED = _then_scan("Partly damaged", f"Some of their pages or content cannot be read. {_RESTORE}")
MISSED = Advice(
    "Skipped, but the audit found missed text",
    "These pages have since been flagged for OCR. To confirm or clear them:",
    ("review",),
    "page",
)
NOT_AUDITED = Advice(
    "Skipped, and the audit could not check them",
    "They may hide text. Look at them, or mend the cause and run the audit again.",
    ("{audit}",),
    "page",
)
STALE_AUDIT = Advice(
    "The audit is out of date", "It does not speak for the archive as it is now. Run it again.", ("{audit}",)
)
_BY_VERDICT = {
    Verdict.FAILED: _then_scan("Could not be checked this time", "The next scan tries them again."),
    Verdict.CORRUPT: _then_scan("Broken", f"No page of these can be read. {_RESTORE}"),
    Verdict.ENCRYPTED: Advice(
        "Locked with a password", f"{_PASSWORDS}, and scan again.", ("{scan} --password-file {passwords}",)
    ),
    Verdict.UNSUPPORTED: Advice(
        "Of a kind that is not checked",
        "The report says what to do about each kind, under 'What needs attention'.",
        ("status --html report.html",),
    ),
}
_BY_CODE = {
    "permission": _then_scan(
        "Access was denied", "Let the account that runs the scan read them, and scan again."
    ),
    "archived": _then_scan(
        "In S3's archive storage",
        "Restore those that you want searched, which AWS charges for. The next scan after that checks them.",
    ),
    "not_found": Advice(
        "Not where they were listed",
        "Put them back and run the first command. If they have gone for good, take them off the list and run"
        " the second.",
        ("{scan}", "forget {absent}"),
    ),
    "read_error": _then_scan("Could not be read", "Check the disk or the connection, and scan again."),
    "changed": _then_scan("Changed while being read", "Scan again once nothing is writing to them."),
    "mismatch": Advice(
        "Not what the manifest describes", "Find out whether the files or the manifest are right."
    ),
    "no_space": _then_scan("No room for a temporary copy", "Free some disk space, and scan again."),
    "timeout": _over_limit("Took too long", "stall_seconds"),
    "memory": _over_limit("Needed too much memory", "memory_limit_mb"),
    "crash": _then_scan(
        "Stopped the PDF reader", "Open them in a viewer, save or print them as new PDFs, and scan again."
    ),
    "too_deep": _over_limit("Packed within too many other files", "max_nesting"),
    "too_many": _over_limit("Hold too many files", "max_members"),
    "too_large": _then_scan(
        "Too large once unpacked",
        "Scan again with the setting max_unpacked_mb raised. An image must first be saved smaller.",
        "max_unpacked_mb",
    ),
    "locked_document": _then_scan("Locked documents", "Save them without their passwords, and scan again."),
    "missing_extra": _then_scan("Need an extra", "Install the extra that each one names, and scan again."),
    "compression": _then_scan("Packed in a way that is not read", "Unpack them, and scan what they hold."),
    "xfa_form": _then_scan(
        "Forms that only their viewer can show", "Print them to PDF from Adobe Reader, and scan again."
    ),
}
FOR_PAGES = {
    "waiting": Advice("Waiting for OCR", "Run OCR.", ("ocr",)),
    "waiting_protected": Advice(
        "Waiting for OCR behind a password",
        f"{_PASSWORDS}. OCR then keeps their text in the catalog, where no password protects it.",
        ("ocr --password-file {passwords} --store-protected-text",),
    ),
    "protected": Advice(
        "Text behind a password",
        f"{_PASSWORDS}. This search then keeps their text in the catalog, where no password protects it.",
        ("search anything --limit 1 --password-file {passwords} --store-protected-text",),
    ),
    "unextractable": Advice(
        "Text that cannot be extracted",
        "Open the files in a viewer, save or print them as new PDFs, and scan again.",
        ("{scan}",),
    ),
    "unchecked": Advice(
        "Verified by an earlier version",
        "Run OCR, which reads them again. Locked files need a password, and consent to store their text.",
        ("ocr",),
    ),
    "missing_language": Advice(
        "In a language that is not installed",
        "Install Tesseract's data for it, as shown for Debian and Ubuntu, and run OCR again.",
        ("ocr",),
        installs_languages=True,
    ),
    OcrStatus.FAILED.value: Advice("OCR failed", "The next OCR run tries these pages again.", ("ocr",)),
    OcrStatus.LOW_CONFIDENCE.value: Advice(
        "OCR was unsure of what it read",
        "Search may miss words on these pages. A cloud service may read them better. To see its price,"
        " without sending anything:",
        ("ocr --cloud google --dry-run",),
    ),
    OcrStatus.EMPTY.value: Advice(
        "OCR found nothing to add",
        "Look at these pages: they hold no more text, or text that OCR cannot read.",
    ),
    "damaged": DAMAGED,
}
"""By the causes that `catalog.open_pages` tells apart."""
WORST_FIRST = [
    UNFINISHED,
    WAITING,
    UNLISTED,
    GONE,
    MISSED,
    NOT_AUDITED,
    STALE_AUDIT,
    *_BY_CODE.values(),
    *(cause for verdict, cause in _BY_VERDICT.items() if verdict is not Verdict.UNSUPPORTED),
    OUTDATED,
    *reversed(FOR_PAGES.values()),
    *(Advice(*kind) for kind in ALL_ADVICE),
]


def for_error(verdict: Verdict, code: str) -> tuple[str, Advice]:
    """The name and advice for a file's error. The name is its code if that has advice, else the verdict."""
    return (code, _BY_CODE[code]) if code in _BY_CODE else (verdict.lower(), _BY_VERDICT[verdict])


def for_file(verdict: Verdict, code: str, media_type: str | None) -> Advice:
    """The advice for a file's error, fitted to its media type if that is unsupported."""
    _, advice = for_error(verdict, code)
    return Advice(*advice_for(media_type)) if advice is _BY_VERDICT[Verdict.UNSUPPORTED] else advice
