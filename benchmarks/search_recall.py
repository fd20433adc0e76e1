"""Search real scans for their transcriptions' names and figures: as typed, by default and with --fuzzy.

    python benchmarks/search_recall.py FOLDER CATALOG [--part tuned|unseen|all] [--misses]

FOLDER has one-page scans and a `truth.jsonl`. CATALOG is made if need be, and the same one again spares the
OCR. A name is a capitalised word of four letters or more that no transcription has in lower case, and a
figure is a word with three digits or more. A hit is false if the page's transcription lacks the query. Every
third page, by group and file, is `unseen`: no rule was chosen with its queries. All pages are searched.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

import ocrtriage
from ocrtriage.archive.search import query_of, widened_pages
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.search_index import Matches
from ocrtriage.language.terms import terms_of
from ocrtriage.text.terms import index_terms

MODES = ("exact", "default", "fuzzy")


def queries_of(text, common):
    for word in sorted({re.sub(r"^\W+|\W+$", "", word) for word in text.split()}):
        if word.isalpha() and len(word) >= 4 and word[0].isupper() and word.lower() not in common:
            yield "names", word
        elif word.isascii() and sum(map(str.isdigit, word)) >= 3:
            yield "figures", word


def found_by(catalog, word):
    """The hashes that each mode finds. Snippets would take most of the time, so it asks the index."""
    query = query_of([word], [], phrase=False, prefix=False, any_of=False)
    exact = {sha256 for sha256, _ in Matches(catalog, query.fts, chosen=False).pages(None)}
    widened = (widened_pages(catalog, query._replace(fuzzy=fuzzy)) for fuzzy in (False, True))
    return exact, *(exact | {sha256 for sha256, _ in pages} for pages in widened)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--part", choices=("tuned", "unseen", "all"), default="all")
    parser.add_argument("--misses", action="store_true", help="name the queries that --fuzzy misses")
    options = parser.parse_args()
    archive = ocrtriage.Archive(options.catalog)
    archive.scan(options.folder)
    archive.ocr()
    archive.search("anything", fuzzy=True)
    hashes = {Path(file.path).name: file.sha256 for file in archive.files()}
    lines = (options.folder / "truth.jsonl").read_text("utf-8").splitlines()
    rows = sorted(map(json.loads, lines), key=lambda row: (row["group"], row["file"]))
    truths = {hashes[row["file"]]: f" {index_terms(row['text'])} " for row in rows}
    common = {word for row in rows for word in re.findall(r"\w+", row["text"]) if word.islower()}
    counts = {}
    with Catalog(options.catalog) as catalog:
        for at, row in enumerate(rows):
            if options.part not in ("all", part := "unseen" if at % 3 == 1 else "tuned"):
                continue
            for kind, word in queries_of(row["text"], common):
                phrase, count = f" {' '.join(terms_of(word))} ", Counter(queries=1)
                for mode, found in zip(MODES, found_by(catalog, word), strict=True):
                    count[mode, "lost"] = hashes[row["file"]] not in found
                    count[mode, "false"] = sum(phrase not in truths[page] for page in found & truths.keys())
                if options.misses and count["fuzzy", "lost"]:
                    print(row["file"], word)
                for key in ((part, kind), (part, "both"), (options.part, "both"))[
                    : 2 + (options.part == "all")
                ]:
                    counts.setdefault(key, Counter()).update(count)
    print(
        f"{'':16}{'queries':>8}" + "".join(f"{mode + ': found':>17}{'lost':>6}{'false':>7}" for mode in MODES)
    )
    for (part, kind), count in sorted(counts.items()):
        total = count["queries"]
        cells = (
            f"{1 - count[mode, 'lost'] / total:17.3f}{count[mode, 'lost']:6}"
            f"{count[mode, 'false'] / total:7.3f}"
            for mode in MODES
        )
        print(f"{part:8}{kind:8}{total:8}" + "".join(cells))


if __name__ == "__main__":
    main()
