"""How an image is stored."""

from typing import NamedTuple

from pikepdf import Array, Dictionary, Name, Object, Stream, String

from ocrtriage.pdf.objects import read_stream

_NO_PARAMETERS = Dictionary()
_COMPONENTS = {"/DeviceGray": 1, "/CalGray": 1, "/DeviceRGB": 3, "/CalRGB": 3}


class ImageCoding(NamedTuple):
    codec: str
    """The last filter, or "" for none."""
    parameters: Object
    deflated: bool
    """Flate is applied on top of it."""
    bits: int
    masked: bool


def coding_of(stream: Object) -> ImageCoding:
    filters = [_name_text(name) for name in _listed(stream.get("/Filter"))] or [""]
    parameters = (_listed(stream.get("/DecodeParms")) or [None])[-1]
    deflated = len(filters) == 2 and filters[0] == "/FlateDecode"
    return ImageCoding(
        codec=filters[-1] if len(filters) == 1 or deflated else "several",
        parameters=parameters if isinstance(parameters, Dictionary) else _NO_PARAMETERS,
        deflated=deflated,
        bits=1 if stream.get_bool("/ImageMask", False) else stream.get_int("/BitsPerComponent", 0),
        masked="/SMask" in stream or "/Mask" in stream,
    )


def _name_text(name: object) -> str:
    return name.unparse().decode("latin-1") if isinstance(name, Name) else "?"


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, Array) else [] if value is None else [value]


def components_of(space: object) -> int:
    """1 for grey and 3 for RGB; 0 for any other colour space."""
    family, *details = _listed(space) or [None]
    if family == Name.ICCBased and details and isinstance(details[0], Stream):
        return count if (count := details[0].get_int("/N", 0)) in (1, 3) else 0
    return _COMPONENTS.get(_name_text(family), 0)


def palette_of(space: object) -> bytes:
    """The grey level of each colour of an indexed space over grey or RGB; nothing for any other."""
    match _listed(space):
        case [Name.Indexed, base, _, Stream() | String() as table] if step := components_of(base):
            colours = read_stream(table)[0] if isinstance(table, Stream) else bytes(table)
            if step == 1:
                return colours[:256]
            triples = zip(colours[0:768:3], colours[1:768:3], colours[2:768:3], strict=False)
            return bytes((3 * red + 6 * green + blue) // 10 for red, green, blue in triples)
    return b""
