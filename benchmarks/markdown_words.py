"""Count the pages whose Markdown lacks a word of their text, and time the Markdown.

python benchmarks/markdown_words.py FOLDER... [--no-ocr] [--most-pages N] [--wrong]

Words are search terms. Text that is wrong and not yet read, and layers that are off, are left out on purpose.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import ocrtriage
from ocrtriage.language.terms import terms_of


def lacking(page):
    hidden = " ".join(block.text for block in page.blocks if block.kind == "hidden")
    return set(terms_of(page.text)) - set(terms_of(page.markdown)) - set(terms_of(hidden))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--no-ocr", action="store_true")
    parser.add_argument("--most-pages", type=int, default=10, metavar="N", help="of each file")
    parser.add_argument("--wrong", action="store_true", help="list the pages that lack words")
    options = parser.parse_args()
    for folder in options.folders:
        total, wanted = Counter(), range(1, options.most_pages + 1)
        for path in sorted(folder.glob("*.pdf")):
            document = ocrtriage.extract(path, ocr=not options.no_ocr, pages=wanted, isolate=False)
            start = time.process_time()
            total["characters"] += len(document.markdown)
            total["seconds"] += time.process_time() - start
            for page in document.pages:
                if page.words or page.outcome or not page.needs_ocr:
                    total.update(pages=1, lacking=bool(lost := lacking(page)))
                    if lost and options.wrong:
                        print(f"{path.name}, page {page.number}: {sorted(lost)[:5]}")
        cost = round(1000 * total["seconds"] / total["pages"], 1)
        print(
            json.dumps(
                {"folder": folder.name, "pages": total["pages"], "lacking": total["lacking"], "ms": cost}
            )
        )


if __name__ == "__main__":
    main()
