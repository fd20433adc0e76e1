"""Time our fax decoder and downsampler against libtiff with Pillow, and against PDFium.

    python benchmarks/bilevel_cost.py FOLDER

It takes the pages whose one picture is a black-and-white image of a megapixel or more. Each way makes a
grey picture of it at the detector's resolution, and they take turns on each page.

On the reference set, a page takes ours 3.7 ms, libtiff with Pillow 8.3, and PDFium 19.6, or 6.5 unsmoothed.
"""

import argparse
import struct
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path

from PIL import Image

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import analyse_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.pixels.decode.bilevel import decode_bilevel, is_bilevel
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.image_coding import coding_of
from ocrtriage.pdf.objects import read_stream
from ocrtriage.pdf.opening import CannotOpenError, open_pdf
from ocrtriage.pdf.page_tree import read_page

FAX = "/CCITTFaxDecode"


def as_tiff(image):
    data, parameters = image.stream.read_raw_bytes(), coding_of(image.stream).parameters
    scheme, aligned = parameters.get_int("/K", 0), parameters.get_bool("/EncodedByteAlign", False)
    tags = {256: image.width, 257: image.height, 259: 4 if scheme < 0 else 3, 262: 0, 273: 8, 279: len(data)}
    tags |= {} if scheme < 0 else {292: (scheme > 0) | aligned << 2}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (
        b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)
    )


def with_pillow(image, width, height):
    """By a whole number, which is its quickest way."""
    if coding_of(image.stream).codec == FAX:
        decoded = Image.open(BytesIO(as_tiff(image)))
    else:
        decoded = Image.frombytes("1", (image.width, image.height), read_stream(image.stream)[0])
    decoded.convert("L").reduce(max(round(max(decoded.size) / max(width, height)), 1))


def with_pdfium(document, number, box, width, height, smooth):
    scale = tuning.SCALE
    with open_canvas(document, number) as canvas:
        canvas.draw((scale, 0, 0, scale, -box[0] * scale, -box[1] * scale), width, height, smooth=smooth)


def scans_in(file, stack):
    try:
        leaves = open_pdf(file, (), stack).pages
    except CannotOpenError:
        return
    cache = ResourceCache()
    for number, leaf in enumerate(leaves, 1):
        regions = analyse_page(number, read_page(leaf), cache, None).regions if leaf else []
        images = [placed for region in regions for placed in region.images]
        if (
            len(images) == 1
            and is_bilevel(images[0])
            and images[0].image.width * images[0].image.height >= 1e6
        ):
            yield number, images[0]


def time_file(path, pages, seconds):
    with ExitStack() as stack:
        data, document = path.read_bytes(), None
        for number, placed in scans_in(BytesIO(data), stack):
            if (view := decode_bilevel([placed], tuning.SCALE, 1)) is None:
                continue
            document = document or stack.enter_context(PdfiumDocument(BytesIO(data)))
            left, top, right, bottom = placed.box
            size = round((right - left) * tuning.SCALE), round((bottom - top) * tuning.SCALE)
            ways = {
                "ours": partial(decode_bilevel, [placed], tuning.SCALE, 1),
                "libtiff, Pillow": partial(with_pillow, placed.image, *view.bitmap[1:]),
                "PDFium": partial(with_pdfium, document, number, placed.box, *size, True),
                "PDFium, unsmoothed": partial(with_pdfium, document, number, placed.box, *size, False),
            }
            kind = "fax" if coding_of(placed.image.stream).codec == FAX else "Flate"
            pages[kind] += 1
            for name, way in ways.items():
                start = time.process_time()
                way()
                seconds[kind][name] += time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    pages, seconds = Counter(), defaultdict(Counter)
    for path in sorted(parser.parse_args().folder.rglob("*.pdf")):
        time_file(path, pages, seconds)
    for kind, count in pages.items():
        means = (f"{name} {1000 * total / count:.1f}" for name, total in seconds[kind].items())
        print(f"{count} {kind} pages, mean CPU ms: {'; '.join(means)}")


if __name__ == "__main__":
    main()
