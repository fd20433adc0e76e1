"""Time searches in a large index of made-up OCR pages: exact words alone, the default, and --fuzzy.

    python benchmarks/search_speed.py WORK [--pages 1000000] [--words /usr/share/dict/words]

A page has 60 words, drawn by Zipf's law with the short ones first. One in ten is a figure, and one in twelve
is misread and has a runner-up. The same WORK again spares the building. Times are the command's CPU seconds.
"""

import argparse
import itertools
import random
import resource
import string
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.large_catalogs import multiply, put_models
from support.small_pdfs import put, text_pdf

import ocrtriage
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.text.widening import marked_terms

PLAIN, FIGURES, MISREAD, PAGES_A_FILE = 49, 6, 5, 10
COMMAND = "from ocrtriage.cli.main import main; main()"
EXACT = f"import ocrtriage.archive.search as s; s.widened_pages = lambda *_, **__: {{}}; {COMMAND}"


def ranked(path):
    chance = random.Random(1)
    words = sorted({word.lower() for word in path.read_text().split() if word.isascii() and word.isalpha()})
    return sorted((word for word in words if len(word) > 1), key=lambda word: len(word) + 6 * chance.random())


def misread(word, chance):
    for _ in range(chance.choice((1, 1, 2, 3))):
        at = chance.randrange(len(word))
        word = word[:at] + chance.choice(string.ascii_lowercase) + word[at + chance.choice((0, 1, 1)) :]
    return word


def made_pages(words):
    """Yield each page's text and its terms."""
    chance, weights = random.Random(2), list(itertools.accumulate(1 / n for n in range(3, len(words) + 3)))
    while True:
        plain = chance.choices(words, cum_weights=weights, k=PLAIN + 2)
        # Rare words are misread more often than their share.
        meant = [plain.pop(), plain.pop(), *chance.choices(words, k=MISREAD - 2)]
        read = [OcrWord(misread(word, chance), 0.6, 0, 0, 0, 0, None, word) for word in meant]
        read += [
            OcrWord(str(int(10 ** (7 * chance.random() ** 2))), 0.99, 0, 0, 0, 0) for _ in range(FIGURES)
        ]
        text = " ".join([*plain, *(word.text for word in read)])
        reading = OcrResult(page=1, engine="", outcome=OcrStatus.VERIFIED, lines=(OcrLine(tuple(read)),))
        yield text, f"{text} {marked_terms(reading)}"


def build(work, count, words):
    put_models(work / "models")
    put(work / "models/plain.pdf", text_pdf(pages=PAGES_A_FILE))
    archive = ocrtriage.Archive(work / "catalog")
    archive.scan(work / "models")
    archive.search("anything")
    multiply(work / "catalog", count * 3 // 2 // PAGES_A_FILE)
    with Catalog(work / "catalog") as catalog, catalog.transaction():
        db = catalog.db
        db.execute("PRAGMA cache_size = -500000")
        query = "SELECT sha256 FROM analyses WHERE page_count = ? AND id >= 100"
        keys = itertools.product(db.execute(query, (PAGES_A_FILE,)).fetchall(), range(1, PAGES_A_FILE + 1))
        for ((sha256,), page), (text, terms) in zip(keys, made_pages(words), strict=False):
            row = db.execute(
                "INSERT INTO page_texts (sha256, page, own) VALUES (?, ?, ?)", (sha256, page, text)
            )
            db.execute("INSERT INTO search_index (rowid, terms) VALUES (?, ?)", (row.lastrowid, terms))


def timed(code, work, *arguments):
    """The CPU seconds of one search, and its count."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-c", code, "search", "--catalog", work / "catalog", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    count = next(line.split()[2] for line in lines if line.startswith("Found on"))
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, count


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/words"))
    options = parser.parse_args()
    work, words = options.work, ranked(options.words)
    if not Catalog.exists(work / "catalog"):
        build(work, options.pages, words)
    timed(COMMAND, work, "anything")
    print(f"first --fuzzy: {timed(COMMAND, work, '--fuzzy', 'anything')[0]:.1f} s")
    with Catalog(work / "catalog") as catalog:
        pages, terms = (
            catalog.count(f"SELECT count(*) FROM {name}") for name in ("page_texts", "vocabulary")
        )
    print(f"{pages:,} pages, {terms:,} distinct terms\n{'':42}{'exact':>16}{'default':>16}{'fuzzy':>16}")
    common, usual = words[:2], [word for word in words if len(word) == 5][:2]
    queries = [
        "harbor",
        "lindbergh",
        "acknowledgement",
        "johnson mortgage",
        "4817",
        "3912.40",
        "12-cv-4817",
        "1.50",
    ]
    queries += [usual[0], f"--near=5 {' '.join(usual)}", common[0], f"--phrase {' '.join(common)}"]
    for query in queries:
        runs = ((EXACT, query), (COMMAND, query), (COMMAND, f"--fuzzy {query}"))
        results = (min(timed(code, work, *line.split()) for _ in range(2)) for code, line in runs)
        print(f"{query:42}" + "".join(f"{seconds:7.2f}{count:>9}" for seconds, count in results), flush=True)


if __name__ == "__main__":
    main()
