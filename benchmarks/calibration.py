"""Does `calibrate` find its way back from bad thresholds?

    python benchmarks/calibration.py [FOLDER]

FOLDER has labels.jsonl, whose labels become the answers; the sample archive by default. Every figure is
counted after a real scan with the thresholds in question.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import asdict, replace

from ocrtriage.archive.calibrate.run import DetectorRuns, calibrate, thresholds_of
from ocrtriage.archive.calibrate.search import DEFAULTS, descend
from ocrtriage.archive.exports.settings_file import save_settings
from ocrtriage.archive.scan.run import scan
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_files
from ocrtriage.catalog.labels import PageKey, answered_pages, store_label
from ocrtriage.jobs.classify import KIND
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.labels import Answer, Label
from ocrtriage.settings import SETTINGS_FILE, Settings, detection_part, load_settings


def scaled(factor: float) -> dict[str, float]:
    return {
        name: max(1, round(value * factor)) if isinstance(value, int) else min(0.99, round(value * factor, 2))
        for name, value in asdict(DEFAULTS).items()
    }


def answer_from_labels(catalog: Catalog, folder: Path) -> None:
    hashes = {Path(str(file.location)).name: file.sha256 for file in iter_files(catalog)}
    with catalog.transaction():
        for row in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
            for answer in (Answer.NEEDS_OCR, Answer.NO_OCR):
                for page in row.get(answer.value, ()):
                    store_label(catalog, PageKey(hashes[row["file"]], page), Label(answer, time.time()))


def report(name: str, catalog: Catalog, folder: Path, settings: Settings) -> None:
    scan([folder], settings)
    pairs = [(page.answer.needs_ocr, page.detected.needs_ocr) for page in answered_pages(catalog)]
    missed, needless = pairs.count((True, False)), pairs.count((False, True))
    print(f"{name:34} {missed:3} missed {needless:3} needless, of {len(pairs)}", flush=True)


def search_alone(catalog: Catalog, settings: Settings) -> Settings:
    """`calibrate` tries the defaults first. This is how far its search gets without that step."""
    thresholds = thresholds_of(settings)
    with open_local_runner(KIND, settings) as runner:
        bench = DetectorRuns(catalog, detection_part(settings), list(answered_pages(catalog)), runner)
        bench.wrong(DEFAULTS)
        trials = bench.trials()
    return replace(settings, **asdict(descend(trials, thresholds, trials.everything, settings.miss_weight)))


def main(folder: Path) -> None:
    scan([folder], load_settings())
    with Catalog(load_settings().catalog) as catalog:
        answer_from_labels(catalog, folder)
        report("defaults", catalog, folder, load_settings())
        for factor in (5, 0.2):
            save_settings(scaled(factor))
            bad = load_settings()
            report(f"every threshold times {factor}", catalog, folder, bad)
            found, searched = calibrate(catalog, bad), search_alone(catalog, bad)
            save_settings({name: change.after for name, change in found.changes.items()})
            report("  after calibrate --write", catalog, folder, load_settings())
            tuned = dict(asdict(thresholds_of(load_settings())).items() - asdict(DEFAULTS).items())
            print(f"    cross-validated: {found.cross_validated}; unlike the defaults: {tuned}")
            report("  after the search alone", catalog, folder, searched)
            SETTINGS_FILE.unlink()


if __name__ == "__main__":
    source = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "tests" / "cases").resolve()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(source)
