"""Feed the compiled modules arbitrary bytes. `fuzz/run.sh` builds them with sanitizers and calls this."""

import struct
import sys
import tempfile
from array import array
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import pikepdf
from pikepdf import Dictionary, Name

from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.content.scanner import Scanner
from ocrtriage.detect.content.transcript import Transcript
from ocrtriage.detect.fonts.cmap import CodeMap, read_code_lengths
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.widths import Widths
from ocrtriage.detect.pixels.decode.downsampler import BilevelDownsampler
from ocrtriage.detect.pixels.decode.fax import FaxDecoder
from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.detect.regions import covered_share, find_regions
from ocrtriage.detect.words.doubts import is_level, misshapen_words, words_with
from ocrtriage.detect.words.layer_doubts import layer_doubts
from ocrtriage.detect.words.votes import GlyphVotes
from ocrtriage.language.lexicon import lexicon_of
from ocrtriage.language.tessdata import find_data
from ocrtriage.language.wordlist import WordList
from ocrtriage.recognition import ctc, kernels
from ocrtriage.recognition.onnx_graph import onnx_model
from ocrtriage.recognition.traineddata import read_traineddata

CASES = Path(__file__).parents[1] / "tests" / "cases"
PDF = pikepdf.new()
IMAGE = PDF.make_stream(b"", Subtype=Name.Image, Width=99, Height=99)
FORM = PDF.make_stream(b"/F 1 Tf (in a form) Tj /I Do", Subtype=Name.Form, BBox=[0, 0, 99, 99])
SIMPLE = Dictionary(Subtype=Name.Type1, FirstChar=32, Widths=[250, 500])
COMPOSITE = Dictionary(Subtype=Name.Type0, Encoding=Name("/Identity-V"), DescendantFonts=[Dictionary()])
DRAWN = Dictionary(
    Subtype=Name.Type3,
    FontBBox=[0, 0, 99, 99],
    FontMatrix=[1, 0, 0, 1, 0, 0],
    Encoding=Dictionary(Differences=[97, Name.a]),
    CharProcs=Dictionary(a=FORM),
)
CACHE, LEXICON = ResourceCache(), lexicon_of(("eng", "chi_sim"))
RESOURCES = CACHE.start_page(
    Dictionary(
        Font=Dictionary(F=SIMPLE, C=COMPOSITE, D=DRAWN),
        XObject=Dictionary(I=IMAGE, X=FORM),
        Pattern=Dictionary(P=FORM),
        ExtGState=Dictionary(G=Dictionary(SMask=Dictionary(G=FORM))),
    )
)
RESOURCE_USE = (
    b"/G gs /P scn 0 0 9 9 re f /X Do 99 0 0 99 0 0 cm /I Do /C 9 Tf <0102> Tj BI /W 1 /H 1 ID x EI"
    b" /D 9 Tf (ab) Tj"
)
# The smallest of the usual files, and where its table of contents and each of its parts start.
TRAINED = (find_data(["heb"])[0] / "heb.traineddata").read_bytes()
PARTS = [0, *(start for start in struct.unpack_from("<24q", TRAINED, 4) if start > 0)]


def scanner(data: bytes) -> None:
    transcript = Transcript(CACHE.glyph_table) if len(data) % 3 else None
    found = Scanner((1, 0, 0, -1, 0, 792), 612, 792, transcript)
    found.run(data, RESOURCES)
    found.finish()
    covered_share(found.images, 612, 792)
    find_regions(found.images, found.paths.groups)
    if transcript:
        text, glyphs = transcript.strings()
        votes = GlyphVotes(transcript.table)
        votes.count(text, glyphs, LEXICON)
        words_with(votes.unproven(text, glyphs), text, glyphs, LEXICON)
        for places in (found.text.places(), array("f")):
            for word in misshapen_words(text, glyphs, places, LEXICON):
                is_level(text, places, word.start, word.end)


def words(data: bytes) -> None:
    text = data.decode(errors="replace")
    layer_doubts(text, [range(len(text))], LEXICON, ())


