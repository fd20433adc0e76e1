"""Gathering the report."""

import time
from collections.abc import Iterator
from importlib.metadata import version

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_files
from ocrtriage.catalog.runs import latest_runs
from ocrtriage.cli import summary, terminal
from ocrtriage.cli.status_parts import audit, last_run, ocr, places, review, totals
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.settings import Settings
from ocrtriage.version import __version__
from ocrtriage.web.report.exceptions import by_cause
from ocrtriage.web.report.folders import by_folder, common_folder
from ocrtriage.web.report.render import render_report

RUNS_SHOWN = 8
_LIBRARIES = ("pikepdf", "pypdfium2")
_VERDICT_NAMES = {
    Verdict.SKIP: "Need no OCR",
    Verdict.PARTIAL: "Need OCR on some pages",
    Verdict.OCR_REQUIRED: "Need OCR throughout",
    Verdict.CORRUPT: "Broken",
    Verdict.ENCRYPTED: "Locked with a password",
    Verdict.UNSUPPORTED: "Of a kind that is not checked",
    Verdict.FAILED: "Not checked this time",
}


def report(catalog: Catalog, settings: Settings) -> Iterator[str]:
    """The page, in pieces. It holds file names, and none of the files' text."""
    root = common_folder(file.location.uri for file in _present(catalog))
    audited = audit.gather(catalog, settings)
    defaults = DetectionSettings()
    return render_report(
        helpers={
            "counted": terminal.counted,
            "percent": terminal.percent,
            "duration": terminal.duration,
            "when": _when,
            "path": lambda text: terminal.shown_path(text.encode()),
            "below_root": lambda text: terminal.shown_path(text.encode().removeprefix(root)),
            "run_facts": summary.run_facts,
        },
        now=time.time(),
        root=terminal.shown_path(root).rstrip("/"),
        totals=totals.gather(catalog, settings),
        verdict_names=_VERDICT_NAMES,
        folders=by_folder(_present(catalog), root),
        ocr=ocr.gather(catalog, settings),
        audit=audited,
        audit_remarks=list(audit.remarks(audited)) if audited else [],
        blind_spots=list(audit.blind_spots(audited)) if audited else [],
        review=review.gather(catalog, settings),
        exceptions=by_cause(catalog, _present(catalog), root),
        places=places.gather(catalog, settings),
        runs=latest_runs(catalog, RUNS_SHOWN),
        last_run=last_run.gather(catalog, settings),
        price=settings.price_per_1000_pages,
        defaults={name: getattr(defaults, name) for name in DetectionSettings.__struct_fields__},
        versions={"ocrtriage": __version__} | {name: version(name) for name in _LIBRARIES},
    )


def _present(catalog: Catalog) -> Iterator[FileRecord]:
    return (file for file in iter_files(catalog) if not file.missing)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))
