import json
import re
from urllib.request import ProxyHandler, build_opener

from support.small_pdfs import text_pdf


def test_serve(installation, tmp_path):
    ask = build_opener(ProxyHandler({})).open
    with installation(tmp_path).start("ocrtriage", "serve", "--port", 0) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            assert "Lease" in json.load(ask(f"{url}/extract", text_pdf(), 60))["text"]
            assert "/extract" in json.load(ask(f"{url}/openapi.json", None, 60))["paths"]
        finally:
            process.terminate()
