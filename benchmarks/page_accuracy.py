"""Score the detector on pages from make_pages.py: misses and needless flags, by kind, degree and language.

    python benchmarks/page_accuracy.py DIR --wrong --kind map_

Each cell is wrong/pages. A page that the detector refuses counts as wrong, whatever its label.
"""

import argparse
import json
import os
import re
import resource
import statistics
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import ocrtriage


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def judge(folder, label):
    start = cpu_seconds()
    result = ocrtriage.inspect(folder / label["file"], isolate=False)
    page = result.pages[0] if result.pages else None
    return label | {
        "wrong": page is None or page.needs_ocr != bool(label["needs_ocr"]),
        "reason": str(page.reason if page else result.verdict),
        "confidence": page.confidence if page else 0,
        "seconds": cpu_seconds() - start,
    }


def grouped(rows, key):
    """In natural order: 2% before 10%."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return sorted(groups.items(), key=lambda group: re.sub(r"\d+", lambda n: n[0].zfill(4), group[0]))


def tally(rows):
    return f"{sum(row['wrong'] for row in rows)}/{len(rows)}"


def report(title, rows):
    print(f"{title}: {tally(rows)} ({statistics.fmean(row['wrong'] for row in rows):.2%})")
    for kind, members in grouped(rows, "kind"):
        degrees = ", ".join(f"{degree} {tally(group)}" for degree, group in grouped(members, "degree"))
        print(f"  {kind:22}{tally(members):>9}   {degrees}")
    print("  by language:", ", ".join(f"{name} {tally(group)}" for name, group in grouped(rows, "language")))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--wrong", action="store_true", help="list the files judged wrongly")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--kind", default="", help="only kinds that start with this")
    parser.add_argument("--limit", type=int, metavar="N", help="only N pages, evenly spread")
    args = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    labels = map(json.loads, (args.folder / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    labels = [label for label in labels if label["kind"].startswith(args.kind)]
    if not labels:
        parser.error(f"no kind starts with {args.kind!r}")
    if args.limit and args.limit < len(labels):
        labels = [labels[at * len(labels) // args.limit] for at in range(args.limit)]

    # Each process judges one page untimed, so that imports don't count.
    with ProcessPoolExecutor(args.jobs, initializer=judge, initargs=(args.folder, labels[0])) as pool:
        rows = list(pool.map(partial(judge, args.folder), labels, chunksize=4))
    for row in sorted(rows, key=lambda row: (row["kind"], row["degree"])):
        if args.wrong and row["wrong"]:
            facts = "{kind}, {degree}, {language}, {wrong_letters}/{letters} letters wrong: {reason}"
            print(args.folder / row["file"], facts.format_map(row))
    for title, key in (("Missed", "needs_ocr"), ("Needless", "no_ocr")):
        if chosen := [row for row in rows if row[key]]:
            report(title, chosen)
    for low, high in pairwise((0, 0.7, 0.9, 0.97, 1.01)):
        if band := [row for row in rows if low <= row["confidence"] < high]:
            claimed, right = (
                statistics.fmean(values)
                for values in zip(*((r["confidence"], not r["wrong"]) for r in band), strict=True)
            )
            print(f"Confidence from {low}: {len(band)} pages, {claimed:.3f} on average, {right:.3f} right")
    print(f"Mean CPU: {1000 * statistics.fmean(row['seconds'] for row in rows):.1f} ms a page")


if __name__ == "__main__":
    main()
