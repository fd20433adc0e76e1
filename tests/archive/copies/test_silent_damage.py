"""Damage that a scan cannot see costs no good copy, and a file that a program saved anew still does."""

import json
import os
import stat
from io import BytesIO
from random import Random

import pikepdf
import pytest
from PIL import Image
from support.archives import tarred
from support.containers import mailed, saved, scanned_image, scanned_pdf, zipped
from support.scans import as_file
from support.small_pdfs import locked_pdf, text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")

NOISE = Random(1).randbytes(40_000)
VIDEO = b"\0\1\2\3" * 700_000  # too long for a scan to hash
PHOTO = Image.frombytes("L", (200, 200), NOISE)


def illustrated(coding, **options):
    """Real text, and a picture that is most of the file. It is too small on the page for a scan to decode."""
    with pikepdf.open(BytesIO(text_pdf())) as pdf:
        picture = pdf.make_stream(NOISE, Subtype=pikepdf.Name.Image, Width=200, Height=200, Filter=coding)
        name = pdf.pages[0].add_resource(picture, pikepdf.Name.XObject, pikepdf.Name.Photo)
        pdf.pages[0].contents_add(f"q 9 0 0 9 9 9 cm {name} Do Q".encode())
        as_they_are = {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.none}
        return as_file(pdf, deterministic_id=True, **as_they_are, **options).getvalue()


def overwritten(data, filler=None):
    start, length = len(data) // 2, len(data) // 4
    return data[:start] + (filler or bytes(length))[:length] + data[start + length :]


