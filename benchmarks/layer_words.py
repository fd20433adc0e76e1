"""Count the right words of an earlier OCR layer that can still be found after `ocr` and `replace`.

    python benchmarks/layer_words.py FOLDER WORK [--pages 40] [--skip 0] [--seed 1]

FOLDER has one-page scans and a `truth.jsonl`. Some are given a layer by RapidOCR, with one word in seven
spoilt so that the page is flagged. A word counts if the transcription has it, and a search found it before.
The same WORK again spares making the layers.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2

import ocrtriage
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.searchable_pdf.layer import layer
from ocrtriage.pdf.glyphless import GlyphlessFont

SPOILT, SIDE = 1 / 7, 2000
SLIPS = str.maketrans("aceilnorstu", "uecl1u0tsfn")


def words(text):
    return set(re.findall(r"[^\W_]{2,}", text.casefold()))


def add_layer(source, target, engine, chance):
    page = pypdfium2.PdfDocument(source)[0]
    scale = SIDE / max(page.get_size())
    found = engine(np.asarray(page.render(scale).to_pil().convert("RGB")), return_word_box=True)
    lines = []
    for row in found.word_results if found.txts else ():
        line = []
        for text, _, corners in row:
            (left, top), (right, bottom) = np.min(corners, 0) / scale, np.max(corners, 0) / scale
            text = text.translate(SLIPS) if chance.random() < SPOILT else text
            line.append(
                OcrWord(text, 1, (left + right) / 2, (top + bottom) / 2, right - left, 0.8 * (bottom - top))
            )
        lines.append(OcrLine(tuple(line)))
    with pikepdf.open(source) as pdf:
        font, name, first = GlyphlessFont(), pikepdf.Name.Old, pdf.pages[0]
        content = layer(lines, pikepdf.Rectangle(*page.get_bbox()), page.get_rotation(), font, name)
        first.add_resource(pdf.make_indirect(font.font(pdf, embedded=True)), pikepdf.Name.Font, name)
        first.contents_add(content, prepend=True)
        pdf.save(target)


def poppler_words(path):
    return words(subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8"))


def found_by_search(archive, path, wanted):
    return {word for word in wanted if any(hit.path == str(path) for hit in archive.search(word, limit=0))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    for name, default in (("--pages", 40), ("--skip", 0), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    work, chance = given.work.resolve(), random.Random(given.seed)
    rows = [json.loads(line) for line in (given.folder / "truth.jsonl").read_text().splitlines()]
    chance.shuffle(rows)
    rows = rows[given.skip :][: given.pages]
    if not (work / "layered").exists():
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from rapidocr import RapidOCR

        (work / "layered").mkdir(parents=True)
        engine = RapidOCR(
            params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}
        )
        for row in rows:
            add_layer(given.folder / row["file"], work / "layered" / row["file"], engine, chance)
    shutil.copytree(work / "layered", work / "archive", dirs_exist_ok=True)
    archive = ocrtriage.Archive(work / "catalog")
    archive.scan(work / "archive")
    before = {}
    for row in rows:
        path = work / "archive" / row["file"]
        right = words(row["text"]) & poppler_words(path)
        before[path] = {"search": found_by_search(archive, path, right), "pdftotext": right}
    archive.ocr()
    after_ocr = {path: found_by_search(archive, path, had["search"]) for path, had in before.items()}
    report = archive.replace(backup=work / "backup")
    totals = Counter(pages=len(rows), replaced=len(report.files), verified=archive.status().ocr.verified)
    for path, had in before.items():
        searched = after_ocr[path] & found_by_search(archive, path, had["search"])
        for way, kept in (("search", searched), ("pdftotext", poppler_words(path))):
            totals.update({f"words for {way}": len(had[way]), f"lost for {way}": len(had[way] - kept)})
            if lost := had[way] - kept:
                print(f"{path.name}: {way} lost {' '.join(sorted(lost))}")
    for remark in report.left_alone:
        print(f"{Path(str(remark.location)).name}: left alone: {remark.message}")
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
