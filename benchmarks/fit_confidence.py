"""Fit the detector's `confidence` on pages from make_pages.py, and print the table for detect/confidence.py.

    python benchmarks/fit_confidence.py DIR

Check the result on other pages, with page_accuracy.py.

The present fit is on 1,800 pages of `--part tune`. On the unseen pages, answers with a mean confidence of
0.51, 0.82, 0.96 and 0.98 are right in 0.34, 0.66, 0.99 and 0.98 of cases (70, 38, 775 and 4,517 pages).
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

import ocrtriage
from ocrtriage.detect.confidence import FITS, distance
from ocrtriage.detect.rules import decide
from ocrtriage.model.thresholds import Thresholds

# Each curve also sees these few pages, so that it rises, and stays short of 1 where no page was wrong.
PRIOR = [(0, True), (0, False), (1, True), (3, True)]


def fit(pages):
    """Logistic regression, by Newton's method."""
    inputs = np.array([[1, far] for far, _ in pages], float)
    right, curve = np.array([is_right for _, is_right in pages], float), np.zeros(2)
    ridge = np.diag([0, 1.0])
    for _ in range(50):
        chance = 1 / (1 + np.exp(-inputs @ curve))
        slope = inputs.T @ (right - chance) - ridge @ curve
        curve += np.linalg.solve(inputs.T * (chance * (1 - chance)) @ inputs + ridge, slope)
    return curve


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder, seen = parser.parse_args().folder, defaultdict(list)
    for label in map(json.loads, (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()):
        for page in ocrtriage.inspect(folder / label["file"], isolate=False).pages:
            decision = decide(page.evidence, Thresholds())
            is_right = page.needs_ocr == bool(label["needs_ocr"])
            seen[decision.basis, page.needs_ocr].append((distance(decision.weight), is_right))
    for basis, flagged in FITS:
        pages = seen[basis, flagged]
        intercept, slope = fit(pages + PRIOR)
        wrong = sum(not is_right for _, is_right in pages)
        print(f"    ({basis}, {flagged}): ({intercept:.2f}, {slope:.2f}),  # {wrong} wrong of {len(pages)}")


if __name__ == "__main__":
    main()
