"""Build a PDF page by page, out of text, pictures and outlines. Places are in points from the top left."""

import zlib
from functools import cache
from io import BytesIO

import pikepdf
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from pikepdf import Array, Dictionary, Name
from PIL import Image
from support import prose
from support.pictures import DPI, PAGE, font_path

import ocrtriage


@cache
def _face(name):
    return TTFont(font_path(name))


def fax_bytes(image, compression="group4", options=None):
    """The image's one strip, as libtiff codes it."""
    tags = {278: image.height} | ({292: options} if options is not None else {})
    image.save(tiff := BytesIO(), "TIFF", compression=compression, tiffinfo=tags)
    saved = Image.open(tiff).tag_v2
    return tiff.getvalue()[saved[273][0] :][: saved[279][0]]


class _PathPen(BasePen):
    def __init__(self, glyphs):
        super().__init__(glyphs)
        self.operators = []

    def _moveTo(self, point):
        self.operators.append("{:.0f} {:.0f} m".format(*point))

    def _lineTo(self, point):
        self.operators.append("{:.0f} {:.0f} l".format(*point))

    def _curveToOne(self, one, two, three):
        self.operators.append("{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f} c".format(*one, *two, *three))


class Pages:
    def __init__(self, size=PAGE):
        self.pdf, self._size = pikepdf.new(), size
        self._programs = {}
        self.new_page()

    def new_page(self):
        self.page = self.pdf.add_blank_page(page_size=self._size)
        return self

    def draw(self, operators):
        self.page.contents_add(f"q {operators} Q\n".encode())
        return self

    def text(self, lines=prose.ENGLISH, size=11, at=(60, 70), font="DejaVuSerif", extracts=str, mode=0):
        """Lines in an embedded font, each character of which `extracts` as what that function gives."""
        face = _face(font)
        glyphs = {char: face.getBestCmap()[ord(char)] for char in sorted(set("".join(lines)))}
        codes = {char: f"<{face.getGlyphID(glyph):04x}>" for char, glyph in glyphs.items()}
        name = self.page.add_resource(self._font(font, glyphs, codes, extracts), Name.Font)
        shown = " ".join(f"[{''.join(codes[char] for char in line)}] TJ T*" for line in lines)
        top = self._size[1] - at[1] - 0.93 * size
        return self.draw(f"BT {name} {size} Tf {mode} Tr {1.5 * size} TL {at[0]} {top:.2f} Td {shown} ET")

    def _font(self, font, glyphs, codes, extracts):
        face = _face(font)
        if font not in self._programs:
            self._programs[font] = self.pdf.make_stream(font_path(font).read_bytes())
        widths = []
        for glyph in glyphs.values():
            widths += [face.getGlyphID(glyph), [face["hmtx"][glyph][0] * 1000 // face["head"].unitsPerEm]]
        descendant = Dictionary(
            Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=Name.Embedded, CIDToGIDMap=Name.Identity,
            W=widths, CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=Dictionary(Type=Name.FontDescriptor, Flags=4, FontFile2=self._programs[font]),
        )  # fmt: skip
        made = Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=Name.Embedded)
        made.Encoding, made.DescendantFonts = Name("/Identity-H"), [self.pdf.make_indirect(descendant)]
        if extracts is not None:
            pairs = [f"{code} <{extracts(char).encode('utf-16-be').hex()}>" for char, code in codes.items()]
            made.ToUnicode = self.pdf.make_stream(
                f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar".encode()
            )
        return self.pdf.make_indirect(made)

    def outlines(self, lines, size=11, at=(60, 400), font="DejaVuSerif", paint="f"):
        face = _face(font)
        glyphs, scale, operators = face.getGlyphSet(), size / face["head"].unitsPerEm, ["60 w"]
        for index, line in enumerate(lines):
            x, y = at[0], self._size[1] - at[1] - size * (1 + 1.5 * index)
            for char in line:
                glyph, pen = glyphs[face.getBestCmap()[ord(char)]], _PathPen(glyphs)
                glyph.draw(pen)
                operators.append(
                    f"q {scale:.6f} 0 0 {scale:.6f} {x:.2f} {y} cm {' '.join(pen.operators)} {paint} Q"
                )
                x += glyph.width * scale
        return self.draw(" ".join(operators))

    def image(self, image, codec="jpeg", **entries):
        space = Name.DeviceRGB if image.mode == "RGB" else Name.DeviceGray
        if codec == "jpeg":
            image.save(jpeg := BytesIO(), "JPEG", quality=70)
            data, entries = jpeg.getvalue(), {"Filter": Name.DCTDecode} | entries
        elif codec == "fax":
            parameters = Dictionary(K=-1, Columns=image.width, BlackIs1=True)
            data = fax_bytes(image)
            entries = {"Filter": Name.CCITTFaxDecode, "DecodeParms": parameters} | entries
        else:
            data, entries = zlib.compress(image.tobytes(), 1), {"Filter": Name.FlateDecode} | entries
        return self.pdf.make_stream(
            data, Subtype=Name.Image, Width=image.width, Height=image.height,
            BitsPerComponent=1 if image.mode == "1" else 8, **{"ColorSpace": space} | entries,
        )  # fmt: skip

    def picture(self, image, at=(0, 0), codec="jpeg", dpi=DPI, **entries):
        width, height = (side * 72 / dpi for side in image.size)
        name = self.page.add_resource(self.image(image, codec, **entries), Name.XObject)
        return self.draw(
            f"{width:.2f} 0 0 {height:.2f} {at[0]} {self._size[1] - at[1] - height:.2f} cm {name} Do"
        )

    def annotate(self, operators, resources):
        box = Array([0, 0, *self._size])
        look = self.pdf.make_stream(operators.encode(), Subtype=Name.Form, BBox=box, Resources=resources)
        self.page.Annots = [Dictionary(Subtype=Name.Stamp, Rect=box, AP=Dictionary(N=look))]
        return self

    def __bytes__(self):
        self.pdf.save(saved := BytesIO(), compress_streams=False)
        return saved.getvalue()

    def classify(self, **options):
        return ocrtriage.inspect(bytes(self), isolate=False, **options)

    def classify_page(self, **options):
        return self.classify(**options).pages[-1]
