"""A stand-in for Document AI's online processing, on the loopback address, with the service's limits."""

import base64
import json
import math
import re
import struct
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pikepdf
from PIL import Image

PROCESSOR = "projects/archive/locations/eu/processors/abc123"
MAX_BYTES, MAX_PAGES, MAX_PIXELS = 40_000_000, 15, 40_000_000
LINES = ("Café ledger naïve", "quillwork")


class DocumentAIServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.refusals = []
        """Statuses to answer with first."""
        self.delays = []
        """Seconds to keep the first requests waiting, with no answer."""
        self.lines, self.turn = LINES, 0
        """What it reads, and the degrees clockwise by which it straightens the picture first."""
        self.requests = 0
        self.accepted = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests += 1
        body = self.rfile.read(int(self.headers["Content-Length"]))
        raw = json.loads(body)["rawDocument"]
        content = base64.b64decode(raw["content"])
        if self.server.delays:
            time.sleep(self.server.delays.pop(0))
        elif self.server.refusals:
            self._refuse(self.server.refusals.pop(0), "not now")
        elif not self.path.startswith(f"/v1/{PROCESSOR}:process"):
            self._refuse(404, "no such processor")
        elif len(body) > MAX_BYTES or _is_too_large(content, raw["mimeType"]):
            self._refuse(400, "the document exceeds the limit")
        else:
            self.server.accepted.append(content)
            self._answer(200, {"document": _document(self.server, Image.open(BytesIO(content)).size)})

    def _refuse(self, status, message):
        self._answer(status, {"error": {"code": status, "message": message}})

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def _is_too_large(content, mime_type):
    if mime_type == "application/pdf":
        return len(pikepdf.open(BytesIO(content)).pages) > MAX_PAGES
    image = Image.open(BytesIO(content))
    return image.width * image.height > MAX_PIXELS or getattr(image, "n_frames", 1) > MAX_PAGES


def _straightening(turn, size):
    """OpenCV's matrix for a turn on a canvas that holds the whole picture, and that canvas."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    width, height = (
        round(abs(cos) * size[0] + abs(sin) * size[1]),
        round(abs(sin) * size[0] + abs(cos) * size[1]),
    )
    x, y = size[0] / 2, size[1] / 2
    matrix = (cos, -sin, width / 2 - cos * x + sin * y, sin, cos, height / 2 - sin * x - cos * y)
    data = base64.b64encode(struct.pack("<6d", *matrix)).decode()
    transforms = [{"rows": 2, "cols": 3, "type": 6, "data": data}] if turn else []
    return {"transforms": transforms, "dimension": {"width": width, "height": height, "unit": "pixels"}}


def _document(server, size):
    def layout(start, end, left, top, right):
        corners = [(left, top), (right, top), (right, top + 0.1), (left, top + 0.1)]
        return {
            "layout": {
                "textAnchor": {"textSegments": [{"startIndex": str(start), "endIndex": str(end)}]},
                "confidence": 0.98,
                "boundingPoly": {"normalizedVertices": [{"x": x, "y": y} for x, y in corners]},
            }
        }

    tokens, lines, at = [], [], 0
    for row, line in enumerate(server.lines):
        top = 0.2 + 0.2 * row
        lines.append(layout(at, at + len(line) + 1, 0.1, top, 0.9))
        # A sign is a token of its own, and a token takes the space after it.
        for column, token in enumerate(re.findall(r"(?:\w+|\S)\s?", f"{line}\n")):
            tokens.append(layout(at, at + len(token), 0.1 + 0.25 * column, top, 0.3 + 0.25 * column))
            at += len(token)
    page = {"pageNumber": 1, "lines": lines, "tokens": tokens, **_straightening(server.turn, size)}
    return {"text": "\n".join(server.lines) + "\n", "pages": [page]}
