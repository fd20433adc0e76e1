"""Fit the chance that a recognised word is right, for the weights in ocrtriage/verification/chances.py.

    python benchmarks/fit_chances.py FOLDER...    # each made by make_scans.py

Each page is read with one network and with two. It prints the weights, and how well they are calibrated.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from ocrtriage.language.identify import UNLISTED
from ocrtriage.language.spelling import as_typed, reordered
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.rendering import render
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.recognition.prepared import prepare
from ocrtriage.verification.chances import features

RIDGE = 3.0


def parts(text):
    return re.findall(r"[\w\u0900-\u097f]+", text.casefold())


def judged(words, truth):
    """Each word's evidence, and whether the page has it. A lone character must have a neighbour too."""
    known, unspaced = set(parts(truth)), "".join(truth.split())
    texts = [as_typed(reordered(word.token.text)) for word in words]
    for word, before, text, after in zip(words, ["", *texts], texts, [*texts[1:], ""], strict=False):
        if UNLISTED.search(text):
            yield (
                word.evidence,
                any(
                    other and pair in unspaced
                    for other, pair in ((before, before + text), (after, text + after))
                ),
            )
        elif parts(text):
            yield word.evidence, known >= set(parts(text))


def collect(folder, examples):
    for row in map(json.loads, (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()):
        with (folder / row["file"]).open("rb") as file, PdfiumDocument(file) as document:
            page = prepare(np.asarray(render(document, 1, 300)))
        for networks in (1, 2) if page else ():
            engine = LocalEngine("tesseract", row["language"], second_opinion=networks == 2)
            for line in engine.read_lines(page, None)[0]:
                for evidence, right in judged(line.words, row["text"]):
                    if len(evidence.losses) == networks:
                        examples[networks].append((features(evidence), right))


def fit(values, right):
    """Logistic regression, by Newton's method."""
    weights = np.zeros(values.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-values @ weights))
        curvature = (values.T * chances * (1 - chances)) @ values + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, values.T @ (right - chances) - RIDGE * weights)
    return weights, chances


def main():
    examples = defaultdict(list)
    for folder in sys.argv[1:]:
        collect(Path(folder), examples)
    for networks, rows in sorted(examples.items()):
        values, right = (np.array(column, float) for column in zip(*rows, strict=True))
        weights, chances = fit(values, right)
        print(f"{networks}: {tuple(weights.round(2).tolist())},")
        bins = np.digitize(chances, (0.2, 0.5, 0.8, 0.9, 0.97, 0.99))
        for chosen in (bins == number for number in np.unique(bins)):
            said, found = chances[chosen].mean(), right[chosen].mean()
            print(f"  # {chosen.sum()} words: said {said:.3f}, right {found:.3f}")


if __name__ == "__main__":
    main()
