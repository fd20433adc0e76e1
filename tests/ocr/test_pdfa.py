"""A copy that is made PDF/A, or whose original is, passes veraPDF. scripts/setup/verapdf.sh installs that."""

import os
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pikepdf
import pytest
from pikepdf import Dictionary, Name, pdfa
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


def tagged(flavour, level):
    """PDF/A at level A, with the scan as a figure."""
    pdf = scan()
    page = pdf.pages[0]
    page.contents_add(b"/Figure <</MCID 0>> BDC ", prepend=True)
    page.contents_add(b" EMC")
    page.StructParents, root = 0, pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot))
    root.K = pdf.make_indirect(Dictionary(S=Name.Figure, P=root, Pg=page.obj, K=0, Alt="A letter"))
    root.ParentTree = Dictionary(Nums=[0, [root.K]])
    pdf.Root.StructTreeRoot, pdf.Root.MarkInfo, pdf.Root.Lang = root, Dictionary(Marked=True), "en"
    pdfa.prepare(pdf, flavour, output_intent="sRGB")
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
        metadata["pdfaid:conformance"] = level
    return as_file(pdf, **pdfa.resolve_save_kwargs(flavour)).getvalue()


def part_4():
    pdf = scan()
    pdfa.prepare(pdf, "2b", output_intent="sRGB")
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
        metadata["pdfaid:part"], metadata["pdfaid:rev"] = "4", "2020"
        del metadata["pdfaid:conformance"]
    del pdf.trailer["/Info"]
    return as_file(pdf, force_version="2.0", fix_metadata_version=False).getvalue()


def xmp(path):
    with pikepdf.open(path) as pdf:
        return pdf.Root.Metadata.read_bytes()


def test_copies_pass_verapdf_at_their_own_level_or_as_asked(archive):
    picture().save(image := BytesIO(), "PNG", dpi=(200, 200))
    archive.add("image.png", image.getvalue())
    archive.add("scan.pdf", scan())
    archive.add("repaired.pdf", (CASES / "font_wrong_letters.pdf").read_bytes())
    archive.add("silenced.pdf", (CASES.parent / "fixtures/faults/tex_accents_apart.pdf").read_bytes())
    archive.add("unfit.pdf", write_on(scan(), 1, "Exhibit"))  # Helvetica is not embedded
    levels = {"record.pdf": "2u", "facturx.pdf": "3b", "pdfa_with_form.pdf": "2b"}
    for name in levels:
        archive.add(name, (CASES.parent / "fixtures/harm" / name).read_bytes())
    for level, content in (
        ("1b", archived(scan(), "1b")),
        ("1a", tagged("1b", "A")),
        ("2a", tagged("2b", "A")),
        ("4", part_4()),
    ):
        levels[archive.add(f"{level}.pdf", content).name] = level
    false_claim = archive.root / "false.pdf"
    false_claim.write_bytes(archived(write_on(scan(), 1, "Exhibit"), "2b"))
    asked = archive.root / "asked"
    told = archive.scan().run("ocr", "--output", asked, "--pdfa")

    assert "not embedded" in told.stdout and claim(asked / "unfit.pdf") == ""
    for name in levels:
        assert (asked / name).read_bytes().startswith((archive.folder / name).read_bytes())
        assert xmp(asked / name) == xmp(archive.folder / name)
    with pikepdf.open(asked / "silenced.pdf") as silenced:
        assert any(BLANKED_FONT in font for font in silenced.pages[0].Resources.Font.values())
    with pikepdf.open(asked / "scan.pdf") as marked:
        assert marked.pages[0].PieceInfo.OCRTriage.Private.Verified
    assert ocrtriage.inspect(asked / "repaired.pdf").verdict == "SKIP"
    levels |= dict.fromkeys(["image.png.pdf", "scan.pdf", "repaired.pdf", "silenced.pdf"], "2b")
    assert verapdf([*(asked / name for name in levels), false_claim]) == {
        **{name: ("PASS", level) for name, level in levels.items()},
        "false.pdf": ("FAIL", "2b"),
    }
