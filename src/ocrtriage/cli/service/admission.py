"""Which requests are served, and when."""

import re
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.datastructures import Authorization

from ocrtriage.model.unpack_limits import MEGABYTE
from ocrtriage.workers.local import CHECK_SECONDS, while_waiting

_LOOPBACK_HOST = re.compile(r"(localhost\.?|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class RequestError(Exception):
    """Why a request gets no result. `code` is for programs, and the message for people."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


@dataclass(frozen=True, kw_only=True)
class Policy:
    token: str | None = field(repr=False)
    jobs: int
    max_waiting: int
    max_mb: int
    timeout: float

    def check_size(self, size: int) -> None:
        if size > self.max_mb * MEGABYTE:
            raise RequestError(413, "too_large", f"the file is larger than {self.max_mb} MB (--max-mb)")

    def check_headers(self, path: str, headers: Mapping[str, str]) -> None:
        """Raise unless the request may be served. Headers have names such as `CONTENT_LENGTH`."""
        if "ORIGIN" in headers or headers.get("SEC_FETCH_SITE", "none") != "none":
            raise RequestError(403, "web_page", "web pages may not use this service")
        if self.token is None:
            # A web page can point a name of its own at this machine, but must then send that name.
            if not _LOOPBACK_HOST.fullmatch(headers.get("HOST", "localhost")):
                raise RequestError(403, "host", "with no token, the host must be localhost or 127.0.0.1")
        elif path != "/health" and not _has_token(headers.get("AUTHORIZATION"), self.token):
            raise RequestError(401, "token", "send the token, as in `Authorization: Bearer TOKEN`")
        self.check_size(int(headers.get("CONTENT_LENGTH", 0)))


def _has_token(header: str | None, token: str) -> bool:
    """Whether an Authorization header has the token, as a bearer token or as a Basic password.

    The password can stand in a URL, which needs no change to a client.
    """
    given = Authorization.from_header(header) if header and header.isascii() else None
    secret = (given.token or given.password or "") if given is not None else ""
    return secrets.compare_digest(secret.encode(), token.encode())


class RequestQueue:
    """Lets `policy.jobs` requests work at once, in the order in which they came."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._line: deque[threading.Event] = deque()
        self._lock = threading.Lock()
        self.working = 0
        self.stop_signals = 0
        """One turns away the requests that have not begun, and two end those that have."""

    @property
    def waiting(self) -> int:
        return len(self._line)

    def check_open(self, signals: int = 0) -> None:
        """Raise a 503 RequestError if more than `signals` stop signals have come."""
        if self.stop_signals > signals:
            raise RequestError(503, "stopping", "the service is stopping")

    @contextmanager
    def turn(self, seconds: float, client_left: Callable[[], bool]) -> Iterator[None]:
        """Wait for a free worker slot, and hold it during the block.

        Raises RequestError if the queue is full. The wait and the work also end with one after `seconds`,
        when the client leaves, or when the service stops.
        """
        deadline = time.monotonic() + seconds

        def check() -> None:
            self.check_open(signals=1)
            if client_left():
                raise RequestError(400, "client_left", "the client closed its connection")
            if time.monotonic() > deadline:
                raise RequestError(504, "timeout", f"it was not done within {seconds:g} seconds (--timeout)")

        self.check_open()
        mine, before = self._join(), while_waiting.set(check)
        try:
            while not mine.wait(CHECK_SECONDS):
                self.check_open()
                check()
            check()  # before a worker is borrowed, since giving up then ends the worker
            yield
        finally:
            while_waiting.reset(before)
            self._leave(mine)

    def _join(self) -> threading.Event:
        """Take a free slot or join the line. Returns an event that is set once the request has a slot."""
        mine, most = threading.Event(), self._policy.max_waiting
        with self._lock:
            if self.working < self._policy.jobs:
                self.working += 1
                mine.set()
            elif self.waiting < most:
                self._line.append(mine)
            else:
                raise RequestError(503, "busy", f"all workers are busy, and {most} wait (--max-waiting)")
        return mine

    def _leave(self, mine: threading.Event) -> None:
        """Leave the line, or give up the slot to the next request in it."""
        with self._lock:
            if not mine.is_set():
                self._line.remove(mine)
            elif self._line:
                self._line.popleft().set()
            else:
                self.working -= 1
