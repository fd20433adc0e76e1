"""The whole job, from a folder to its text: CPU time and right words, beside peers in the same run.

    git worktree add ../before 6699e38 && (cd ../before && python setup.py -q build_ext -i)
    python benchmarks/ocr_cost.py FOLDER... --against ../before --ocrmypdf redo-ocr skip-text
    python benchmarks/ocr_cost.py FOLDER... --jobs 2

A word is right if a page's text has it and the word list does too, so junk earns nothing. It counts once a
page. OCRmyPDF comes with `pip install --group peers`.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from scaling.measure import COMMAND, ocrtriage, python

from ocrtriage.pdf.document import PdfiumDocument, UnreadableError

ROOT = Path(__file__).resolve().parents[1]
# Its cheapest settings: no conversion to PDF/A, and no optimising.
OCRMYPDF = ("ocrmypdf", "-j1", "--output-type=pdf", "--optimize=0")
DRY_RUN = """
import ocrtriage
settings = ocrtriage.load_settings({"catalog": sys.argv[1], "jobs": int(sys.argv[2])})
print(ocrtriage.Archive(settings=settings).estimate().tiers["local"].seconds)
"""


def texts_in(originals, copies):
    """A file that got no copy keeps the text that it had."""
    texts = {}
    for original in originals.iterdir():
        copy = copies / original.name
        try:
            with (copy if copy.exists() else original).open("rb") as file, PdfiumDocument(file) as document:
                texts |= {(original.name, page): document.text(page) for page in range(1, len(document) + 1)}
        except UnreadableError:
            continue
    return texts


def run_ocrtriage(checkout, originals):
    # Workers take their search path from the command's. Exit code 1 only says that a page or file failed.
    code = f"""sys.path.insert(0, {str(checkout.resolve() / "src")!r})
try: {COMMAND}
except SystemExit as ending: sys.exit(ending.code not in (0, 1))"""
    with tempfile.TemporaryDirectory() as catalog:
        run = partial(python, code)
        seconds = sum(
            run(*words, "--catalog", catalog, "-j1").cpu for words in (["scan", originals], ["ocr"])
        )
        bulk = run("export", "--format=bulk", "-", "--catalog", catalog).output
    pages = [json.loads(line) for line in bulk.split("\n")[1::2]]
    texts = {(Path(path).name, page["page"]): page["text"] or "" for page in pages for path in page["paths"]}
    return seconds, texts, f"{sum(bool(page['ocr']) for page in pages)} pages read"


def run_ocrmypdf(flag, originals):
    """Its files run side by side, since it takes so long."""
    paths, environment, before = list(originals.iterdir()), os.environ | {"OMP_THREAD_LIMIT": "1"}, os.times()
    with tempfile.TemporaryDirectory() as copies:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            commands = ([*OCRMYPDF, f"--{flag}", path, Path(copies, path.name)] for path in paths)
            list(pool.map(partial(subprocess.run, capture_output=True, env=environment), commands))
        after, refused = os.times(), sum(not Path(copies, path.name).exists() for path in paths)
        seconds = after.children_user + after.children_system - before.children_user - before.children_system
        return seconds, texts_in(originals, Path(copies)), f"{refused} files refused"


def right_words(texts, known):
    words = (re.findall("[a-z]{3,}", unicodedata.normalize("NFKC", text).lower()) for text in texts.values())
    return sum(len(known.intersection(page)) for page in words)


def compare(options, originals):
    known = set(options.words.read_text("utf-8").lower().split())
    native = texts_in(originals, originals)
    print(f"{len(native)} pages, with {right_words(native, known):,} right words before OCR\n")
    print("| | CPU seconds | Ours against it | Right words |\n|---|--:|--:|--:|")
    runs = {"`scan` and `ocr`": partial(run_ocrtriage, ROOT)}
    runs |= {f"the same in {checkout.name}": partial(run_ocrtriage, checkout) for checkout in options.against}
    runs |= {f"`ocrmypdf --{flag}`": partial(run_ocrmypdf, flag) for flag in options.ocrmypdf}
    ours = None
    for label, run in runs.items():
        seconds, texts, remark = run(originals)
        ours, words = ours or seconds, right_words(texts, known)
        print(f"| {label} ({remark}) | {seconds:.1f} | {ours / seconds:.3f} | {words:,} |", flush=True)


def parallel(jobs, originals, work):
    ocrtriage("scan", originals, "--catalog", work / "scanned")
    seconds = {}
    for count in (1, jobs):
        catalog = shutil.copytree(work / "scanned", work / f"catalog-{count}")
        dry_run = python(DRY_RUN, catalog, count)
        seconds[count] = ocrtriage("ocr", "--catalog", catalog, "--jobs", count).seconds
        share = float(dry_run.output) / seconds[count]
        print(f"--jobs {count}: {seconds[count]:.1f} s")
        print(f"  the dry run took {dry_run.seconds:.1f} s, and foresaw {share:.2f} of that time")
    print(f"{jobs} jobs are {seconds[1] / seconds[jobs]:.2f} times as fast as one.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=60, help="how many to draw at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--against", type=Path, nargs="+", default=[], help="checkouts, built in place")
    parser.add_argument("--ocrmypdf", nargs="+", default=[], choices=("redo-ocr", "skip-text", "force-ocr"))
    parser.add_argument(
        "--jobs", type=int, help="instead, time `ocr` and its dry run with one job and so many"
    )
    parser.add_argument("--words", type=Path, default="/usr/share/dict/words", help="Debian's wamerican")
    options = parser.parse_args()
    for checkout in options.against:
        if not (checkout / "src/ocrtriage").is_dir():
            parser.error(f"{checkout} is not a checkout of ocrtriage")
    paths = sorted(path for folder in options.folders for path in folder.rglob("*.pdf"))
    with tempfile.TemporaryDirectory() as work:
        (originals := Path(work, "originals")).mkdir()
        for number, path in enumerate(
            random.Random(options.seed).sample(paths, min(options.files, len(paths)))
        ):
            shutil.copyfile(path, originals / f"{number}-{path.name}")
        if options.jobs:
            parallel(options.jobs, originals, Path(work))
        else:
            compare(options, originals)


if __name__ == "__main__":
    main()
