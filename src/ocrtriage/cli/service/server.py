"""The service on waitress, from its first connection to its last."""

import ipaddress
import logging
import re
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from ocrtriage.cli.service.admission import Policy, RequestError
from ocrtriage.cli.service.app import make_app
from ocrtriage.cli.service.reading import Service
from ocrtriage.errors import OcrtriageError, UsageError, cause_of
from ocrtriage.model.unpack_limits import MEGABYTE

CONNECTIONS = 500
"""Windows can watch 512 sockets at once."""
SPARE_THREADS = 4
"""These refuse requests and answer health checks while all the others work or wait."""
_IDLE_SECONDS = 30
_LAST_REPLY_SECONDS = 5


def serve(service: Service, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests that have begun."""
    policy, queue = service.policy, service.queue
    sockets: dict[int, Any] = {}
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # its lines repeat what clients send
    with _listener(host, port, policy) as listener:
        server: Any = create_server(
            make_app(service),
            sockets,
            sockets=[listener],
            ident="ocrtriage",
            threads=policy.jobs + policy.max_waiting + SPARE_THREADS,
            connection_limit=CONNECTIONS,
            channel_timeout=_IDLE_SECONDS,
            channel_request_lookahead=1,  # keeps reading, and so sees a client leave
            max_request_body_size=(2 * policy.max_mb + 1) * MEGABYTE,  # counts the framing of chunks too
            recv_bytes=1 << 16,
            outbuf_overflow=sys.maxsize,  # a file's text never goes to disk
            outbuf_high_watermark=sys.maxsize,  # nor does a thread wait for a client to read
        )
        server.channel_class = _channel_for(policy)

        def poll() -> None:
            # `select` fails on descriptors past 1,023. Windows has no `poll`, and falls back.
            wasyncore.loop(timeout=0.2, use_poll=True, map=sockets, count=1)
            # Waitress closes an idle connection once it can write to it: never, if the client does not read.
            for channel in [each for each in server.active_channels.values() if each.will_close]:
                channel.handle_close()

        def stop(*_: object) -> None:
            queue.stop_signals += 1

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        address, port = listener.getsockname()[:2]
        on_ready(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        while not queue.stop_signals:
            poll()
        while queue.working:
            poll()
        deadline, channels = time.monotonic() + _LAST_REPLY_SECONDS, server.active_channels.values()
        while time.monotonic() < deadline and any(c.requests or c.total_outbufs_len for c in channels):
            poll()


def _listener(host: str, port: int, policy: Policy) -> socket.socket:
    """Open the listening socket, on IPv4 if the host has it. Without a token, only loopback is allowed."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if policy.token is None and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(f"Other machines may reach {host}. Set OCRTRIAGE_TOKEN, or give --token-file.")
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise OcrtriageError(f"Port {port} of {host} cannot be used: {cause_of(error)}.") from None


def _channel_for(policy: Policy) -> type[HTTPChannel]:
    """Make a connection class that skips a large body if `policy` refuses the request's headers.

    Waitress would take in the whole body before the application sees the request.
    """

    class Parser(HTTPRequestParser):
        headers: dict[str, str]

        def parse_header(self, header_plus: bytes) -> None:
            # Waitress drops headers with underscores, and Tika has one.
            super().parse_header(re.sub(rb"(?i)\nPassword_Base64_", b"\nPassword-Base64-", header_plus))
            self.expect_continue &= self.body_rcv is not None  # or waitress waits for an empty body for good
            # Closing on unread data can cost the client the reply, so a small body is taken.
            if self.chunked or self.content_length > MEGABYTE:
                try:
                    policy.check_headers("", self.headers)
                except RequestError:
                    self._drop_body()

        def received(self, data: bytes) -> int:
            consumed = super().received(data)
            if self.body_rcv is not None and len(self.body_rcv) > policy.max_mb * MEGABYTE:
                self.headers["CONTENT_LENGTH"] = str(len(self.body_rcv))  # chunks state none
                self._drop_body()
            return consumed

        def _drop_body(self) -> None:
            self.close()
            self.body_rcv, self.content_length, self.expect_continue, self.completed = None, 0, False, True
            self.headers["CONNECTION"] = "close"

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
