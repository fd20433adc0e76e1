"""Does every page that needs OCR become searchable, and every copy SKIP?

    python benchmarks/ocr_cases.py [FOLDER]

FOLDER has labels.jsonl; the sample archive by default. Its scans and its digital pages share a vocabulary,
so a page counts as found if OCR makes search give it for 3 more of those words.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ocrtriage import Archive
from ocrtriage.language.terms import terms_of

NEW_WORDS = 3  # a flagged paragraph may add few that the rest of its page lacks
VOCABULARY = 150
Page = tuple[str, int]


def run(catalog: Path, *arguments: str | Path) -> list[str]:
    command = [sys.executable, "-m", "ocrtriage", *arguments, "--catalog", catalog]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def hits(folder: Path, words: list[str]) -> set[tuple[Page, str]]:
    archive = Archive(folder)
    return {((Path(hit.path).name, hit.page), word) for word in words for hit in archive.search(word)}


def main(folder: Path, work: Path) -> None:
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    wanted = {(row["file"], page) for row in labels for page in row["needs_ocr"]}
    originals = {path: path.read_bytes() for path in folder.glob("*.pdf")}
    catalog = work / "catalog"

    run(catalog, "scan", folder)
    pages = map(json.loads, run(catalog, "export", "--format=bulk", "-")[1::2])
    texts = (page["text"] for page in pages if page["reason"] == "text")
    usage = Counter(term for text in texts for term in set(terms_of(text)) if len(term) > 4)
    words = [word for word, _ in usage.most_common(VOCABULARY)]
    before = hits(catalog, words)
    run(catalog, "ocr", "--output", work / "copies")
    gained = Counter(page for page, _ in hits(catalog, words) - before)
    missed = sorted(page for page in wanted if gained[page] < NEW_WORDS)
    copies = map(json.loads, run(work / "second", "scan", work / "copies", "--jsonl"))

    print(f"Found {len(wanted) - len(missed)} of the {len(wanted)} pages that need OCR. Not found: {missed}")
    print(f"Copies: {dict(Counter(copy['verdict'] for copy in copies))}")
    print(f"Originals changed: {sum(path.read_bytes() != content for path, content in originals.items())}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "tests/cases", Path(name))
