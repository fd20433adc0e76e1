"""What to do about each cause that keeps a file or a page from being searched."""

from typing import NamedTuple

from ocrtriage.formats.advice import ALL_ADVICE, advice_for
from ocrtriage.model.ocr import OcrStatus
from ocrtriage.model.results import Verdict


class Advice(NamedTuple):
    """What the user is told about one cause, and the commands that deal with it."""

    title: str
    advice: str
    """In words for anyone."""
    commands: tuple[str, ...] = ()
    """The words that follow `ocrtriage`. `Commands` fills in what is in braces."""
    noun: str = "file"
    raises: str | None = None
    """The setting whose limit was met."""
    installs_languages: bool = False
    how: str = ""
    """What only the administrator need know. It leads to the commands."""

    @property
    def next_step(self) -> str:
        return f"{self.advice} {self.how}".rstrip()


def _then_scan(title: str, advice: str, raises: str | None = None, how: str = "") -> Advice:
    """Advice whose command is a new scan."""
    return Advice(title, advice, ("{scan}",), raises=raises, how=how)


def _over_limit(title: str, setting: str) -> Advice:
    """Advice to raise a setting's limit and scan again."""
    return _then_scan(title, "Scan again with a higher limit.", setting, f"The setting is {setting}.")


_RESTORE = "Restore them from a backup, or ask the sender for new copies. Then scan again."
_FIND_PASSWORDS = "Find their passwords."
_PASSWORDS = "Put the passwords, one a line, in the file that this command names."
_STORES_TEXT = f"{_FIND_PASSWORDS} Their text is then kept in the catalog, where no password protects it."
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
    "Their files are left out of the totals. Connect them again, or confirm that they have gone for good.",
    ("{scan}", "scan {gone} --accept-missing"),
    "place",
    how="Run the first command if they are back, and the second only if they have gone for good.",
)
OUTDATED = _then_scan(
    "Possibly misread by an earlier release", "Scan again, with the passwords of any that are locked."
)
DAMAGED = _then_scan("Partly damaged", f"Some of their pages or content cannot be read. {_RESTORE}")
MISSED = Advice(
    "Skipped, but the audit found missed text",
    "These pages have since been flagged for OCR. A reviewer can confirm or clear them.",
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
        "Locked with a password",
        "Find their passwords, and scan again.",
        ("{scan} --password-file {passwords}",),
        how=_PASSWORDS,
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
        "Put them back or, if they have gone for good, take them off the list.",
        ("{scan}", "forget {absent}"),
        how="Run the first command if they are back, and otherwise the second.",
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
        "Scan again with a higher limit. An image must first be saved smaller.",
        "max_unpacked_mb",
        "The setting is max_unpacked_mb.",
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
        _STORES_TEXT,
        ("ocr --password-file {passwords} --store-protected-text",),
        how=_PASSWORDS,
    ),
    "protected": Advice(
        "Text behind a password",
        _STORES_TEXT,
        ("search anything --limit 1 --password-file {passwords} --store-protected-text",),
        how=_PASSWORDS,
    ),
    "unextractable": Advice(
        "Text that cannot be extracted",
        "Open the files in a viewer, save or print them as new PDFs, and scan again.",
        ("{scan}",),
    ),
    "unchecked": Advice(
        "Verified by an earlier version",
        "Run OCR, which checks them again.",
        ("ocr",),
    ),
    "missing_language": Advice(
        "In a language that is not installed",
        "Install the language, and run OCR again.",
        ("ocr",),
        how="This is for Debian and Ubuntu.",
        installs_languages=True,
    ),
    OcrStatus.FAILED.value: Advice("OCR failed", "The next OCR run tries these pages again.", ("ocr",)),
    OcrStatus.LOW_CONFIDENCE.value: Advice(
        "OCR was unsure of what it read",
        "Search may miss words on these pages. A cloud service may read them better.",
        ("ocr --cloud google --dry-run",),
        how="To see its price, without sending anything:",
    ),
    OcrStatus.EMPTY.value: Advice(
        "OCR found nothing to add",
        "Look at these pages: they hold no more text, or text that OCR cannot read.",
    ),
    "damaged": DAMAGED,
}
"""The advice for each cause that `catalog.open_pages` tells apart."""
FOR_FAULTS = {
    "replace_failed": Advice(
        "Could not be replaced",
        "Other programs cannot search these yet. Mend the cause, and the next run tries them again.",
    ),
    "replace_left_alone": Advice(
        "Left alone, so not searchable in place",
        "Each was left for the reason given. Other programs cannot search their scanned pages.",
    ),
    "copy_failed": Advice(
        "Their copies could not be written",
        "Mend the cause, and the next OCR run tries them again.",
        ("ocr",),
    ),
    "copy_left_alone": Advice("Given no searchable copy", "None was made, each for the reason given."),
}
"""The advice for each step's faults, by whether it failed on the file or left it alone."""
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
    *FOR_FAULTS.values(),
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
