"""Measure how often a recognised word is right, for the table in ocrtriage/ocr/quality.py.

python benchmarks/fit_quality.py FOLDER...    # each made by make_scans.py
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from ocrtriage.language.identify import UNLISTED
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.quality import CONFIDENCES, rated_words
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument


def judged_words(folder):
    """For each word: whether its language has it, its confidence, and whether the page does."""
    for row in map(json.loads, (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()):
        with (folder / row["file"]).open("rb") as file, PdfiumDocument(file) as document:
            ocr_result = recognise_page(document, 1, open_engine())
        truth, unspaced = set(parts(row["text"])), "".join(row["text"].split())
        for line in () if ocr_result.missing_language else ocr_result.lines:
            for word, listed, _ in rated_words(line):
                dense = UNLISTED.search(word.text)
                yield (
                    listed,
                    word.confidence,
                    word.text in unspaced if dense else truth >= set(parts(word.text)),
                )


def parts(text):
    return re.findall(r"\w+", text.casefold())


def main():
    bins = defaultdict(list)
    for folder in sys.argv[1:]:
        for listed, confidence, right in judged_words(Path(folder)):
            bins[listed, min(CONFIDENCES, key=lambda middle: abs(middle - confidence))].append(right)
    for listed in (True, False, None):
        cells = (bins[listed, confidence] for confidence in CONFIDENCES)
        print(listed, *(f"{fmean(cell):.2f} of {len(cell)}" if cell else "-" for cell in cells), sep="\t")


if __name__ == "__main__":
    main()
