import hashlib
import json
from pathlib import Path

import jsonschema
import pytest
from pikepdf import Dictionary, Name
from support.containers import mailed, zipped
from support.scans import LETTER, digital, joined, scan, write_on
from support.small_pdfs import CASES, locked_pdf, text_pdf

import ocrtriage
import ocrtriage.archive.exports
from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.installation import program
from ocrtriage.model.results import Reason
from ocrtriage.pdf.document import PdfiumDocument

pytestmark = pytest.mark.usefixtures("recorded_readings")


def test_a_hit_has_path_page_and_snippet_and_the_end_says_what_was_left_out(archive):
    archive.add("\x1b[2J.pdf", digital("The cover", "The harbour lease runs for ten years"))
    archive.add_cases("user_password", "scan_ccitt", "truncated")
    assert archive.scan().run("search", "LEASE", '"harbour').stdout.splitlines() == [
        f"{archive.folder}/\\x1b[2J.pdf, page 2: The harbour lease runs for ten years",
        "",
        "Found on 1 page.",
        "Not searched:",
        f"  2 pages still waiting for OCR: run {program('ocrtriage')} ocr --catalog {archive.catalog}",
        "  1 locked file with no known password: scan with --password-file",
        "  1 corrupt file",
    ]
    assert "only letters and digits" in archive.run("search", '"*').stdout


def test_chinese_is_found_inside_a_sentence(archive):
    archive.add_cases("digital_chinese")
    with (CASES / "digital_chinese.pdf").open("rb") as file, PdfiumDocument(file) as document:
        word = max(document.text(1).split("。"), key=len).strip()[3:5]
    assert ("digital_chinese.pdf", 1) in archive.scan().find(word)


def test_form_values_are_found_with_and_without_an_appearance(archive):
    pdf = digital("An application form")
    font = next(iter(pdf.pages[0].Resources.Font.values()))
    drawn = pdf.make_stream(b"BT /F 9 Tf 2 4 Td (Lovelace) Tj ET", Subtype=Name.Form, BBox=[0, 0, 90, 20])
    drawn.Resources = Dictionary(Font=Dictionary(F=font))
    field = {"Subtype": Name.Widget, "FT": Name.Tx, "F": 4, "Rect": [10, 10, 100, 30]}
    pdf.pages[0].Annots = [
        pdf.make_indirect(Dictionary(**field, AP=Dictionary(N=drawn))),
        pdf.make_indirect(Dictionary(**field, V="Babbage")),
    ]
    pdf.Root.AcroForm = Dictionary(Fields=pdf.pages[0].Annots)
    archive.add("form.pdf", pdf)
    assert archive.scan().find("application", "lovelace", "babbage") == [("form.pdf", 1)]


def test_a_word_that_ocr_cannot_spell_is_still_found_on_a_garbled_page(archive):
    pdf = write_on(scan(), 1, "Signed by NAME today", size=11)
    page = pdf.pages[0]
    page.contents_coalesce()
    page.Contents.write(page.Contents.read_bytes().replace(b"NAME", "Þórðarson".encode("cp1252")))
    next(iter(page.Resources.Font.values())).Encoding = Name.WinAnsiEncoding
    archive.add("a.pdf", pdf)
    [(sha256,)] = archive.scan().sql("SELECT sha256 FROM analyses")
    with Catalog(archive.catalog) as catalog:
        override_page(catalog, sha256, 1, Reason.GARBLED_TEXT)
    archive.run("ocr")
    hit = json.loads(archive.run("search", "--jsonl", "Þórðarson").stdout)
    assert (hit["text_source"], "Þórðarson" in hit["snippet"]) == ("merged", True)


def test_the_index_follows_deletions_changes_and_moves(archive):
    gone, changed, moved = (archive.add(f"{name}.pdf", digital(f"lease {name}")) for name in "abc")
    assert len(archive.scan().find("lease")) == 3
    gone.unlink()
    archive.add(changed.name, digital("something else"))
    moved.rename(archive.folder / "d.pdf")
    assert archive.scan().find("lease") == [("d.pdf", 1)]
    assert archive.find("something") == [("b.pdf", 1)]
    assert "Every page of every file was searched" in archive.run("search", "lease").stdout


