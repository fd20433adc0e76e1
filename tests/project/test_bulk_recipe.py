"""The daily script of `docs/feed.md`, against a server that takes only small requests."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support.containers import mailed
from support.small_pdfs import put, put_many

PAGE = (Path(__file__).parents[2] / "docs/feed.md").read_text("utf-8")
RECIPE = re.findall(r"^```python\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)[-1]
LIMIT = 12_000


class SmallIndex(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.sizes.append(len(body))
        lines = map(json.loads, body.splitlines() if len(body) <= LIMIT else ())
        for line in lines:
            if "index" in line:
                self.server.pages[line["index"]["_id"]] = next(lines)
            else:
                del self.server.pages[line["delete"]["_id"]]
        self.send_response(200 if len(body) <= LIMIT else 413)
        self.end_headers()
        self.wfile.write(b'{"errors": false}')

    def log_message(self, *_):
        pass


@pytest.fixture
def index(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), SmallIndex) as server:
        server.pages, server.sizes = {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("own_limit", [5_000_000, LIMIT])
def test_it_gets_past_requests_and_pages_that_are_too_large(cli, index, capsys, own_limit):
    recipe = RECIPE.replace("localhost:9200", f"127.0.0.1:{index.server_port}")
    recipe = recipe.replace("5_000_000", str(own_limit))
    put_many("archive", 9)
    put("archive/long.eml", mailed(body="A long letter about the boathouse.\n" * 500))
    exec(recipe, {})
    assert len(index.pages) == 9
    assert re.fullmatch(r"Too large to index: page 1 of \S+long.eml\n", capsys.readouterr().err)
    assert (max(index.sizes) <= LIMIT) == (own_limit == LIMIT)

    Path("archive/000/000000.pdf").unlink()
    index.sizes.clear()
    exec(recipe, {})
    assert (len(index.pages), len(index.sizes)) == (8, 1)
