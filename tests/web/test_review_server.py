import json
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
from support.reviewing import serve
from support.small_pdfs import locked_pdf, text_pdf


def request(url, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_only_the_token_on_loopback_is_served(archive):
    archive.add("lease.pdf", text_pdf())
    process, url = serve(archive.scan())
    root = urlsplit(url).path
    listeners = [c.laddr.ip for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
    assert set(listeners) == {"127.0.0.1"}

    for wrong in ("/", root[:-2] + "/", root[:-1] + "x/", "/%C3%A9/"):
        for path in ("", "start", "pages/0", "static/review.js"):
            assert request(url, wrong + path)[0] == 403
        assert request(url, wrong + "reviewers/a/pages/0/no_ocr", "POST")[0] == 403
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80"):
        assert request(url, root, Host=host)[0] == 403
    assert request(url, root, Host="localhost:9")[0] == 200

    for path in ("pages/1", "pages/1/comparison", "pages/-1", "static/../server.py"):
        assert request(url, root + path)[0] == 404
    for path in ("pages/1/no_ocr", "pages/0/maybe"):
        assert request(url, f"{root}reviewers/a/{path}", "POST")[0] == 404
    assert request(url, root + "reviewers/a/pages/0/no_ocr")[0] == 405
    assert request(url, root + "reviewers/a/pages/0/no_ocr", "POST")[0] == 409  # it was never shown
    for view in ("right=1&width=99999", "right=0&width=9", "right=nan&width=9"):
        assert request(url, f"{root}pages/0/view?left=0&top=0&bottom=1&height=9&{view}")[0] == 400
    assert archive.sql("SELECT * FROM labels") == []

    first_line = json.loads(request(url, root + "pages/0")[1])["other_lines"][0]
    assert [word for word, _ in first_line["words"]] == ["Lease", "number", "0"]
    assert not [part for part in psutil.Process(process.pid).memory_maps() if "pdfium" in part.path]
    assert process.output.count(root) == 1


def test_a_protected_file_is_shown_only_with_its_password(archive):
    archive.add("locked.pdf", locked_pdf("sesame"))
    (passwords := archive.root / "passwords").write_text("sesame\n")
    archive.scan("--password-file", passwords)
    assert "no unanswered page" in archive.run("review").stderr
    url = serve(archive, "--password-file", passwords)[1]
    assert b"Lease" in request(url, urlsplit(url).path + "pages/0")[1]
    assert not archive.catalog_holds("Lease number")


def test_wrong_calls_are_explained(archive):
    archive.add("lease.pdf", text_pdf())
    assert "no pages to show" in archive.scan().run("review", "--verdict", "corrupt", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in archive.run("review", "--port", taken.getsockname()[1], code=1).stderr
