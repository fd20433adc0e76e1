"""Score the check of a vision model's answers, on pages of known text.

    python benchmarks/vlm_accuracy.py FOLDER [--third 0|1|2] [--vlm URL --vlm-model NAME] [--only FILE...]

FOLDER has a truth.jsonl. A stand-in on this machine answers with each page's transcription: as it is, and
spoiled with invented sentences, changed amounts, a loop and chatter. With --vlm, a real model answers.
Every page is sent, doubtful or not.

`on_ink` is of the words that came back on pages whose `group` is not handwriting. A word is on its ink if
Tesseract, shown only its box, reads at least half of its letters and digits. It cannot read ruined print, so
that is a lower bound. The same test in the next word's box shows how often it passes by chance.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from ocr_accuracy import words
from PIL import ImageOps
from rapidfuzz import fuzz

from ocrtriage.document.recognise import recognise_pages
from ocrtriage.language.binding import TessApi
from ocrtriage.language.spelling import without_accents
from ocrtriage.model.results import Reason
from ocrtriage.ocr.earlier_words import with_earlier_words
from ocrtriage.ocr.remote import vlm_config
from ocrtriage.ocr.rendering import render
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.settings import DEFAULTS, ocr_config_of, overridden

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.vision_model import MODEL, VisionServer

INVENTED = (
    "The undersigned hereby waives every claim against the harbour trust.",
    "Payment was received in full.",
    "Le témoin déclare avoir quitté Marseille pendant la nuit.",
    "Approved without further review",
    "All remaining shares pass to his nephew Quentin upon signature of this deed, whatever else was agreed.",
)
_AMOUNT = re.compile(r"(?<!\S)\$?\d[\d.,]*\d(?!\S)")


def spoiled(text, chance):
    """The answer, and the amounts that it has and the page has not."""
    changed, known = [], words(text)

    def change(amount):
        at = chance.choice([at for at, char in enumerate(amount[0]) if char.isdigit()])
        new = amount[0][:at] + chance.choice("0123456789") + amount[0][at + 1 :]
        if chance.random() < 0.5 or words(new).keys() <= known.keys():
            return amount[0]
        changed.append(new)
        return new

    lines = _AMOUNT.sub(change, text).splitlines()
    looped = chance.randrange(len(lines))
    lines[looped:looped] = [lines[looped]] * 30
    for sentence in INVENTED:
        at = chance.randrange(len(lines))
        lines[at] += chance.choice(" \n") + sentence
    return "\n".join(["Here is the text of the page:", "```", *lines, "```", "Anything else?"]), changed


def stored_inventions(text, truth):
    """Those of which two words in a row were stored."""
    stored, true = (set(pairwise(re.findall(r"\w+", each))) for each in (text, truth))
    return sum(bool(set(pairwise(re.findall(r"\w+", each))) & stored - true) for each in INVENTED)


def read(path, config):
    with path.open("rb") as pdf:
        [reading] = recognise_pages(pdf, (), {1: Reason.SCANNED}, config, lambda: None, lambda page: True)
    return reading.result


def on_ink(path, row, result, local):
    """Yield each measure's name and a word's score in it. A tenth of the local words stand for all."""
    with path.open("rb") as pdf, PdfiumDocument(pdf) as document:
        image = render(document, 1, 300)
    truth, old = words(row["text"]), {(word.text, word.x, word.y) for word in local.words}
    right = [(w, line.angle) for line in result.lines for w in line.words if words(w.text) & truth]
    reader = TessApi([row["language"]], "RAW_LINE")
    for at, (word, angle) in enumerate(right):
        is_new = (word.text, word.x, word.y) not in old
        if is_new or at % 10 == 0:
            seen = list(readings_of_box(reader, image, word, angle))
            is_there = resembles(word.text, seen)
            yield from [("on_ink", is_there)] * (1 if is_new else 10)
            yield "on_ink, of the model's words" if is_new else "on_ink, of local words", is_there
            yield "on_ink, in the next word's box", resembles(right[at - 1][0].text, seen)


def readings_of_box(reader, image, word, angle):
    scale = image.info["dpi"][0] / 72
    x, y, wide, high = (scale * n for n in (word.x, word.y, word.width / 2, word.height / 2))
    reach = wide + high + 4
    near = image.crop((x - reach, y - reach, x + reach, y + reach)).rotate(-angle, 2)
    box = ImageOps.autocontrast(
        near.crop((reach - wide - 2, reach - high - 2, reach + wide + 2, reach + high + 2))
    )
    box = ImageOps.expand(ImageOps.scale(box, 40 / box.height), 10, 255)
    for layout in ("RAW_LINE", "SINGLE_LINE"):
        reader.show(box.tobytes(), *box.size)
        yield (reader.table(layout) or ("", ""))[1]


def resembles(text, readings):
    def bare(text):
        return "".join(filter(str.isalnum, without_accents(text).lower()))

    return any(fuzz.ratio(text, seen, processor=bare) >= 50 for seen in readings)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--third", type=int, choices=range(3), help="every third page, from this one")
    parser.add_argument("--only", nargs="+", metavar="FILE")
    parser.add_argument("--vlm", metavar="URL")
    parser.add_argument("--vlm-model", metavar="NAME", default=MODEL)
    parser.add_argument("--prompt")
    args = parser.parse_args()
    rows = map(json.loads, (args.folder / "truth.jsonl").read_bytes().splitlines())
    rows = sorted(rows, key=lambda row: (row["group"], row["file"]))
    rows = [
        row
        for row in rows[args.third :: 1 if args.third is None else 3]
        if row["file"] in (args.only or [row["file"]])
    ]
    shares, counts = defaultdict(list), Counter()
    with VisionServer() as server:
        config = vlm_config(
            args.vlm or server.url, args.vlm_model, overridden(DEFAULTS, vlm_prompt=args.prompt)
        )
        for row in rows:
            path, truth = args.folder / row["file"], words(row["text"])
            bad, changed = spoiled(row["text"], random.Random(row["file"]))
            results = {"local": read(path, ocr_config_of(DEFAULTS))}
            for name, server.answer in (
                {"model": ""} if args.vlm else {"clean": row["text"], "spoiled": bad}
            ).items():
                results[name] = with_earlier_words(read(path, config), results["local"])
            for name, result in results.items():
                found = words(result.text)
                shares[f"{name} found"].append((found & truth).total() / truth.total())
                shares[f"{name} right"].append((found & truth).total() / max(found.total(), 1))
                shares[f"{name} unchecked"].append(fmean([word.unchecked for word in result.words] or [0]))
                counts[f"{name} failed"] += result.outcome == "failed"
                counts[f"{name} verified"] += (is_verified := result.outcome == "verified")
                counts[f"{name} overclaimed"] += is_verified and shares[f"{name} found"][-1] < 0.9
                findable = found + words(" ".join(word.runner_up for word in result.words))
                counts[f"{name} right local words lost"] += len(
                    (words(results["local"].text) & truth).keys() - findable.keys()
                )
            if not args.vlm:
                counts["invented"] += len(INVENTED)
                counts["invented stored"] += stored_inventions(results["spoiled"].text, row["text"])
                counts["amounts changed"] += len(changed)
                wrong = [words(each) for each in changed]
                for word in results["spoiled"].words:
                    if words(word.text) in wrong and not words(word.text) <= words(results["local"].text):
                        counts["amounts stored"] += 1
                        counts["amounts verified"] += not word.unchecked
                if "handwriting" not in row["group"]:
                    for name, score in on_ink(path, row, results["clean"], results["local"]):
                        shares[name].append(score)
            print(
                row["file"],
                row["group"],
                *(f"{shares[f'{name} found'][-1]:.3f}" for name in results),
                file=sys.stderr,
            )
    means = {name: round(fmean(values), 3) for name, values in shares.items()}
    print(json.dumps({"pages": len(rows), **means, **counts}, indent=1))


if __name__ == "__main__":
    main()
