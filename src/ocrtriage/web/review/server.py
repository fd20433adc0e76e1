"""The review page's server: it listens on loopback, and requires the token in its address."""

import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flask import Flask, Response, request
from werkzeug.serving import BaseWSGIServer, make_server

from ocrtriage.errors import OcrtriageError
from ocrtriage.web.review.rendering import PageRenderer
from ocrtriage.web.review.routes import routes, text_response
from ocrtriage.web.review.session import ReviewSession

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Listening(NamedTuple):
    server: BaseWSGIServer
    url: str


@contextmanager
def listening(session: ReviewSession, renderer: PageRenderer, port: int) -> Iterator[Listening]:
    """Bind the review server to loopback, and yield it, not yet serving, with its secret URL.

    Port 0 takes any that is free. Raises OcrtriageError if the port cannot be used.
    """
    token = secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # its lines would repeat the token
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise OcrtriageError(f"Port {port} cannot be used: {error.strerror}. Give another --port.") from None
    app = _app(session, renderer, token)
    with (
        listener,
        make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno()) as server,
    ):
        yield Listening(server, f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/")


def _app(session: ReviewSession, renderer: PageRenderer, token: str) -> Flask:
    """Build the Flask app, which refuses any request without a loopback host and `token` in its path."""
    # The token is in the path rather than in a cookie, which every other port of this host would be sent.
    root = f"/{token}"
    app = Flask(__name__, static_url_path=f"{root}/static")
    app.config.update(MAX_CONTENT_LENGTH=1024)

    @app.before_request
    def check_host_and_token() -> Response | None:
        # Any port will do, so that the page can be reached through a tunnel.
        if request.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            return text_response(f"This page is served to {LOOPBACK} and localhost only.", 403)
        if not secrets.compare_digest(request.path.split("/")[1].encode(errors="replace"), token.encode()):
            return text_response(
                "Open the whole address that `ocrtriage review` printed. Each run has its own.", 403
            )
        return None

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get(f"{root}/")
    def page() -> Response:
        return app.send_static_file("review.html")

    app.register_blueprint(routes(session, renderer), url_prefix=root)
    return app
