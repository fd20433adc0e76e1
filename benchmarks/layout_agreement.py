"""How well the blocks of a scan agree with those of the digital page that it was drawn from.

python benchmarks/layout_agreement.py FOLDER [--pages N] [--seed N]

Words are paired by their places. `order` is the share of the original's neighbouring pairs that are
neighbours in the scan too. `headings` is F1 over headings, which match if they share most of their words.
"""

import argparse
import io
import json
import random
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

import pypdfium2

import ocrtriage

LEAST_WORDS = 50


def sound_pages(folder, seed):
    """One page of each file, in a random order: native text that is visible and needs no OCR."""
    draw, paths = random.Random(seed), sorted(folder.glob("*.pdf"))
    for path in draw.sample(paths, len(paths)):
        sound = [
            page.number
            for page in ocrtriage.inspect(path, sample=3).pages
            if page.reason == "text"
            and page.evidence.chars > 6 * LEAST_WORDS
            and not page.evidence.hidden_chars
        ]
        if sound:
            yield path, draw.choice(sound)


def as_scan(path, number):
    with pypdfium2.PdfDocument(path) as pdf:
        picture = pdf[number - 1].render(200 / 72, grayscale=True).to_pil()
        picture.save(scan := io.BytesIO(), "PDF", resolution=200, quality=80)
    return scan.getvalue()


def paired(original, scan):
    """For each word of the original, by its index, the index of the scan's word that lies on its middle."""
    pairs, taken = {}, set()
    for at, word in enumerate(original):
        x, y = (word.box[0] + word.box[2]) / 2, (word.box[1] + word.box[3]) / 2
        for other, (left, top, right, bottom) in enumerate(read.box for read in scan):
            if left <= x <= right and top <= y <= bottom and other not in taken:
                pairs[at] = other
                taken.add(other)
                break
    return pairs


def headings(page):
    """Each as the indices of its words."""
    start = 0
    for block in page.blocks:
        stop = start + len(block.words)
        if block.kind == "heading":
            yield set(range(start, stop))
        start = stop


def compare(original, scan):
    pairs = paired(original.words, scan.words)
    ranks = {at: rank for rank, at in enumerate(sorted(pairs.values()))}
    steps = [ranks[b] - ranks[a] == 1 for a, b in pairwise(pairs.values())]
    true, found = list(headings(original)), list(headings(scan))
    moved = [{pairs[at] for at in heading if at in pairs} for heading in true]
    shared = sum(any(2 * len(one & other) > max(len(one), len(other)) for other in found) for one in moved)
    return Counter(
        pages=1,
        steps=len(steps),
        same_steps=sum(steps),
        in_order=bool(steps) and sum(steps) >= 0.98 * len(steps),
        true=len(true),
        found=len(found),
        shared=shared,
    )


def summary(total):
    return {
        "pages": total["pages"],
        "order": round(total["same_steps"] / total["steps"], 3),
        "pages with 98% in order": total["in_order"],
        "headings": round(2 * total["shared"] / (total["true"] + total["found"] or 1), 3),
        "headings in originals, scans, both": [total["true"], total["found"], total["shared"]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options, total = parser.parse_args(), Counter()
    for path, number in islice(sound_pages(options.folder, options.seed), options.pages):
        original = ocrtriage.extract(path, pages=[number]).page(number)
        total += compare(original, ocrtriage.extract(as_scan(path, number)).page(1))
    print(json.dumps(summary(total)))


if __name__ == "__main__":
    main()
