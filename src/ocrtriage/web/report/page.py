"""Gathering the report."""

import time
from collections.abc import Iterator
from importlib.metadata import version

from ocrtriage import wording
from ocrtriage.archive.audit.statement import blind_spots, remarks
from ocrtriage.archive.scan.facts import run_facts
from ocrtriage.archive.status import status_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_files
from ocrtriage.catalog.runs import latest_runs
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
    status = status_of(catalog)
    audited = status.audit
    defaults = DetectionSettings()
    return render_report(
        helpers={
            "counted": wording.counted,
            "percent": wording.percent,
            "duration": wording.duration,
            "when": _when,
            "path": lambda text: wording.shown_path(text.encode()),
            "below_root": lambda text: wording.shown_path(text.encode().removeprefix(root)),
            "run_facts": run_facts,
        },
        now=time.time(),
        root=wording.shown_path(root).rstrip("/"),
        totals=status.totals,
        verdict_names=_VERDICT_NAMES,
        folders=by_folder(_present(catalog), root),
        ocr=status.ocr,
        end=status.end_state,
        audit=audited,
        audit_remarks=list(remarks(audited)) if audited else [],
        blind_spots=list(blind_spots(audited)) if audited else [],
        review=status.review,
        exceptions=by_cause(catalog, _present(catalog), root),
        places=status.places,
        runs=latest_runs(catalog, RUNS_SHOWN),
        last_run=status.last_run,
        price=settings.price_per_1000_pages,
        defaults={name: getattr(defaults, name) for name in DetectionSettings.__struct_fields__},
        versions={"ocrtriage": __version__} | {name: version(name) for name in _LIBRARIES},
    )


def _present(catalog: Catalog) -> Iterator[FileRecord]:
    return (file for file in iter_files(catalog) if not file.missing)


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))
