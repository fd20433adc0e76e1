"""The frames that Tesseract's English network gave for a few printed lines. Run it to record them anew."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from support.pictures import font_path

from ocrtriage.recognition.frames import Alphabet, Frames

RECORD = Path(__file__).parents[1] / "verification" / "frames.json"
LINES = (
    "The tenant paid 577.09 on time",
    "Oyelaran signed for Wojtyczka",
    "Brown and Clarke agree",
    "net change -0.11 in total",
    "dette huset ligger ved fjorden",
    r"\begin{table} holds it",
)


def recorded(line):
    record = _load()
    probabilities = np.zeros((len(record["lines"][line]), len(record["alphabet"])), np.float32)
    for row, frame in zip(probabilities, record["lines"][line], strict=True):
        row[frame[::2]] = frame[1::2]
    return Frames(
        probabilities, Alphabet({(at,): c for at, c in enumerate(record["alphabet"])}, record["blank"]), 0, 3
    )


@cache
def _load():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def main():
    from ocrtriage.language.binding import data_file
    from ocrtriage.recognition.networks import TesseractNetwork

    network, lines = TesseractNetwork.load(data_file("eng")), {}
    for line in LINES:
        picture = Image.new("L", (20 * len(line), 36), 255)
        ImageDraw.Draw(picture).text((4, 2), line, 0, ImageFont.truetype(font_path("DejaVuSerif"), 26))
        rows = network.frames(np.asarray(picture)).probabilities
        lines[line] = [
            [part for at in np.flatnonzero(row > 1e-5) for part in (int(at), float(f"{row[at]:.3g}"))]
            for row in rows
        ]
    alphabet = [network.alphabet.characters.get((at,), "") for at in range(rows.shape[1])]
    record = {"alphabet": alphabet, "blank": network.alphabet.blank, "lines": lines}
    RECORD.write_text(json.dumps(record, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
