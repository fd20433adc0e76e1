"""Make labelled one-page PDFs from any folders of PDFs: sound pages, and pages spoiled in known ways.

    python benchmarks/make_pages.py FOLDER... --out DIR --part tune --pages 1600 --seed 1

A file's content puts it in one part: a third in `tune`, the rest in `unseen`. Sound pages are drawn
evenly from languages and then from files. About 45% stay as they are or get a harmless change.

Labels are measured, from PDFium's words before and after. A page needs OCR if it lost 8 words with
60 letters in all, and needs none if it lost nothing. Pages between are not written, so rare faults and
small degrees fall short of their share. DIR/labels.jsonl is written last.

Needs Poppler's `pdftotext` and Ghostscript. The same files, programs and seed give the same pages.
"""

import argparse
import hashlib
import json
import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random

import pikepdf
from generated import kinds, soundness, truth
from generated.page import Page, Unfit, excerpt, extract, looks_alike

SPOILED_SHARE = 0.55
FILE_CAP = 90
USES_OF_A_PAGE = 2
BATCH = 400
TRIES = 12


def survey(seed, entry):
    digest, path = entry
    try:
        return [(path, *page) for page in soundness.sound_pages(path, Random(f"{seed} {digest}"), FILE_CAP)]
    except Exception as error:  # Any folder holds damaged and locked files.
        print(f"left out {path}: {error!r}", file=sys.stderr)
        return []


def balanced(pages, count, rng):
    """Languages take turns, and within each its files. A language with more files gets more turns."""
    by_language = {}
    for path, index, language in pages:
        by_language.setdefault(language, {}).setdefault(path, []).append(index)
    queue = []
    for language, files in by_language.items():
        # A language named on a page or two is a wrong guess at code or names, not one to favour.
        uses = USES_OF_A_PAGE if sum(map(len, files.values())) >= 5 else 1
        turns = sorted(
            (turn + rng.random(), path, index)
            for path, indexes in files.items()
            for turn, index in enumerate((indexes * uses)[:FILE_CAP])
        )
        queue += [
            (at / len(files) ** 0.25, path, index, language) for at, (_, path, index) in enumerate(turns)
        ]
    return sorted(entry[1:] for entry in sorted(queue)[:count])


def change(data, sibling, spoiled, made, rng):
    """The kind and degree furthest behind its share that suits the page. A failed try counts a little."""
    before = truth.words(extract(data))
    choices = [
        (kind, degree) for kind in (kinds.SPOILED if spoiled else kinds.HARMLESS) for degree in kind.degrees
    ]
    choices.sort(key=lambda choice: (made[choice] + 2 * rng.random()) / choice[0].weight)
    for kind, degree in choices[:TRIES] if spoiled else choices:
        made[kind, degree] += 0.2
        try:
            new = kind.make(Page(data, sibling), degree, rng)
        except Unfit:
            continue
        except Exception as error:  # One odd font is not worth the whole run.
            print(f"could not make {kind.name}: {error!r}", file=sys.stderr)
            continue
        lost = before - truth.words(extract(new))
        if truth.needs_ocr(lost) is spoiled and (not kind.same_look or looks_alike(data, new)):
            made[kind, degree] += 0.8
            wrong = {"wrong_letters": truth.letters(lost), "wrong_words": lost.total()}
            return new, {"kind": kind.name, "degree": degree, **wrong, "letters": truth.letters(before)}
    return None, None


def make_batch(out, seed, batch):
    rng, made, labels = Random(f"{seed} {batch[0][0]}"), Counter(), []
    for path, entries in groupby(batch, lambda entry: entry[1][0]):
        with pikepdf.open(path) as source:
            for number, (_, index, language), others in entries:

                def sibling(source=source, others=others):
                    if not others:
                        raise Unfit
                    return excerpt(source, [rng.choice(others)])

                spoiled, data = rng.random() < SPOILED_SHARE, excerpt(source, [index])
                new, facts = change(data, sibling, spoiled, made, rng)
                if new is None:
                    spoiled, (new, facts) = False, change(data, sibling, False, made, rng)
                name = f"{number:05}.pdf"
                (out / name).write_bytes(new)
                label = {
                    "file": name,
                    "status": "ok",
                    "needs_ocr": [1] * spoiled,
                    "no_ocr": [1] * (not spoiled),
                }
                origin = {
                    "source": f"{path.parent.name}/{path.name}",
                    "page": index + 1,
                    "language": language,
                }
                labels.append(label | origin | facts)
    return labels


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, required=True, help="a new or empty folder")
    parser.add_argument("--part", choices=["tune", "unseen"], required=True)
    parser.add_argument("--pages", type=int, default=1600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    if args.out.exists() and any(args.out.iterdir()):
        parser.error(f"{args.out} is not empty")
    if missing := [program for program in ("pdftotext", "gs") if not shutil.which(program)]:
        parser.error(f"{missing[0]} is not installed")
    paths = sorted(path for folder in args.folders for path in folder.rglob("*.pdf") if path.is_file())
    files = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in paths}
    part = [entry for entry in sorted(files.items()) if (int(entry[0], 16) % 3 == 0) == (args.part == "tune")]

    with ProcessPoolExecutor(args.jobs) as pool:
        sound = {
            path: pages
            for (_, path), pages in zip(part, pool.map(partial(survey, args.seed), part), strict=True)
        }
        chosen = balanced([page for pages in sound.values() for page in pages], args.pages, Random(args.seed))
        print(f"{sum(map(len, sound.values()))} sound pages found in {len(part)} files", file=sys.stderr)
        if not chosen:
            parser.error("found no sound page for this part")
        jobs = [
            (number, page, [index for _, index, _ in sound[page[0]] if index != page[1]])
            for number, page in enumerate(chosen)
        ]
        count = -(-len(jobs) // BATCH)
        args.out.mkdir(parents=True, exist_ok=True)
        batches = pool.map(partial(make_batch, args.out, args.seed), [jobs[at::count] for at in range(count)])
        labels = sorted((label for batch in batches for label in batch), key=lambda label: label["file"])
    (args.out / "labels.jsonl").write_text("".join(json.dumps(label) + "\n" for label in labels))
    print(f"{len(labels)} of {args.pages} pages written, {sum(bool(x['needs_ocr']) for x in labels)} spoiled")


if __name__ == "__main__":
    main()