def fonts(data: bytes) -> None:
    points = CodeMap()
    points.read_differences(data)
    points.read_to_unicode(data)
    Widths(0.5).read(data, 0.001)
    Font(None, None, points, read_code_lengths(data) or b"\1" * 256)


def pixels(data: bytes) -> None:
    given = atheris.FuzzedDataProvider(data)
    width, scheme, aligned = (
        given.ConsumeIntInRange(1, 200),
        given.ConsumeIntInRange(-1, 1),
        given.ConsumeBool(),
    )
    fit = [given.ConsumeFloat() if given.ConsumeBool() else usual for usual in (0, 0, 0.5, 0.5)]
    rest = given.ConsumeBytes(len(data))
    downsampler = BilevelDownsampler(50, 40)
    downsampler.place(tuple(fit), (-5, -5, 99, 99), aligned)
    FaxDecoder(rest, width, scheme, aligned).draw(downsampler, 90)
    downsampler.add_bits(rest, width, len(rest) // ((width + 7) // 8))
    find_ink(GrayImage(downsampler.to_bytes(), 50, 40))
    if height := len(rest) // width:
        find_ink(GrayImage(rest[: width * height], width, height))


def lines(data: bytes) -> None:
    given = atheris.FuzzedDataProvider(data)
    a, b, c, d, number = (given.ConsumeIntInRange(0, 40) for _ in range(5))
    matrix = [given.ConsumeFloat() if given.ConsumeBool() else given.ConsumeInt(1) / 9 for _ in range(6)]
    rest = np.frombuffer(given.ConsumeBytes(len(data)) or b"\0", np.uint8)
    picture, runs = np.resize(rest, (a, b)), np.resize(rest, (2, c)).astype(np.intp)
    frames, labels = picture.astype(np.float32) / 255, np.resize(rest, d).astype(np.intc) % 44 - 2
    for function, *arguments in (
        (kernels.resample, picture, np.zeros((c, b), np.uint8), matrix[0], number % 3),
        (kernels.warp, picture, np.zeros((c, d), np.uint8), matrix, number - 20),
        (kernels.divide, picture.ravel(), np.resize(rest, a * b), np.zeros(a * b, np.uint8), number),
        (kernels.integrate, picture, picture, np.zeros((a + 1, b + 1))),
        (kernels.label_runs, runs[0], runs[1], a, number % 2, np.zeros(c, np.intp)),
        (ctc.loss, frames, labels, number, c),
    ):
        with suppress(ValueError, IndexError):
            function(*arguments)


def traineddata(data: bytes) -> None:
    """Each four bytes change one byte near the start of a part."""
    changed = bytearray(TRAINED)
    for part, place, value in struct.iter_unpack("<BHB", data[: min(len(data) // 4, 6) * 4]):
        changed[(PARTS[part % len(PARTS)] + place % 600) % len(changed)] = value
    with tempfile.NamedTemporaryFile() as file:
        file.write(changed)
        file.flush()
        with suppress(ValueError):
            onnx_model(read_traineddata(Path(file.name)).network)
        with suppress(ValueError, IndexError, TypeError, struct.error):
            WordList(Path(file.name)).longest_at("שלום עולם" + data.decode(errors="replace"), 0)


def write_seeds(folder: Path) -> None:
    """Start from the beginning of every stream in the sample archive."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "resources").write_bytes(RESOURCE_USE)
    for path in CASES.glob("[dfmost]*.pdf"):
        try:
            with pikepdf.open(path) as pdf:
                for stream in [item for item in pdf.objects if isinstance(item, pikepdf.Stream)][:8]:
                    data = stream.read_raw_bytes() if "/Width" in stream else stream.read_bytes()
                    (folder / f"{path.stem}-{stream.objgen[0]}").write_bytes(data[:1500])
        except pikepdf.PdfError:
            continue


if __name__ == "__main__":
    target = {each.__name__: each for each in (scanner, fonts, pixels, words, lines, traineddata)}[
        sys.argv.pop(1)
    ]
    write_seeds(Path(sys.argv[1]))
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
