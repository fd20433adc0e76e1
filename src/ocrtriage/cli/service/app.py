"""The service's own routes, and what all routes share."""

import traceback
from importlib.resources import files

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from ocrtriage.api.documents import Document
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import SCHEMA_VERSION, Row
from ocrtriage.cli.extract_formats import FORMATS
from ocrtriage.cli.service import reading, tika
from ocrtriage.cli.service.admission import RequestError
from ocrtriage.cli.service.reading import Service, bad_request, choice, number, reply
from ocrtriage.cli.service.tika import JSON, TEXT, XML
from ocrtriage.cli.terminal import say
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.page_ranges import PageRanges
from ocrtriage.model.results import Result
from ocrtriage.version import __version__

_MEDIA_TYPES = {"json": JSON, "text": TEXT, "markdown": "text/markdown", "hocr": "text/html", "alto": XML}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'",
    "X-Content-Type-Options": "nosniff",
}


def make_app(service: Service) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.url_map.strict_slashes = False
    app.register_blueprint(tika.routes(service))
    app.register_error_handler(Exception, _refusal)

    @app.before_request
    def admit() -> None:
        names = (name for name in request.environ if name.startswith(("HTTP_", "CONTENT_")))
        headers = {name.removeprefix("HTTP_"): request.environ[name] for name in names}
        service.policy.check_headers(request.path, headers)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.extend(_HEADERS)
        return response

    @app.get("/health")
    def health() -> Response:
        service.queue.check_open()
        load = {"working": service.queue.working, "waiting": service.queue.waiting}
        return Response(json_line({"status": "ok", "version": __version__, **load}), mimetype=JSON)

    @app.get("/openapi.json")
    def description() -> Response:
        return Response(files(__package__).joinpath("openapi.json").read_bytes(), mimetype=JSON)

    @app.route("/extract", methods=["POST", "PUT"])
    def extract() -> Response:
        given = _parameters("format", "pages", "ocr", "language")
        name = choice(given.get("format", "json"), "format", _MEDIA_TYPES)
        ocr = choice(given.get("ocr", "true"), "ocr", ("true", "false")) == "true"
        try:
            pages = PageRanges(given["pages"], "pages") if "pages" in given else None
        except ValueError as error:
            raise bad_request(str(error)) from None
        with service.upload(given.get("language")) as upload:
            document = upload.extract(pages, ocr=ocr)
            reading.check_read(document, ocr=ocr)
            if FORMATS[name].is_xml and not _has_positions(document):
                raise RequestError(422, "no_positions", "only PDFs and images have pages with positions")
            return reply(FORMATS[name].render(document), _MEDIA_TYPES[name], document.warnings)

    @app.route("/inspect", methods=["POST", "PUT"])
    def inspect() -> Response:
        given = _parameters("depth", "sample", "language")
        depth = int(choice(given["depth"], "depth", ("2", "3"))) if "depth" in given else None
        sample = number(given.get("sample"), "sample")
        with service.upload(given.get("language"), depth) as upload, upload.session() as session:
            result = session.classify_held(reading.LOCATION, sample)
        if result.error and not result.verdict.judged:
            raise reading.unread(result.verdict, result.error)
        return Response(json_line({"schema_version": SCHEMA_VERSION, **_row(None, result)}), mimetype=JSON)

    return app


def _parameters(*known: str) -> dict[str, str]:
    """The request's query parameters. Raises a 400 RequestError if one is not among `known`."""
    if request.args.keys() - known:
        raise bad_request(f"the file is the body, and the only parameters are {', '.join(known)}")
    if repeated := [name for name, values in request.args.lists() if len(values) > 1]:
        raise bad_request(f"{repeated[0]} may be given only once")
    # A query's + stands for a space, but nobody means that in eng+deu.
    return {name: value.replace(" ", "+") for name, value in request.args.items()}


def _has_positions(document: Document) -> bool:
    return any(page.width for page in document.pages) or any(map(_has_positions, document.members))


def _row(name: str | None, result: Result) -> Row:
    fields = ("verdict", "sha256", "size", "media_type", "damaged", "error", "page_count")
    of_page = ("needs_ocr", "reason", "confidence")
    return {
        "name": name,
        **{field: getattr(result, field) for field in (*fields, "pages_needing_ocr")},
        "pages": [
            {"page": p.number, **{field: getattr(p, field) for field in of_page}} for p in result.pages
        ],
        "members": [_row(member.name, member.result) for member in result.members if member.result],
    }


def _refusal(error: Exception) -> Response:
    """Turn any exception into an error response, in Tika's shape on its routes and as our JSON elsewhere."""
    refusal = _as_refusal(error)
    message = str(refusal)
    ours = json_line({"error": {"code": refusal.code, "message": message}}), JSON
    body, media_type = tika.error_body(message) or ours
    headers = {"X-Ocrtriage-Error": reading.header_text(f"{refusal.code}: {message}")}
    headers |= {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(refusal.status, {})
    if allowed := getattr(error, "valid_methods", None):
        headers["Allow"] = ", ".join(allowed)
    return Response(body, refusal.status, headers, mimetype=media_type)


def _as_refusal(error: Exception) -> RequestError:
    """Turn any exception into a RequestError. An unexpected one is a 500, and its traceback is printed."""
    if isinstance(error, RequestError):
        return error
    if isinstance(error, HTTPException):
        return RequestError(error.code or 400, "bad_request", f"{error.name}. /openapi.json lists the routes")
    # An exception's message may quote a file, so only the client is told it.
    say(f"A request failed with {type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}")
    known = isinstance(error, OcrtriageError)
    return RequestError(500, "error", str(error) if known else f"{type(error).__name__}: {error}")
