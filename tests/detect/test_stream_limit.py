import pikepdf
from zlib_ng import zlib_ng as zlib

import ocrtriage.detect.classify  # noqa: F401
from ocrtriage.pdf.objects import MAX_STREAM_BYTES, read_stream


def test_qpdf_does_not_inflate_a_stream_past_the_limit():
    packer, block = zlib.compressobj(1), b" " * (1 << 20)
    packed = b"".join(packer.compress(block) for _ in range(MAX_STREAM_BYTES // len(block) + 1))
    with pikepdf.new() as pdf:
        # With parameters, it is qpdf that decodes it.
        stream = pdf.make_stream(packed + packer.flush(), Filter=pikepdf.Name.FlateDecode, DecodeParms={})
        data, lost = read_stream(stream)
    assert (len(data), lost) == (0, True)
