"""Send `ocrtriage serve` many mixed requests at once, check each reply, and watch its memory.

python benchmarks/serve_load.py [--requests N] [--clients N] [--jobs N]
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.containers import mailed, scanned_pdf, zipped
from support.service import serving
from support.small_pdfs import locked_pdf, text_pdf

ROUTES = ("/tika", "/rmeta/text", "/extract?format=text", "/extract")
TOO_LARGE = bytes(2 << 20)


def put(connection, route, content):
    with suppress(BrokenPipeError, ConnectionResetError):  # a refusal may come before the body is sent
        connection.request("PUT", route, content, {"Accept": "text/plain" if route == "/tika" else "*/*"})
    response = connection.getresponse()
    return response.status, response.read()


def mixed(count):
    """Each request's route and file, its due status, and words that only its own reply has."""
    chance, scan, locked = random.Random(0), scanned_pdf("lighthouse"), locked_pdf("secret")
    for number in range(count):
        pdf, words = text_pdf(number), b"Lease number %d\\b" % number
        kinds = {
            (pdf, 200, words): 69,
            (text_pdf(number, pages=5), 200, words): 5,
            (mailed(("papers.zip", zipped(("lease.pdf", pdf)))), 200, words): 5,
            (scan, 200, b"lighthouse"): 1,
            (locked, 422, b""): 5,
            (pdf[:40], 422, b""): 5,
            (b"\0\1\2\3" + chance.randbytes(5000), 415, b""): 5,
            (b"", 415, b""): 4,
            (TOO_LARGE, 413, b""): 1,
        }
        yield chance.choice(ROUTES), *chance.choices(list(kinds), kinds.values())[0]


def load(service, count, clients):
    requests, outcomes, server = list(mixed(count)), Counter(), psutil.Process(service.process.pid)

    def client(share):
        with closing(HTTPConnection("127.0.0.1", service.port, timeout=300)) as connection:
            replies = [(put(connection, route, content), due) for route, content, *due in share]
        return [
            status if status == due and re.search(words, body) else "wrong"
            for (status, body), (due, words) in replies
        ]

    step = count // 5
    with ThreadPoolExecutor(clients) as threads:
        for start in range(0, count, step):
            batch = requests[start : start + step]
            outcomes.update(chain(*threads.map(client, (batch[n::clients] for n in range(clients)))))
            own, *workers = (process.memory_info().rss >> 20 for process in (server, *server.children()))
            print(
                f"after {outcomes.total()}: server {own} MB, workers {workers} MB, {server.num_fds()} files"
            )
    print(dict(outcomes))
    return outcomes.total() == count and not outcomes["wrong"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("requests", 2000), ("clients", 16), ("jobs", 2)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), "--jobs", options.jobs, "--max-mb", 1, OCRTRIAGE_OCR_DPI="300") as service,
    ):
        if not load(service, options.requests, options.clients):
            sys.exit("Some requests were lost.")


if __name__ == "__main__":
    main()
