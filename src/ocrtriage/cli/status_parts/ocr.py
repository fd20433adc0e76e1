from collections.abc import Iterator

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_work import Backlog, backlog
from ocrtriage.cli.terminal import command_line, counted
from ocrtriage.settings import Settings

ORDER = 20


def gather(catalog: Catalog, settings: Settings) -> Backlog:
    return backlog(catalog)


def lines(ocr: Backlog, settings: Settings) -> Iterator[str]:
    if not ocr.pages:
        return
    done = {
        "verified": ocr.verified,
        "low-confidence": ocr.low_confidence,
        "empty": ocr.empty,
        "failed": ocr.failed,
    }
    parts = [*(f"{count:,} {word}" for word, count in done.items() if count), f"{ocr.waiting:,} waiting"]
    yield f"OCR, of {counted(ocr.pages, 'distinct page')} flagged: {', '.join(parts)}."
    if ocr.waiting_protected:
        yield (
            f"  Password-protected files hold {ocr.waiting_protected:,} of those waiting. Their text is"
            " stored only with --password-file and --store-protected-text."
        )
    if ocr.low_confidence:
        yield "  Low-confidence pages are read again with another --language, or with --cloud google."
    if ocr.waiting > ocr.waiting_protected or ocr.failed:
        yield f"  To go on: {command_line('ocr', settings)}"
