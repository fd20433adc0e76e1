"""A copy that claims PDF/A passes veraPDF. scripts/setup/verapdf.sh installs that."""

import os
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pikepdf
import pytest
from pikepdf import pdfa
from support.scans import as_file, picture, scan, write_on
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.pdf.copy_marks import BLANKED_FONT

SEARCH_PATH = os.pathsep.join([str(Path(__file__).parents[2] / ".tools/verapdf/bin"), os.environ["PATH"]])


def verapdf(paths):
    """Each file's verdict and the flavour that it claims, from one start of Java."""
    if not (program := shutil.which("verapdf", path=SEARCH_PATH)):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("verapdf is not installed: run scripts/setup/verapdf.sh")
    settings = {"PATH": SEARCH_PATH, "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    report = subprocess.run(
        [program, "--format", "text", *paths], capture_output=True, text=True, env=os.environ | settings
    )
    rows = (line.split() for line in report.stdout.splitlines())
    return {Path(path).name: (verdict, flavour) for verdict, path, flavour in rows}


def archived(pdf, flavour):
    pdfa.prepare(pdf, flavour, output_intent="sRGB")
    return as_file(pdf, **pdfa.resolve_save_kwargs(flavour)).getvalue()


def claim(path):
    with pikepdf.open(path) as pdf:
        return pdf.open_metadata().pdfa_status


def test_copies_pass_verapdf_or_claim_nothing(archive):
    picture().save(image := BytesIO(), "PNG", dpi=(200, 200))
    archive.add("image.png", image.getvalue())
    archive.add("scan.pdf", scan())
    archive.add("repaired.pdf", (CASES / "font_wrong_letters.pdf").read_bytes())
    archive.add("silenced.pdf", (CASES.parent / "fixtures/faults/tex_accents_apart.pdf").read_bytes())
    archive.add("part1.pdf", archived(scan(), "1b"))
    # It claims what it is not, since Helvetica is not embedded.
    false_claim = archive.add("false.pdf", archived(write_on(scan(), 1, "Exhibit"), "2b"))
    asked, plain = archive.root / "asked", archive.root / "plain"
    told = archive.scan().run("ocr", "--output", asked, "--pdfa")
    archive.run("ocr", "--output", plain)

    assert "not embedded" in told.stdout + told.stderr
    assert [claim(path) for path in (asked / "false.pdf", plain / "false.pdf", plain / "scan.pdf")] == [
        ""
    ] * 3
    with pikepdf.open(asked / "silenced.pdf") as silenced:
        assert any(BLANKED_FONT in font for font in silenced.pages[0].Resources.Font.values())
    with pikepdf.open(asked / "scan.pdf") as marked:
        assert marked.pages[0].PieceInfo.OCRTriage.Private.Verified
    assert ocrtriage.inspect(asked / "repaired.pdf").verdict == "SKIP"
    names = ["image.png.pdf", "scan.pdf", "repaired.pdf", "silenced.pdf", "part1.pdf"]
    kept = shutil.copy(plain / "part1.pdf", archive.root / "kept.pdf")
    assert verapdf([*(asked / name for name in names), kept, false_claim]) == {
        **dict.fromkeys(names, ("PASS", "2b")),
        "kept.pdf": ("PASS", "1b"),
        "false.pdf": ("FAIL", "2b"),
    }
