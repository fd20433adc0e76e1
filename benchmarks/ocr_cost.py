"""CPU time and words recovered: `scan` plus `ocr`, beside OCRmyPDF on every file.

    python benchmarks/ocr_cost.py FOLDER [--pages 60] [--seed 1]

The sample is whole files of at most --longest pages, drawn at random until it has --pages. A word is
recovered if a page's text has it and the word list does too, so junk earns nothing. It counts once a page.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ocrtriage.pdf.document import PdfiumDocument, UnreadableError

Texts = dict[tuple[str, int], str]
OCRTRIAGE = (sys.executable, "-m", "ocrtriage")
# Its cheapest settings: no conversion to PDF/A, and no optimising.
OCRMYPDF = (sys.executable, "-m", "ocrmypdf", "-j1", "--output-type=pdf", "--optimize=0")


def sample(folder: Path, pages: int, longest: int, seed: int) -> Iterator[Path]:
    paths = sorted(folder.rglob("*.pdf"))
    random.Random(seed).shuffle(paths)
    for path in paths:
        try:
            with path.open("rb") as file, PdfiumDocument(file) as document:
                count = len(document)
        except UnreadableError:
            continue
        if 0 < count <= min(longest, pages):
            pages -= count
            yield path


def cpu_seconds(*command: str | Path, check: bool = True) -> float:
    """Those of the command and of every process that it starts."""
    before = os.times()
    subprocess.run(command, capture_output=True, check=check, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def texts_in(originals: Path, copies: Path) -> Texts:
    """A file that got no copy keeps the text that it had."""
    texts = {}
    for original in originals.iterdir():
        copy = copies / original.name
        with (copy if copy.exists() else original).open("rb") as file, PdfiumDocument(file) as document:
            texts |= {(original.name, page): document.text(page) for page in range(1, len(document) + 1)}
    return texts


def run_ocrtriage(originals: Path, work: Path) -> Iterator[tuple[str, float, Texts]]:
    catalog = ("--catalog", str(work / "catalog"), "-j1")
    seconds = cpu_seconds(*OCRTRIAGE, "scan", originals, *catalog) + cpu_seconds(*OCRTRIAGE, "ocr", *catalog)
    lines = subprocess.check_output([*OCRTRIAGE, "export", "--format=bulk", "-", *catalog]).splitlines()
    pages = [json.loads(line) for line in lines[1::2]]
    texts = {(Path(path).name, page["page"]): page["text"] or "" for page in pages for path in page["paths"]}
    yield f"`scan` + `ocr` ({sum(bool(page['ocr']) for page in pages)} pages read)", seconds, texts
    seconds += cpu_seconds(*OCRTRIAGE, "ocr", "--output", work / "copies", *catalog)
    yield "The same, then `ocr --output`: the copies", seconds, texts_in(originals, work / "copies")


def run_ocrmypdf(originals: Path, work: Path, flag: str) -> tuple[str, float, Texts]:
    (copies := work / flag.lstrip("-")).mkdir()
    paths = list(originals.iterdir())
    seconds = sum(cpu_seconds(*OCRMYPDF, flag, path, copies / path.name, check=False) for path in paths)
    refused = sum(not (copies / path.name).exists() for path in paths)
    return f"`ocrmypdf {flag}` ({refused} files refused)", seconds, texts_in(originals, copies)


def words_in(texts: Texts, known: set[str]) -> set[tuple[tuple[str, int], str]]:
    return {
        (page, word)
        for page, text in texts.items()
        for word in re.findall("[a-z]{3,}", unicodedata.normalize("NFKC", text).lower())
        if word in known
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--longest", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--words", type=Path, default="/usr/share/dict/words", help="Debian's wamerican")
    options = parser.parse_args()
    known = set(options.words.read_text("utf-8").lower().split())

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (originals := work / "originals").mkdir()
        for number, path in enumerate(sample(options.folder, options.pages, options.longest, options.seed)):
            shutil.copyfile(path, originals / f"{number}-{path.name}")
        own = texts_in(originals, originals)
        rows = [
            ("No OCR", 0.0, own),
            *run_ocrtriage(originals, work),
            *(run_ocrmypdf(originals, work, flag) for flag in ("--skip-text", "--force-ocr")),
        ]

    found = [words_in(texts, known) for _, _, texts in rows]
    by_any, forced = len(set().union(*found)), rows[-1][1]
    print(f"{len(own)} pages in {len({name for name, _ in own})} files, seed {options.seed}\n")
    print("| | CPU seconds | Of `--force-ocr` | Words | Of the words that any found |\n|---|--:|--:|--:|--:|")
    for (label, seconds, _), words in zip(rows, found, strict=True):
        share = len(words) / by_any
        print(f"| {label} | {seconds:.1f} | {seconds / forced:.2f} | {len(words):,} | {share:.1%} |")


if __name__ == "__main__":
    main()
