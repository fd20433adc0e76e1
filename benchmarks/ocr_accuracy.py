"""Score OCR on pages of known text, beside its peers, and draw the result.

    python benchmarks/ocr_accuracy.py FOLDER [READER...] [--chart docs/images/ocr.png]

FOLDER has a truth.jsonl, as make_scans.py writes one. The chart needs matplotlib.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from functools import partial
from io import BytesIO
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import pypdfium2

from ocrtriage.language.identify import UNLISTED


def words(text):
    """With their accents. Scripts without spaces count as pairs of characters."""
    text = unicodedata.normalize("NFKC", text.replace("\x02", "").replace("-\n", "")).casefold()
    runs = groupby(text, lambda char: unicodedata.category(char)[0] in "LMN" and not UNLISTED.match(char))
    spaced = Counter("".join(run) for is_word, run in runs if is_word)
    return spaced + Counter(pairwise(UNLISTED.findall(text)))


def ours(folder, rows, second_engine):
    """Each file's text, and whether it is verified."""
    with tempfile.TemporaryDirectory() as scratch:
        if not second_engine:
            Path(scratch, "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
        search_path = os.pathsep.join([scratch, *filter(None, [os.environ.get("PYTHONPATH")])])
        run = partial(subprocess.check_output, cwd=scratch, env=os.environ | {"PYTHONPATH": search_path})
        for command in (["scan", *(folder / row["file"] for row in rows)], ["ocr"]):
            run([sys.executable, "-m", "ocrtriage", *command], stderr=subprocess.DEVNULL)
        bulk = run(
            [sys.executable, "-m", "ocrtriage", "export", "--format=bulk", "-"], stderr=subprocess.DEVNULL
        )
    pages = {Path(page["paths"][0]).name: page for page in map(json.loads, bulk.splitlines()[1::2])}
    for page in (pages[row["file"]] for row in rows):
        yield page["text"], not page["ocr"] or page["ocr"]["outcome"] == "verified"


def picture(path, dpi):
    return pypdfium2.PdfDocument(path)[0].render(dpi / 72).to_pil()


def tesseract(folder, rows, told):
    for row in rows:
        picture(folder / row["file"], 300).convert("L").save(image := BytesIO(), "PPM")
        command = f"tesseract - - --dpi 300 --psm 1 -l {row['language'] if told else 'eng'}".split()
        yield (
            subprocess.check_output(command, input=image.getvalue(), stderr=subprocess.DEVNULL).decode(),
            None,
        )


def rapidocr(folder, rows):
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
    for row in rows:
        yield "\n".join(engine(picture(folder / row["file"], 200)).txts or ()), None


READERS = {
    "ocrtriage": partial(ours, second_engine=True),
    "ocrtriage without RapidOCR": partial(ours, second_engine=False),
    "Tesseract, told each language": partial(tesseract, told=True),
    "Tesseract": partial(tesseract, told=False),
    "RapidOCR": rapidocr,
}


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def score(reader, folder, rows):
    started, found, right, claims = cpu_seconds(), [], [], []
    for row, (text, verified) in zip(rows, reader(folder, rows), strict=True):
        truth, read = words(row["text"]), words(text)
        found.append((truth & read).total() / truth.total())
        right.append((truth & read).total() / (read.total() or 1))
        claims += [found[-1]] * bool(verified)
    return {
        "found": round(fmean(found), 3),
        "right": round(fmean(right), 3),
        "seconds": round((cpu_seconds() - started) / len(rows), 2),
        "verified": len(claims),
        "overclaimed": sum(share < 0.9 for share in claims),
    }


def draw(figures, pages, out):
    from comparison.chart import OURS, THEIRS, plt

    titles = {"found": "Words found", "right": "Words right", "seconds": "CPU seconds a page"}
    figure, panels = plt.subplots(1, 3, figsize=(9, 3.3), dpi=110, sharey=True, layout="constrained")
    claim = "\n{verified} verified, {overclaimed} wrongly"
    names = [name + claim.format(**row) * bool(row["verified"]) for name, row in figures.items()]
    colours = [OURS if name.startswith("ocrtriage") else THEIRS for name in figures]
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        values = [row[key] for row in figures.values()]
        axes.bar_label(axes.barh(names, values, color=colours), fmt="%.2f", padding=3)
        axes.set(xticks=[], xlim=(0, 1.25 * max(values)))
        axes.set_title(title, loc="left")
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel(f"{pages} scanned pages", size=9)
    figure.savefig(out, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("readers", nargs="*", help="; ".join(READERS))
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()
    os.environ.update(OMP_THREAD_LIMIT="1", ORT_DISABLE_TELEMETRY="1")
    with (args.folder / "truth.jsonl").open(encoding="utf-8") as truth:
        rows, figures = [json.loads(line) for line in truth], {}
    for name in args.readers or READERS:
        figures[name] = score(READERS[name], args.folder.resolve(), rows)
        print(name, figures[name], flush=True)
    if args.chart:
        draw(figures, len(rows), args.chart)


if __name__ == "__main__":
    main()
