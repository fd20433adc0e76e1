"""CPU time to repair a garbled file of 20 pages and one of 200, beyond that of extracting their text.

    python benchmarks/font_repair_cost.py [--runs 3]

Each file is Python's own help text in DejaVu Sans, 45 lines a page, with a shuffled map and with no glyph
names or cmap table. It goes through `scan`, `ocr` and an export of its text. So does its twin with the right
map, whose time is that of extraction.

The 200 pages take five times as long as the 20, since the font is learned once.
"""

import argparse
import json
import random
import subprocess
import tempfile
import textwrap
from io import BytesIO
from pathlib import Path
from pydoc_data.topics import topics

import pikepdf
from fontTools import subset
from fontTools.ttLib import TTFont
from ocr_accuracy import words
from pikepdf import Dictionary, Name
from scaling.measure import ocrtriage

from ocrtriage.pdf.to_unicode import to_unicode

SHORT, LONG = 20, 200
LINES = 45


def prose(pages):
    text = " ".join(topics.values()).encode("ascii", "ignore").decode()
    tokens = [word for word in text.split() if any(map(str.isalnum, word)) and len(word) < 30]
    lines = textwrap.wrap(" ".join(tokens * 2), 75, break_on_hyphens=False)
    return [lines[page * LINES : (page + 1) * LINES] for page in range(pages)]


def typeset(pages, path, garbled):
    chars = sorted(set("".join(line for page in pages for line in page)))
    program = TTFont(subprocess.check_output(["fc-match", "-f", "%{file}", "DejaVu Sans"], text=True))
    subsetter = subset.Subsetter(subset.Options(layout_features=[], drop_tables=["FFTM", "MATH"]))
    subsetter.populate(text="".join(chars))
    subsetter.subset(program)
    codes = {char: program.getGlyphID(program.getBestCmap()[ord(char)]).to_bytes(2) for char in chars}
    widths = [
        1000 * program["hmtx"][name][0] // program["head"].unitsPerEm for name in program.getGlyphOrder()
    ]
    del program["cmap"]
    program.save(file := BytesIO())
    meanings = random.Random(1).sample(chars, len(chars)) if garbled else chars
    pdf, name = pikepdf.new(), Name.DejaVuSans
    glyphs = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=name,
        W=[0, widths],
        CIDToGIDMap=Name.Identity,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        FontDescriptor=Dictionary(FontName=name, Flags=4, FontFile2=pdf.make_stream(file.getvalue())),
    )
    font = Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=name, Encoding=Name("/Identity-H"))
    font.DescendantFonts = [glyphs]
    font.ToUnicode = pdf.make_stream(to_unicode(dict(zip(codes.values(), meanings, strict=True))))
    resources = pdf.make_indirect(Dictionary(Font=Dictionary(F=pdf.make_indirect(font))))
    for lines in pages:
        shown = "".join(f"<{b''.join(map(codes.get, line)).hex()}> ' " for line in lines)
        page = pdf.add_blank_page()
        page.Resources = resources
        page.Contents = pdf.make_stream(f"BT /F 11 Tf 15 TL 60 745 Td {shown}ET".encode())
    pdf.save(path)


def run(path):
    """CPU seconds, and the pages as they are exported."""
    with tempfile.TemporaryDirectory() as name:
        out, catalog = Path(name, "pages"), ("--catalog", Path(name, "catalog"), "-j1")
        commands = (["scan", path], ["ocr"], ["export", "--format=bulk", out])
        seconds = sum(ocrtriage(*command, *catalog).cpu for command in commands)
        return seconds, list(map(json.loads, out.read_bytes().splitlines()[1::2]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3, help="the quickest counts")
    runs, costs = parser.parse_args().runs, []
    print(
        "| Pages | Repaired | Words found | CPU seconds | Extraction | Beyond it |\n|--:|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as name:
        for count in (SHORT, LONG):
            pages, garbled, sound = prose(count), Path(name, "garbled.pdf"), Path(name, "sound.pdf")
            typeset(pages, garbled, garbled=True)
            typeset(pages, sound, garbled=False)
            tries = [(run(garbled), run(sound)) for _ in range(runs)]
            (seconds, rows), (extraction, _) = (
                min(each, key=lambda t: t[0]) for each in zip(*tries, strict=True)
            )
            truth = words("\n".join(line for page in pages for line in page))
            found = (truth & words("\n".join(row["text"] for row in rows))).total() / truth.total()
            repaired = sum(row["text_source"] == "repaired" for row in rows)
            costs.append(seconds - extraction)
            print(
                f"| {count} | {repaired} | {found:.4f} | {seconds:.2f} | {extraction:.2f} | {costs[-1]:.2f} |"
            )
    print(f"\nThe long file costs {costs[1] / costs[0]:.2f} times the short one.")
    print(f"A further page costs {1000 * (costs[1] - costs[0]) / (LONG - SHORT):.0f} ms.")


if __name__ == "__main__":
    main()