DAMAGE = {
    "zeroed": overwritten,
    "scrambled": lambda data: overwritten(data, Random(2).randbytes(len(data))),
    "one bit": lambda data: overwritten(data, bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]),
    "cut short": lambda data: data[: len(data) // 2],
    "cut out": lambda data: data[: len(data) // 2] + data[len(data) // 2 + 50 :],
    "stretched": lambda data: data[: len(data) // 2] + bytes(50) + data[len(data) // 2 :],
    "zeroed and padded": lambda data: overwritten(data) + bytes(100),
}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mirror(archive, *more):
    return archive.scan().run("ocr", "--output", archive.root / "twin", "--mirror", "--limit=0", *more).output


@pytest.fixture
def twin(archive):
    return archive.root / "twin"


def test_no_damage_to_any_kind_of_file_costs_a_mirror_its_good_version(archive, twin):
    codings = ("DCTDecode", "JPXDecode", "CCITTFaxDecode", "JBIG2Decode", "LZWDecode")
    kinds = {f"{coding}.pdf": illustrated(pikepdf.Name(f"/{coding}")) for coding in codings} | {
        "linearised.pdf": illustrated(pikepdf.Name.DCTDecode, linearize=True),
        "photo.jpg": saved(PHOTO, "JPEG"),
        "photo.tif": saved(PHOTO, "TIFF"),
        "box.zip": zipped(("noise", NOISE)),
        "box.tar": tarred(("noise", NOISE)),
        "mail.eml": mailed(("noise", NOISE)),
        "notes.txt": NOISE.hex(" ").encode(),
        "unknown": b"\0\1" + NOISE,
    }
    names = {f"{how}/{kind}": (good, DAMAGE[how](good)) for how in DAMAGE for kind, good in kinds.items()}
    for name, (good, _) in names.items():
        archive.add(name, good)
    mirror(archive)
    for name, (_, bad) in names.items():
        archive.add(name, bad)
    mirror(archive)
    mirror(archive)
    found = contents(twin)
    assert found.items() >= contents(archive.folder).items()
    kept = {(name.partition("/")[0], data) for name, data in found.items()}
    assert [name for name, (good, _) in names.items() if (name.partition("/")[0], good) not in kept] == []


def test_an_earlier_version_is_private_and_named_before_it_can_be_pruned(archive, twin):
    path = archive.add("film.mov", VIDEO)
    archive.folder.chmod(0o755)
    mirror(archive)
    path.write_bytes(overwritten(VIDEO))
    assert "Out of date: 1 " in archive.scan().run("status").stdout
    summary = mirror(archive, "--prune")
    [earlier] = twin.glob("film~*.mov")
    assert earlier.read_bytes() == VIDEO and stat.S_IMODE(earlier.stat().st_mode) == 0o600
    assert "may be damage" in summary and str(earlier) in summary
    assert str(earlier) in mirror(archive) and stat.S_IMODE(earlier.stat().st_mode) == 0o600
    status = json.loads(archive.run("status", "--json").stdout)["copies"]
    assert status["of_deleted_originals"] == [str(earlier)]
    mirror(archive, "--prune")
    assert contents(twin) == contents(archive.folder)


def test_searchable_copies_outlive_damage_and_return_with_their_originals(archive):
    out = archive.root / "out"
    originals = {
        "a.pdf": scanned_pdf(),
        "fax.tif": scanned_image("boathouse", "TIFF"),
        "box.tar": tarred(("inner.pdf", scanned_pdf("gatehouse"))),
    }
    for name, data in originals.items():
        archive.add(name, data)
    archive.folder.chmod(0o755)
    archive.scan().run("ocr", "--output", out)
    before, mode = contents(out), (out / "a.pdf").stat().st_mode
    for name, data in originals.items():
        archive.add(name, DAMAGE["one bit"](data))
    archive.scan().run("ocr", "--output", out)
    assert len(before) == 3 and set(before.values()) <= set(contents(out).values())
    for name, data in originals.items():
        archive.add(name, data)
    archive.scan().run("ocr")
    assert contents(out).items() >= before.items() and (out / "a.pdf").stat().st_mode == mode


def test_neither_a_later_save_nor_an_expired_analysis_hides_damage(archive, twin, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    good = illustrated(pikepdf.Name.DCTDecode)
    damaged, edited = archive.add("damaged.pdf", good), archive.add("edited.pdf", text_pdf())
    mirror(archive)
    damaged.write_bytes(overwritten(good))
    edited.write_bytes(text_pdf(pages=2))
    archive.scan()
    with pikepdf.open(damaged, allow_overwriting_input=True) as pdf:
        pdf.docinfo.Title = "Saved after the damage"
        pdf.save()
    mirror(archive)
    assert sorted(contents(twin).values()) == sorted([good, *contents(archive.folder).values()])


def test_a_file_that_was_saved_anew_touched_or_added_to_leaves_nothing_behind(archive, twin):
    versions = {
        "redacted.pdf": (illustrated(pikepdf.Name.DCTDecode), text_pdf(1)),
        "locked.pdf": (text_pdf(2), locked_pdf("tide", 2)),
        "box.zip": (zipped(("a.txt", b"The name"), ("b.txt", b"More")), zipped(("b.txt", b"More"))),
        "log.txt": (b"Monday\n", b"Monday\nTuesday\n"),
        "touched.mov": (VIDEO, VIDEO),
    }
    for step in (0, 1):
        for name, pair in versions.items():
            os.utime(archive.add(name, pair[step]), (step, step))
        summary = mirror(archive)
    assert contents(twin) == contents(archive.folder) and "Withdrew 5 " in summary


def test_an_original_that_the_last_scan_did_not_read_proves_nothing(archive, twin):
    path = archive.add("log.txt", b"Monday\n")
    mirror(archive)
    path.write_bytes(b"Monday\nTuesday\n")
    archive.scan().sql("UPDATE locations SET analysis = NULL")
    archive.run("ocr")
    assert b"Monday\n" in contents(twin).values()


def test_a_clone_stays_while_its_original_cannot_be_read(archive, twin):
    archive.add("film.mov", VIDEO)
    mirror(archive)
    archive.sql("UPDATE locations SET verdict = 'FAILED', error_code = 'read_error', marker = 'another'")
    (archive.folder / "film.mov").unlink()
    archive.run("ocr", "--prune")
    assert contents(twin) == {"film.mov": VIDEO}
