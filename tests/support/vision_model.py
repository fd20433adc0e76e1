"""A stand-in for a vision model behind an OpenAI-compatible endpoint, on the loopback address."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from typing import NamedTuple

import pikepdf
from PIL import Image
from support.scans import DPI, LETTER, picture

MODEL = "reader-1"
SCRAWL = "Quentin Oxbury shall inherit the orchard"
SCRAWLED = "\n".join((*LETTER[:2], SCRAWL, LETTER[3]))


def scrawled():
    """A scan of `SCRAWLED`. Its third line is mirrored, and so as illegible as a poor hand."""
    image, file = picture(SCRAWLED.splitlines()), BytesIO()
    line = (60, 200, 730, 256)
    image.paste(image.crop(line).transpose(Image.Transpose.FLIP_LEFT_RIGHT), line)
    image.save(file, "PDF", resolution=DPI, quality=90)
    return pikepdf.open(file)


class Request(NamedTuple):
    prompt: str
    image: Image.Image
    authorization: str | None


class VisionServer(ThreadingHTTPServer):
    """Use it in a `with`, and give `url` and `MODEL`."""

    def __init__(self, answer=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = answer
        """The model's text, a function from a `Request` to that, or the reply's whole body as bytes."""
        self.refusals = []
        """Statuses to answer with first. Their messages quote the key, as some servers' do."""
        self.refusal_headers = {}
        self.delay = 0
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client may hang up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [message] = body["messages"]
        shown, prompt = message["content"]
        image = Image.open(BytesIO(base64.b64decode(shown["image_url"]["url"].partition(",")[2])))
        server.requests.append(request := Request(prompt["text"], image, self.headers["Authorization"]))
        time.sleep(server.delay)
        if server.refusals:
            error = {"error": {"message": f"not now, {request.authorization}"}}
            self._send(server.refusals.pop(0), error, server.refusal_headers)
        elif self.path != "/v1/chat/completions" or not body["model"].startswith("reader-"):
            self._send(404, {"error": {"message": "no such model"}}, {})
        else:
            answer = server.answer(request) if callable(server.answer) else server.answer
            choice = {"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
            self._send(200, answer if isinstance(answer, bytes) else {"choices": [choice]}, {})

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
