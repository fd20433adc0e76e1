"""Writers put any kind of value under any key. None may stop a file from being classified."""

import random
from io import BytesIO

import pikepdf
import pytest
from support.small_pdfs import CASES

import ocrtriage

ODD_VALUES = [
    *b"null true 0 -1 2.5 2147483647 99999999999999 -0.000001 /Name /#ff#fe (text) () [] <<>>".split(),
    *(
        b"[null]",
        b"[[1] /A (b) 4]",
        b"[0 0 0 0]",
        b"[0 0 0 0 0 0]",
        b"[0 0 9999999999999 0.001]",
        b"<</A 1>>",
    ),
    *(b"[/Indexed /DeviceRGB 1 ()]", b"[/#ff /FlateDecode]"),
]
NAMES = [
    "acroform_filled", "digital_japanese", "digital_logo", "font_type3_meaningless", "font_wrong_letters",
    "ocr_layer_invisible", "scan_ccitt", "scan_flate", "scan_mixed_raster", "scan_nested_forms",
    "scan_stamp_annotation", "scan_tiling_pattern",
]  # fmt: skip


def places(holder, depth=0):
    """Each dictionary or array with one of its keys, down to the next indirect object."""
    keys = range(min(len(holder), 4)) if isinstance(holder, pikepdf.Array) else sorted(holder.keys())
    for key in keys:
        if key != "/Length":
            yield holder, key
        value = holder[key]
        if isinstance(value, pikepdf.Array | pikepdf.Dictionary) and not value.is_indirect and depth < 4:
            yield from places(value, depth + 1)


def made_odd(name, seed):
    rng = random.Random(seed)
    with pikepdf.open(CASES / f"{name}.pdf") as pdf:
        holders = [item for item in pdf.objects if isinstance(item, pikepdf.Dictionary | pikepdf.Stream)]
        spots = [
            spot
            for holder in holders
            if holder.get("/Type") not in ("/Catalog", "/Pages", "/XRef", "/ObjStm")
            for spot in places(holder)
        ]
        for holder, key in rng.sample([spot for spot in spots if spot[1] != "/Parent"], 3):
            value = pikepdf.Object.parse(rng.choice(ODD_VALUES))
            if value is None:
                value = rng.choice(holders)
            holder[key] = value
        pdf.save(
            saved := BytesIO(), stream_decode_level=pikepdf.StreamDecodeLevel.none, compress_streams=False
        )
    return saved.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_odd_values_do_not_fail_a_file(name):
    results = [ocrtriage.inspect(made_odd(name, seed), isolate=False) for seed in range(8)]
    assert [result.error for result in results if result.verdict == "FAILED"] == []
