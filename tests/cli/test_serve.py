"""What `serve` answers, in its own JSON and to Tika's clients."""

import csv
import gzip
import json
import os
import re
import shutil
import subprocess
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pikepdf
import pytest
from support.containers import mailed, scanned_pdf, zipped
from support.service import serving
from support.small_pdfs import locked_pdf, put, text_pdf
from tika_client import TikaClient

import ocrtriage
from ocrtriage.model.layout import BlockKind
from ocrtriage.model.results import Reason, TextSource, Verdict

PDF, SCAN, JUNK = text_pdf(7, pages=2), scanned_pdf("lighthouse"), b"\0\1\2\3" * 100
MAIL = mailed(("papers.zip", zipped(("in/lease.pdf", PDF), ("junk.bin", JUNK))), subject="The lease")
JSON, TEXT = {"Accept": "application/json"}, {"Accept": "text/plain"}
XHTML = "{http://www.w3.org/1999/xhtml}"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    with serving(folder, "--max-mb", 2) as service:
        yield service
        assert os.listdir(folder / "own") == []
        assert len(service.process.output.splitlines()) == 1


@pytest.fixture
def tika(monkeypatch):
    """Left to itself, this package downloads a server and writes a log."""
    monkeypatch.setenv("TIKA_CLIENT_ONLY", "1")
    monkeypatch.setenv("TIKA_LOG_FILE", "")
    from tika import parser, tika

    assert tika.TikaClientOnly
    return parser


def described(**info):
    with pikepdf.open(BytesIO(PDF)) as pdf:
        pdf.docinfo = pdf.make_indirect(pikepdf.Dictionary(**info))
        pdf.save(saved := BytesIO())
    return saved.getvalue()


def checked(service, response, schema):
    """Its JSON, which must be as the OpenAPI description says."""
    components = service.get("/openapi.json").json()["components"]
    jsonschema.validate(response.json(), {"$ref": f"#/components/{schema}", "components": components})
    return response.json()


def test_extract_gives_what_the_command_gives(service, cli):
    ours = checked(service, service.post("/extract", content=MAIL), "schemas/Document")
    printed = json.loads(cli("extract", put(Path("mail"), MAIL), "--format", "json").stdout)
    assert ours == printed | {"name": None}
    assert ours["members"][0]["members"][0]["pages"][0]["words"][0]["text"] == "Lease"


@pytest.mark.parametrize(
    ("name", "sign"), [("text", "Lease"), ("markdown", "Lease"), ("hocr", "ppageno 1"), ("alto", 'NR="2"')]
)
def test_extract_takes_a_format_and_pages(service, name, sign):
    response = service.post(f"/extract?format={name}&pages=2&language=eng", files={"file": PDF})
    assert sign in response.text
    assert response.text.count("Lease") == 1


def test_inspect_names_the_pages_that_need_ocr(service):
    both = zipped(("scan.pdf", SCAN), ("note.txt", b"A note."), ("text.pdf", PDF))
    found = checked(service, service.post("/inspect", content=both), "schemas/Inspection")
    assert [member["pages_needing_ocr"] for member in found["members"]] == [[1], [], []]
    assert len(service.post("/inspect?sample=1&depth=2", content=PDF).json()["pages"]) == 1


def test_the_tika_package_needs_no_change(service, tika, tmp_path):
    scan = tika.from_file(str(put(tmp_path / "a scan.pdf", SCAN)), service.url)
    assert "lighthouse" in scan["content"]
    assert (scan["metadata"]["resourceName"], scan["metadata"]["ocrtriage:ocr_pages"]) == (
        "a scan.pdf",
        ["1"],
    )
    path = str(put(tmp_path / "lease.pdf", PDF))
    assert tika.from_file(path, service.url, "text")["content"].strip() == ocrtriage.extract(PDF).text
    assert tika.from_file(path, service.url, "meta")["metadata"]["xmpTPg:NPages"] == "2"
    assert tika.from_buffer(PDF, service.url, xmlContent=True)["content"].count('<div class="page">') == 2


@pytest.mark.parametrize("part", ["all", "text", "meta"])
def test_the_tika_package_never_takes_a_refusal_for_text(service, tika, tmp_path, part):
    for content, status in ((locked_pdf("secret"), 422), (JUNK, 415), (bytes(3 << 20), 413)):
        parsed = tika.from_file(str(put(tmp_path / "file", content)), service.url, part)
        assert (parsed["status"], parsed["content"]) == (status, None)


