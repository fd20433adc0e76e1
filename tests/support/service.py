"""`ocrtriage serve` in a process of its own, on a free port of loopback."""

import re
import socket
from contextlib import contextmanager

import httpx
import psutil
from support.command import Command
from support.servers import wait_until


class Service(httpx.Client):
    def __init__(self, process):
        process.wait_for(" worker")
        self.process, self.port = process, int(re.search(r"Serving at http://\S+:(\d+)", process.output)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(base_url=self.url, timeout=60, trust_env=False)

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()

    def begin(self, line, body=b"", **headers):
        """Send a request, and return its connection with the reply unread."""
        headers = {"Host": "localhost", "Content_Length": len(body), **headers}
        head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(f"{line} HTTP/1.1\r\n{head}\r\n".encode() + body)
        return connection

    def wait_for_load(self, working, waiting=0):
        wait_until(
            lambda: {"working": working, "waiting": waiting}.items() <= self.get("/health").json().items()
        )


def status_on(connection):
    with connection, connection.makefile("rb") as reply:
        return int(reply.readline().split()[1])


@contextmanager
def serving(folder, *arguments, **variables):
    """Its current folder and its temporary one are `folder`/own."""
    (own := folder / "own").mkdir()
    variables = {"TMPDIR": str(own), "OCRTRIAGE_OCR_DPI": "200", **variables}
    with Command(folder) as command:
        process = command.start("serve", "--port", 0, "--jobs", 1, *arguments, cwd=own, env=variables)
        with Service(process) as service:
            yield service
