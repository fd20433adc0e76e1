"""Each documented feature that needs no extra. scripts/try_installation.py adds `review`."""

import json
import shutil

import pikepdf
import pytest
from support.archives import tarred
from support.compound_files import compound_file, outlook_tree
from support.containers import locked_zip, mailed, portfolio, scanned_image, scanned_pdf, zipped
from support.outlook import outlook_message, tnef
from support.small_pdfs import CASES, locked_pdf, put, text_pdf

from ocrtriage.archive.exports.export import FORMATS

PDF = text_pdf()


@pytest.fixture
def bare(installation, tmp_path):
    return installation(tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("archive")


@pytest.fixture(scope="module")
def read(installation, folder):
    """In a folder whose files have been scanned, read and copied as PDF/A."""
    put(folder / "in/scan.pdf", scanned_pdf())
    put(folder / "in/text.pdf", PDF)
    ocrtriage = installation(folder)
    ocrtriage.variables["OCRTRIAGE_LANGUAGE"] = "auto"
    ocrtriage("scan", "in", "--cross-check")
    ocrtriage("ocr", "--output", "out", "--mirror", "--pdfa")
    return ocrtriage


def pdfa_part(path):
    with pikepdf.open(path) as pdf:
        return pdf.open_metadata().get("pdfaid:part")


def test_the_environment_lacks_what_is_not_declared(bare):
    names = ["ocrtriage", "pytest", "Cython", "cryptography", "boto3", "grpc", "cv2", "pyarrow"]
    code = f"from importlib.util import find_spec; print(*filter(find_spec, {names}))"
    assert bare.run("python", "-c", code).split() == ["ocrtriage"]


def test_a_missing_extra_is_named(bare):
    assert 'install "boto3' in bare("scan", "s3://bucket", code=1)


def test_parquet_names_its_extra(read):
    assert 'install "pyarrow' in read("export", "files.parquet", code=1)


def test_copies_are_written_as_pdfa(read, folder):
    assert pdfa_part(folder / "out/scan.pdf") == "2"
    assert (folder / "out/text.pdf").read_bytes() == PDF


def test_run_makes_a_folder_searchable(bare, tmp_path):
    put(tmp_path / "in/scan.pdf", scanned_pdf())
    bare("run", "in", "--log", "log", "--output", "out")
    assert "scan.pdf, page 1" in bare("search", "lighthouse")
    assert json.loads((tmp_path / "log").read_text())["change"] == "written"


def test_a_pdfa_original_is_replaced_and_restored(bare, tmp_path):
    from pikepdf import pdfa

    original = tmp_path / "in" / "a.pdf"
    with pikepdf.open(put(tmp_path / "plain.pdf", scanned_pdf())) as pdf:
        pdfa.prepare(pdf, "2b", output_intent="sRGB")
        pdf.save(put(original, b""), **pdfa.resolve_save_kwargs("2b"))
    before = original.read_bytes()
    bare("scan", "in")
    bare("ocr")
    bare("replace", "--backup", "backup", "--yes")
    assert (original.read_bytes() != before, pdfa_part(original)) == (True, "2")
    bare("restore", "--yes")
    assert original.read_bytes() == before
    bare("forget", "in", "--yes")


def test_search_and_reports(read, folder):
    assert "scan.pdf, page 1" in read("search", "lighthouse")
    read("status", "--html", "report.html")
    read("explain", "in/scan.pdf", "--page", 1, "--image", "evidence.png")
    assert all((folder / name).stat().st_size for name in ("report.html", "evidence.png"))


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"parquet"}))
def test_exports(name, read, folder):
    read("export", f"exported-{name}", "--format", name)
    assert (folder / f"exported-{name}").exists()


def test_audit_and_calibration(read):
    assert json.loads(read("audit", "--sample", 1, "--json"))
    read("calibrate", "--write")


def test_every_kind_of_file_and_the_library(bare, tmp_path):
    files = {
        "picture.tiff": scanned_image(kind="TIFF"),
        "locked.zip": locked_zip("secret", ("a.pdf", PDF)),
        "locked.pdf": locked_pdf("secret"),
        "portfolio.pdf": portfolio(("a.pdf", PDF)),
        "joined.pdf": PDF + PDF,
        "a.tar.xz": tarred(("a.pdf", PDF), packing="xz"),
        "mail.eml": mailed(("a.pdf", PDF)),
        "mail.msg": compound_file(outlook_tree("Subject", "Text", [("a.pdf", PDF)])),
        "winmail.dat": tnef(outlook_message("Subject", "Text", ("a.pdf", PDF))),
        "page.html": b"<html><meta charset=latin1><h1>Lease</h1>",
        "old.txt": "Договор аренды подписан в понедельник".encode("cp1251"),
    }
    put(tmp_path / "all.zip", zipped(*files.items()))
    code = """if __name__ == "__main__":
        import ocrtriage
        def show(document):
            assert document.verdict.judged and (document.members or document.markdown), document
            for inner in document.members:
                show(inner)
        show(document := ocrtriage.extract("all.zip", passwords=["secret"], language="eng", isolate=False))
        print(*(inner.name for inner in document.members))
        print(ocrtriage.Archive("catalog").scan("all.zip") is not None)
    """
    assert bare.run("python", "-c", code).split() == [*files, "True"]


def test_a_garbled_font_is_repaired(bare, tmp_path):
    shutil.copy(CASES / "font_wrong_letters.pdf", tmp_path / "a.pdf")
    assert '"repaired"' in bare("extract", "a.pdf", "--format", "json")


def test_pdf_inspectors_commands(bare, tmp_path):
    put(tmp_path / "a.pdf", PDF)
    assert "text_based" in bare.run("detect-pdf", "a.pdf", "--json")
    assert "Lease number" in bare.run("pdf2md", "a.pdf")