@pytest.mark.parametrize("compress", [False, True])
def test_the_tika_client_package_needs_no_change(service, tmp_path, compress):
    content = described(Title="Bail à loyer", Author="Lessor", CreationDate="D:20240301120000+01'00'")
    path = put(tmp_path / "bail à loyer.pdf", content)
    with TikaClient(service.url, compress=compress) as client:
        meta = client.metadata.from_file(path)
        assert (meta.type, meta.title, meta.page_count) == ("application/pdf", "Bail à loyer", 2)
        assert meta.created.isoformat() == "2024-03-01T12:00:00+01:00"
        assert (meta.data["dc:creator"], meta.data["resourceName"]) == ("Lessor", path.name)
        for form, start in (("as_text", "Lease number 7"), ("as_html", "<html")):
            one, recursive = getattr(client.tika, form), getattr(client.rmeta, form)
            for parsed in (one.from_file(path), one.from_buffer(content), *recursive.from_file(path)):
                assert parsed.content.startswith(start)
                assert parsed.content.count("Lease number 7") == 2


def test_rmeta_has_an_object_for_each_member(service):
    mail, archive, lease, junk = service.put("/rmeta/text", content=MAIL).json()
    assert (mail["dc:title"], mail["Content-Type"]) == ("The lease", "message/rfc822")
    assert "Lease number" not in mail["X-TIKA:content"] and "X-TIKA:content" not in archive
    assert (lease["X-TIKA:embedded_resource_path"], lease["resourceName"]) == (
        "/papers.zip/in/lease.pdf",
        "lease.pdf",
    )
    assert "Lease number 7" in lease["X-TIKA:content"]
    assert "kind is not known" in junk["X-TIKA:EXCEPTION:embedded_exception"]
    assert len(service.put("/rmeta", content=MAIL, headers={"X-Tika-Skip-Embedded": "true"}).json()) == 1
    assert ["X-TIKA:content" in one for one in service.put("/rmeta/ignore", content=MAIL).json()] == [
        False
    ] * 4
    whole = service.put("/tika", content=MAIL, headers=TEXT)
    assert "Lease number 7" in whole.text
    assert whole.headers["X-Ocrtriage-Warnings"].startswith("papers.zip: junk.bin: Not read")


@pytest.mark.parametrize(
    ("route", "accept", "given"),
    [
        ("/tika", "*/*", "text/xml"),
        ("/tika/", "text/plain; charset=UTF-8", "text/plain"),
        ("/tika", "text/html;q=0.5, application/json", "application/json"),
        ("/tika", "application/json, text/plain, */*", "application/json"),
        ("/tika", "text/html", "text/html"),
        ("/tika", "application/xhtml+xml", "text/xml"),
        ("/tika/text", "", "application/json"),
        ("/tika/text", "text/*", "text/plain"),
        ("/meta", "*/*", "text/csv"),
        ("/meta/Content-Type", "text/plain", "text/plain"),
    ],
)
def test_the_accept_header_chooses_the_form(service, route, accept, given):
    response = service.put(route, content=PDF, headers={"Accept": accept})
    assert (response.status_code, response.headers["Content-Type"].split(";")[0]) == (200, given)


def test_the_description_lists_every_value(service):
    schemas = service.get("/openapi.json").json()["components"]["schemas"]
    for schema, name, values in (
        ("File", "verdict", Verdict),
        ("ClassifiedPage", "reason", Reason),
        ("Page", "text_source", TextSource),
        ("Block", "kind", BlockKind),
    ):
        assert set(schemas[schema]["properties"][name]["enum"]) == set(values)


def test_the_small_routes(service):
    assert checked(service, service.get("/health"), "schemas/Health")["status"] == "ok"
    assert service.get("/version").text.startswith("Apache Tika 3")
    assert service.get("/tika").text.startswith("This is Tika Server")
    assert service.put("/detect/stream", content=locked_pdf("secret")).text == "application/pdf"
    assert service.put("/meta/xmpTPg:NPages", content=PDF, headers=TEXT).text == "2"
    assert service.put("/meta/dc:title", content=PDF).status_code == 404
    assert service.put("/tika", content=PDF, headers={"Accept": "image/png"}).status_code == 406
    assert service.put("/tika", content=zipped(), headers=TEXT).status_code == 204
    assert "POST" in service.get("/extract").headers["Allow"]