def test_an_unreachable_file_is_reported_and_tried_again(archive):
    path = archive.add("a.pdf", digital("lease"))
    archive.scan()
    away = path.rename(archive.root / "away")
    assert "1 file that changed or cannot be reached" in archive.run("search", "lease").stdout
    assert "lacks the own text of 1" in archive.run("export", "--format=bulk", "-", code=1).stderr
    away.rename(path)
    assert archive.find("lease") == [("a.pdf", 1)]


def test_a_limit_is_told_and_a_rebuilt_index_gives_the_same(archive):
    archive.add("a.pdf", digital(*["lease"] * 3))
    assert (
        "Found on 3 pages. The best 2 are shown" in archive.scan().run("search", "lease", "--limit=2").stdout
    )
    archive.sql("DELETE FROM search_index")
    assert len(archive.find("lease", "--rebuild")) == 3


@pytest.fixture
def recognised(archive):
    stamped = write_on(scan(), 1, "Exhibit seventeen", size=11)
    archive.add("b.pdf", archive.add("a.pdf", joined(digital("The cover"), stamped)).read_bytes())
    archive.add_cases("user_password")
    archive.scan().run("ocr")
    return archive


def test_sidecars_follow_their_schema(recognised):
    schema = json.loads((Path(ocrtriage.archive.exports.__file__).parent / "sidecar.schema.json").read_text())
    out = recognised.root / "sidecars"
    for flags in ([], ["--text"]):
        recognised.run("export", "--format=sidecars", out, *flags)
        sidecars = {path.stem: json.loads(path.read_text()) for path in out.iterdir()}
        for name, sidecar in sidecars.items():
            jsonschema.validate(sidecar, schema)
            assert (name, set(sidecar)) == (sidecar["sha256"], set(schema["properties"]))
        locked, mixed = sorted(sidecars.values(), key=lambda sidecar: sidecar["verdict"])
        assert ("text" in mixed["pages"][0]) == bool(flags)
    assert (locked["verdict"], mixed["verdict"]) == ("ENCRYPTED", "PARTIAL")
    assert mixed["paths"] == [str(recognised.folder / name) for name in ("a.pdf", "b.pdf")]
    assert [(page["text"], page["text_source"]) for page in mixed["pages"]] == [
        ("The cover", "own"),
        ("\n".join([*LETTER, "Exhibit seventeen"]), "merged"),
    ]
    assert mixed["pages"][1]["ocr"]["outcome"] == "verified"


def test_bulk_lines_have_stable_ids_and_delete_what_is_gone(recognised):
    def bulk():
        output = recognised.run("export", "--format=bulk", "-").stdout
        assert output.endswith("\n")
        return [json.loads(line) for line in output.splitlines()]

    lines = bulk()
    addresses = [{"_index": "ocrtriage", "_id": f"{lines[1]['sha256']}-{page}"} for page in (1, 2)]
    assert lines[::2] == [{"index": address} for address in addresses]
    assert "lighthouse" in lines[3]["text"]
    for name in ("a.pdf", "b.pdf"):
        (recognised.folder / name).unlink()
    recognised.scan()
    assert bulk() == [{"delete": address} for address in addresses]


def test_exports_drop_a_deleted_file_even_after_its_analysis_has_expired(archive, monkeypatch):
    _, gone = (archive.add(f"{name}.pdf", digital(f"lease {name}")) for name in "ab")
    content, out = gone.read_bytes(), archive.root / "sidecars"
    sha256 = hashlib.sha256(content).hexdigest()

    def actions():
        archive.scan().run("export", "--format=sidecars", out)
        lines = map(json.loads, archive.run("export", "--format=bulk", "-").stdout.splitlines())
        return [verb for line in lines for verb in line if line[verb] == address]

    address = {"_index": "ocrtriage", "_id": f"{sha256}-1"}
    assert (actions(), len(list(out.iterdir()))) == (["index"], 2)
    gone.unlink()
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    assert (actions(), len(list(out.iterdir()))) == (["delete"], 1)
    assert archive.sql("SELECT 1 FROM analyses WHERE sha256 = ?", sha256) == []
    gone.write_bytes(content)
    assert (actions(), len(list(out.iterdir()))) == (["index"], 2)


