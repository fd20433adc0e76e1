"""Archives other than ZIP give what a ZIP gives."""

import bz2
import gzip
import lzma
import random
import zipfile
from functools import partial

import pytest
from support.archives import rarred, seven_zipped, tarred
from support.containers import zipped
from support.looking import held, look, member
from support.small_pdfs import text_pdf

import ocrtriage
from ocrtriage.archive.scan.planning import ReusePolicy
from ocrtriage.catalog.analyses import Stamp
from ocrtriage.formats.archives.staging import Staging
from ocrtriage.formats.extras import Extra

FILES = [("Verträge/a.pdf", text_pdf(1)), ("b.pdf", text_pdf(2)), ("b.pdf", text_pdf(3))]
NOISE = ("noise", random.Random(1).randbytes(50_000))
PACKERS = {
    "tar": tarred,
    "tar.gz": partial(tarred, packing="gz"),
    "tar.xz": partial(tarred, packing="xz"),
    "7z": seven_zipped,
    "rar": rarred,
}
each_kind = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


@each_kind
def test_members_come_out_as_they_went_in(pack):
    result = look(data := pack(*FILES))
    assert held(result) == dict.fromkeys(["Verträge/a.pdf", "b.pdf", "b (2).pdf"], "SKIP")
    assert [member(data, name) for name in held(result)] == [content for _, content in FILES]


@each_kind
def test_an_archive_that_is_cut_short_is_never_skip(pack):
    data = pack(FILES[0], ("text", NOISE[1].hex().encode()), FILES[1])
    assert look(data).verdict == "SKIP"
    cuts = [len(data) // 3, len(data) // 2, data.find(b"b.pdf") - 20, data.find(b"b.pdf")]
    assert {look(data[:cut]).verdict for cut in cuts if cut > 0} <= {"PARTIAL", "CORRUPT"}


def test_a_damaged_header_does_not_end_a_tar_in_silence():
    data = tarred(*FILES[:2]).replace(b"b.pdf", b"c.pdf")
    assert held(look(data)) == {"Verträge/a.pdf": "SKIP", "lost-part": "CORRUPT"}


@each_kind
@pytest.mark.parametrize(("limit", "code"), [("max_members", "too_many"), ("max_unpacked_mb", "too_large")])
def test_limits_apply(pack, limit, code, monkeypatch):
    monkeypatch.setattr("ocrtriage.model.unpack_limits.ORDINARY_RATIO", 0)
    result = look(pack(*FILES, ("long", b"a" * 1_100_000)), **{limit: 1})
    assert (result.verdict, result.error.code) == ("FAILED", code)


@pytest.mark.parametrize(
    "pack",
    [seven_zipped, partial(seven_zipped, header_encryption=True), rarred],
    ids=["7z", "7z names", "rar"],
)
def test_a_locked_archive_opens_with_its_password(pack):
    data = pack(*FILES[:2], password="sésame")
    assert look(data).verdict == "ENCRYPTED"
    opened = look(data, passwords=["wrong", "sésame"])
    assert (opened.verdict, opened.needed_password, len(opened.members)) == ("SKIP", True, 2)


@pytest.mark.parametrize("kind", ["tar.gz", "7z", "rar"])
def test_a_solid_archive_is_not_unpacked_again_for_each_member(kind, monkeypatch):
    files, written, write = (
        [(f"{n}.txt", NOISE[1].hex().encode() + b"%d" % n) for n in range(20)],
        [],
        Staging.write,
    )
    monkeypatch.setattr(Staging, "write", lambda self, data: written.append(len(data)) or write(self, data))
    assert look(PACKERS[kind](*files)).verdict == "SKIP"
    assert sum(written) < 2.1 * sum(len(data) for _, data in files)  # to list them, and to classify them


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_is_a_member(compress):
    assert member(data := compress(text_pdf()), "content.pdf") == text_pdf()
    assert held(look(data[:-3]))["lost-part"] == "CORRUPT"


def test_a_name_that_wrongly_claims_utf_8_costs_a_zip_nothing():
    data = zipped(("Mäller.pdf", text_pdf(1)), ("Bär.pdf", text_pdf(2)), method=zipfile.ZIP_STORED)
    data = data.replace("Mäl".encode(), b"Mu\x81l")
    assert held(look(data)) == {"Muüller.pdf": "SKIP", "Bär.pdf": "SKIP"}


@pytest.mark.parametrize(
    ("head", "advice"),
    [
        (b"MSCF", "Unpack it"),
        (b"%!PS-Adobe-3.0\n", "to PDF"),
        (b"SQLite format 3\0", "as CSV"),
        (b"\0\0\0\x18ftypmif1", "to PNG"),
        (b"\xcf\xad\x12\xfe", "its mail"),
    ],
)
def test_a_kind_that_is_not_read_gets_advice_that_fits_it(head, advice):
    assert advice in look(head + bytes(100)).error.message


@pytest.mark.parametrize("kind", ["tar.gz", "7z", "rar"])
def test_what_is_unpacked_has_no_name_on_disk(kind, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("ocrtriage.formats.archives.staging.IN_MEMORY_BYTES", 1)
    seen, write = [], Staging.write
    monkeypatch.setattr(
        Staging, "write", lambda *given: (write(*given), seen.append([*tmp_path.iterdir()]))[0]
    )
    assert member(PACKERS[kind](*FILES), "b.pdf") == FILES[1][1]
    assert seen and not any(seen)


def test_the_markdown_of_all_members_costs_one_unpacking(monkeypatch):
    data = tarred(*((f"{n}.txt", b"Paper %d" % n) for n in range(5)), packing="gz")
    document, unpacked, finish = ocrtriage.extract(data, isolate=False), [], Staging.finish
    monkeypatch.setattr(Staging, "finish", lambda self, name: unpacked.append(name) or finish(self, name))
    assert (document.markdown.count("Paper"), len(unpacked)) == (5, 1)


@pytest.mark.parametrize(
    ("data", "extra"),
    [
        (b"7z\xbc\xaf\x27\x1c", "7z"),
        (b"Rar!\x1a\x07\x01\0", "rar"),
        (b"!BDN\0\0\0\0SO", "pst"),
        (b"\0\0\0\x18ftypheic", "heic"),
        (rb"{\rtf1}", "tika"),
    ],
)
def test_a_kind_waits_for_its_extra_and_names_it(data, extra, monkeypatch):
    monkeypatch.setattr(Extra, "is_installed", lambda self: False)
    result = look(data + bytes(100))
    assert (result.verdict, f"the {extra} extra" in result.error.message) == ("UNSUPPORTED", True)
    earlier = Stamp(1, 1, "same", 1, 1, result.verdict, result.error.code, result.media_type)
    installed = [frozenset(Extra) - {extra}, frozenset(Extra)]
    assert [ReusePolicy(2, "same", 0, False, extras).accepts(earlier) for extras in installed] == [
        True,
        False,
    ]