def test_a_file_s_words_stay_text(service):
    words = '=1+1 "/></p><script>&amp; ]]> ü'
    members = zipped((words[:9], f"Dear reader, {words} and more".encode()), ("\x01ü.bin", JUNK))
    response = service.put("/tika", content=members)
    tree = ElementTree.fromstring(response.content)
    assert (tree.find(f".//{XHTML}h1").text, words in tree.find(f".//{XHTML}p").text) == (words[:9], True)
    assert "\\xfc.bin" in response.headers["X-Ocrtriage-Warnings"]
    titled = described(Title=words + "\x01")
    tree = ElementTree.fromstring(service.put("/tika", content=titled).content)
    assert tree.find(f".//{XHTML}title").text == words + "\ufffd"
    rows = dict(csv.reader(service.put("/meta", content=titled).text.splitlines()))
    assert rows["dc:title"].startswith("'=1+1")


@pytest.mark.parametrize("header", [{"X-Tika-PDFOcrStrategy": "NO_OCR"}, {"X-Tika-OCRskipOcr": "true"}])
def test_a_page_that_was_not_read_is_named(service, header):
    response = service.put("/tika/text", content=SCAN, headers=header)
    assert response.json()["X-TIKA:EXCEPTION:warn"] == [response.headers["X-Ocrtriage-Warnings"]]
    assert response.headers["X-Ocrtriage-Warnings"].startswith("Page 1 needs OCR")
    assert service.put("/tika", content=PDF, headers=header).headers["X-Ocrtriage-Warning-Count"] == "0"


def test_a_password_serves_one_request(service):
    locked = locked_pdf("sésame")
    for header in (
        {"Password": "sésame".encode()},
        {"Password": "sésame".encode("latin-1")},
        {"Password_Base64_UTF-8": b64encode("sésame".encode())},
    ):
        assert "Lease" in service.put("/tika", content=locked, headers=header).text
        assert service.put("/tika", content=locked).status_code == 422


@pytest.mark.parametrize(
    ("query", "content", "headers", "status", "code"),
    [
        ("", b"", {}, 415, "empty"),
        ("", b"%PDF-1.4 and no more", {}, 422, "truncated"),
        ("", zipped(("a.pdf", locked_pdf("secret"))), {}, 422, "no_text"),
        ("ocr=false", zipped(("a.pdf", locked_pdf("secret"))), {}, 422, "no_text"),
        ("pages=9", PDF, {}, 422, "no_text"),
        ("format=alto", b"Only text.", {}, 422, "no_positions"),
        *((query, PDF, {}, 400, "bad_request") for query in ("pages=0", "ocr=2", "language=xyz", "path=a")),
        ("pages=1&pages=2", PDF, {}, 400, "bad_request"),
        *(("", b"", {name: "a.pdf"}, 400, "bytes_only") for name in ("fileUrl", "fetcherName", "fetchKey")),
        ("", PDF, {"Content-Type": "multipart/form-data; boundary=x"}, 400, "bad_request"),
        ("", gzip.compress(PDF)[:-9], {"Content-Encoding": "gzip"}, 400, "bad_request"),
        ("", gzip.compress(bytes(9 << 20)), {"Content-Encoding": "gzip"}, 413, "too_large"),
        ("", PDF, {"Content-Encoding": "br"}, 415, "encoding"),
        ("", PDF, {"Origin": "null"}, 403, "web_page"),
        ("", PDF, {"Sec-Fetch-Site": "same-site"}, 403, "web_page"),
        ("", PDF, {"Host": "localhost.example.com"}, 403, "host"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(service, query, content, headers, status, code):
    response = service.post(f"/extract?{query}", content=content, headers=headers)
    refusal = checked(service, response, "responses/Refusal/content/application~1json/schema")
    assert (response.status_code, refusal["error"]["code"]) == (status, code)


def test_a_body_of_no_stated_length_has_the_same_limit(service):
    assert "Lease" in service.put("/tika", content=iter([PDF[:99], PDF[99:]])).text
    assert service.put("/tika", content=iter([bytes(1 << 19)] * 5)).status_code == 413


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manual_s_examples_run(service, tmp_path):
    put(tmp_path / "scan.pdf", PDF)
    manual = (Path(__file__).parents[2] / "docs/serve.md").read_text("utf-8")
    examples = re.findall(r"^    curl (.*localhost:9998.*)", manual, re.MULTILINE)
    assert examples
    for example in examples:
        line = "curl --fail --noproxy '*' " + example.replace("localhost:9998", f"127.0.0.1:{service.port}")
        assert subprocess.check_output(line, shell=True, cwd=tmp_path)