@pytest.fixture
def claims(archive, monkeypatch):
    monkeypatch.chdir(archive.root)
    for name, body in {
        "2023/a.eml": "Schadensersatzansprüche der Reederei",
        "2023/b.eml": "Schadensersatz, erster Entwurf",
        "2023 old/c.eml": "Schadensersatz wegen höherer Gewalt",
        "2024/b.eml": "Schadensersatz, erster Entwurf",
    }.items():
        archive.add(name, mailed(body=body))
    return archive.scan()


def test_flags_widen_and_narrow_a_search(claims):
    def found(*arguments):
        return [path.removesuffix(".eml") for path, _ in claims.find(*arguments)]

    assert found("Schadensersatz") == ["2023 old/c", "2023/b", "2024/b"]
    assert found("--prefix", "schadensersatz", "reed") == ["2023/a"]
    assert found("--any", "Reederei", "Gewalt", "NOT") == ["2023 old/c", "2023/a"]
    assert found("--any", "--phrase", "höherer Gewalt", "Reederei der") == ["2023 old/c"]
    assert found("--prefix", "Schaden", "--not", "entwurf", "--not", "höherer Gewalt", "--not=reed") == [
        "2023/a"
    ]
    assert found("--prefix", "Schaden", "--in", claims.folder / "2023") == ["2023/a", "2023/b"]
    assert found("Schadensersatz", "--in=archive/2024/", "--in=archive/2023 old") == ["2023 old/c", "2024/b"]
    assert (
        "Found on 1 page." in claims.run("search", "Schadensersatz", "--in=archive/2024", "--limit=1").stdout
    )
    assert "holds nothing at" in claims.run("search", "a", "--in=archive/202", code=2).stderr
    assert "only letters" in claims.run("search", "a", "--not=*", code=2).stderr
    hits = ocrtriage.Archive(claims.catalog).search(
        "Schaden", prefix=True, not_="erster", in_=claims.folder / "2023"
    )
    assert [hit.page for hit in hits] == [1]


def test_names_are_searched_also_of_files_that_cannot_be_read(archive):
    archive.add("Müller/lease_Müller.pdf", text_pdf())
    archive.add("Müller/other.pdf", text_pdf(1))
    archive.add("box.zip", zipped(("in/MÜLLER-scan.pdf", locked_pdf("tide"))))
    assert archive.scan().find("muller") == [
        ("Müller/lease_Müller.pdf", 1),
        ("box.zip!/in/MÜLLER-scan.pdf", 1),
    ]
    lines = archive.run("search", "muller", "lease").stdout.splitlines()
    assert lines[0] == f"{archive.folder}/Müller/lease_Müller.pdf, name: lease_Müller.pdf"
    assert lines[2:4] == ["Found on no page.", "Found in the name alone of 1 file."]
    assert len(archive.find("lease")) == 2 and archive.find("lease", "--not=number") == []
    (archive.folder / "box.zip").rename(archive.folder / "Müller.zip")
    assert [path for path, _ in archive.scan().find("muller", "--in", archive.folder / "Müller.zip")] == [
        "Müller.zip",
        "Müller.zip!/in/MÜLLER-scan.pdf",
    ]
    assert archive.find("muller", "--in", archive.folder / "Müller.zip!/in") == [
        ("Müller.zip!/in/MÜLLER-scan.pdf", 1)
    ]


def test_a_phrase_is_found_across_a_broken_word(archive):
    archive.add("a.txt", b"Notice\nThe lease agree-\n  ment is void\nfrom today, as a third-\nparty knows.")
    for phrase in ("notice the lease agreement", "agreement is void from", "third party knows"):
        assert archive.scan().find("--phrase", phrase) == [("a.txt", 1)]
    assert archive.find("void", "--not", "lease agreement") == []
