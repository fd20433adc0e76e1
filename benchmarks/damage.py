"""Damage PDFs, and check that none hangs, crashes, or is called SKIP after losing content.

python benchmarks/damage.py FOLDER [--files 300] [--seed 1]
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import pypdfium2
from PIL import ImageChops

import ocrtriage

PAGES_COMPARED = 40
LOST_CHARACTERS = 20
LOST_INK = 0.005


def damages(data: bytes, rng: random.Random) -> Iterator[tuple[str, bytes]]:
    yield "cut short", data[: int(len(data) * rng.uniform(0.3, 0.999))]
    size = min(4096, len(data) // 8)
    at = rng.randrange(len(data) - size)
    yield "zeroed", data[:at] + bytes(size) + data[at + size :]
    at = rng.randrange(len(data) - size)
    yield "cut out", data[:at] + data[at + size :]
    at = rng.randrange(len(data) - size)
    yield "overwritten", data[:at] + rng.randbytes(size // 16) + data[at + size // 16 :]


def loss(original: bytes, damaged: bytes, pictures: bool) -> str | None:
    """What PDFium no longer gives, if anything."""
    with pypdfium2.PdfDocument(original) as before, pypdfium2.PdfDocument(damaged) as after:
        if len(after) < len(before):
            return f"{len(before) - len(after)} pages"
        for index in range(len(before)):
            old, new = before[index], after[index]
            old_text, new_text = (
                Counter("".join(page.get_textpage().get_text_bounded().split())) for page in (old, new)
            )
            if (lost := (old_text - new_text).total()) >= LOST_CHARACTERS:
                return f"{lost} characters of page {index + 1}"
            if pictures and index < PAGES_COMPARED:
                one, other = (page.render(0.4, grayscale=True).to_pil() for page in (old, new))
                changed = ImageChops.difference(one, other).histogram()[64:]
                if sum(changed) > LOST_INK * one.width * one.height:
                    return f"the look of page {index + 1}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.glob("*.pdf") if path.stat().st_size > 500)
    verdicts: Counter[str] = Counter()
    faults = 0
    for path in random.Random(args.seed).sample(paths, min(args.files, len(paths))):
        original = path.read_bytes()
        # Where a scan has become SKIP, its pixels were the content.
        needed_ocr = bool(ocrtriage.inspect(original).pages_needing_ocr)
        for kind, damaged in damages(original, random.Random(f"{args.seed}{path.name}")):
            result = ocrtriage.inspect(BytesIO(damaged))
            verdicts[result.verdict] += 1
            fault = result.error.message if result.verdict == "FAILED" and result.error else None
            if result.verdict == "SKIP":
                try:
                    fault = (lost := loss(original, damaged, needed_ocr)) and f"SKIP, but lost {lost}"
                except pypdfium2.PdfiumError as error:
                    fault = f"SKIP, but PDFium says: {error}"
            if fault:
                faults += 1
                print(f"{path.name}, {kind}: {fault}", flush=True)
    print(
        f"{verdicts.total()} damaged copies, {faults} faults:",
        *(f"{count} {name}" for name, count in verdicts.items()),
    )


if __name__ == "__main__":
    main()
