"""The part of Apache Tika 3's protocol that its clients use."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from html import escape
from io import StringIO
from typing import NamedTuple

from flask import Blueprint, Response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_options_header

from ocrtriage.api.documents import Document
from ocrtriage.archive.exports.formats.csv import cell
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.cli.service.admission import RequestError
from ocrtriage.cli.service.reading import (
    FORM,
    LOCATION,
    Service,
    UploadedFile,
    check_read,
    choice,
    reply,
    unread,
)
from ocrtriage.jobs import metadata
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.metadata import Metadata
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Verdict
from ocrtriage.model.thresholds import AREA_STAGE
from ocrtriage.version import __version__

JSON, TEXT, CSV, HTML, XML = "application/json", "text/plain", "text/csv", "text/html", "text/xml"
VERSION = f"Apache Tika 3.0.0 protocol, by ocrtriage {__version__}"
_WARNINGS = "X-TIKA:EXCEPTION:warn"
_HANDLER = "<any(text, txt, body, html, xml, ignore):handler>"
_FORMS = {None: (XML, HTML, JSON, TEXT), "text": (JSON, TEXT), "html": (JSON, HTML), "xml": (JSON, XML)}
_STRATEGIES = ("auto", "no_ocr", "ocr_only", "ocr_and_text", "ocr_and_text_extraction")
_UNKNOWN_TYPE = "application/octet-stream"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Part(NamedTuple):
    document: Document
    metadata: Metadata


def routes(service: Service) -> Blueprint:
    tika = Blueprint("tika", __name__)

    @tika.get("/version")
    def version() -> Response:
        return Response(VERSION, mimetype=TEXT)

    @tika.get("/tika")
    def greeting() -> Response:
        return Response(f"This is Tika Server ({VERSION}). Please PUT\n", mimetype=TEXT)

    @tika.put("/tika")
    @tika.put(f"/tika/{_HANDLER}")
    @tika.post("/tika/form")
    @tika.post(f"/tika/form/{_HANDLER}")
    def content(handler: str | None = None) -> Response:
        """Reply with one text for the file and its members, as XHTML, JSON or plain text."""
        form, with_text = _accepted(*_FORMS.get(handler, (JSON,))), handler != "ignore"
        with _upload(service, with_text) as upload:
            document = _read(upload, with_text)
            warnings = _warnings(document, with_text)
            if form == TEXT:
                response = reply(_text(document), TEXT, warnings)
                response.status_code = 200 if response.content_length else 204
                return response
            [whole] = _described(upload, [(LOCATION, document)], with_text)
        if form == JSON:
            return reply(json_line(_with_content(whole, handler)), JSON, warnings)
        declaration = '<?xml version="1.0" encoding="UTF-8"?>' * (form == XML)
        return reply(declaration + _xhtml(whole), form, warnings)

    @tika.put("/rmeta")
    @tika.put(f"/rmeta/{_HANDLER}")
    @tika.post("/rmeta/form")
    @tika.post(f"/rmeta/form/{_HANDLER}")
    def recursive(handler: str | None = None) -> Response:
        """Reply with a JSON object for the file, and one for each member at any depth."""
        form, with_text = _accepted(JSON), handler != "ignore"
        with _upload(service, with_text) as upload:
            document = _read(upload, with_text)
            parts = _described(upload, list(_flattened(LOCATION, document)), with_text)
        body = json_line([_with_content(part, handler) for part in parts])
        return reply(body, form, _warnings(document, with_text))

    @tika.put("/meta")
    @tika.put("/meta/<field>")
    @tika.post("/meta/form")
    def meta(field: str | None = None) -> Response:
        form = _accepted(CSV, JSON, *[TEXT] * bool(field))
        with _upload(service, with_text=False) as upload:
            document = replace(_read(upload, with_text=False), members=())
            fields = _described(upload, [(LOCATION, document)], with_text=False)[0].metadata
        if field:
            if field not in fields:
                raise RequestError(404, "no_field", "the file has no such metadata field")
            fields = {field: fields[field]}
        if form == JSON:
            return reply(json_line(fields), JSON, _warnings(document, with_text=False))
        rows, table = [[name, *_values(value)] for name, value in fields.items()], StringIO()
        csv.writer(table, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
        return reply(table.getvalue() if form == CSV else rows[0][1], form, _warnings(document, False))

    @tika.put("/detect/stream")
    def detect() -> Response:
        with _upload(service, with_text=False) as upload, upload.session() as session:
            result = session.classify_held(LOCATION, sample=1)
        if result.verdict is Verdict.FAILED and result.error:
            raise unread(result.verdict, result.error)
        return reply(result.media_type or _UNKNOWN_TYPE, TEXT)

    return tika


def error_body(message: str) -> tuple[str | bytes, str] | None:
    """A refusal's body and its type, in the shape that a Tika client parses. None on another route.

    A client that asks for text may take any body for the file's text, so it gets none.
    """
    route = request.path.split("/")[1]
    if route not in ("tika", "rmeta", "meta", "detect"):
        return None
    fields = {"X-TIKA:EXCEPTION:container_exception": message}
    asked = {parse_options_header(value)[0] for value in request.accept_mimetypes.values()}
    if route == "rmeta" or JSON in asked:
        return json_line([fields] if route == "rmeta" else fields), JSON
    return (message + "\n") * (asked <= {"*/*"}), TEXT


def _accepted(*offered: str) -> str:
    """The offered media type that Accept prefers, whatever its charset, or else a 406 RequestError.

    With no Accept header it is the first.
    """
    asked = MIMEAccept((parse_options_header(value)[0], weight) for value, weight in request.accept_mimetypes)
    names = {"application/xml": XML, "application/xhtml+xml": XML} if XML in offered else {}
    if best := asked.best_match([*offered, *names]) if asked else offered[0]:
        return names.get(best, best)
    raise RequestError(406, "not_acceptable", f"this route gives {', '.join(offered)}")


def _is_set(header: str) -> bool:
    return choice(request.headers.get(header, "false"), header, ("true", "false")) == "true"


def _upload(service: Service, with_text: bool) -> AbstractContextManager[UploadedFile]:
    return service.upload(request.headers.get("X-Tika-OCRLanguage"), None if with_text else AREA_STAGE)


def _read(upload: UploadedFile, with_text: bool) -> Document:
    """Extract the upload as Tika's headers ask, with no pages unless `with_text`. Raises RequestError."""
    strategy = choice(request.headers.get("X-Tika-PDFOcrStrategy", "auto"), "the OCR strategy", _STRATEGIES)
    ocr, alone = strategy != "no_ocr" and not _is_set("X-Tika-OCRskipOcr"), _is_set("X-Tika-Skip-Embedded")
    document = upload.extract(None if with_text else (), ocr=ocr)
    if alone:
        document = replace(document, members=())
    if with_text:
        check_read(document, ocr=ocr)
    elif document.error:
        raise unread(document.verdict, document.error)
    return document


def _warnings(document: Document, with_text: bool) -> list[str]:
    """The document's warnings. Unless `with_text`, those about missing pages and members are left out."""
    return (document if with_text else replace(document, page_count=0, members=())).warnings


def _flattened(location: Location, document: Document) -> Iterator[tuple[Location, Document]]:
    yield location, replace(document, members=())
    for member in document.members:
        yield from _flattened(location.inner(member.name or ""), member)


def _described(
    upload: UploadedFile, files: Sequence[tuple[Location, Document]], with_text: bool
) -> list[_Part]:
    """Read each file's metadata, and pair them. As in Tika, every value is a string or a list of strings."""
    jobs = (PageBatch(str(file.sha256), (at,), ()) for at, file in files if file.page_count)
    with upload.session() as session:
        outcomes = {outcome.job.locations[0]: outcome for outcome in session.run(metadata.KIND, jobs)}
    parts = []
    for location, file in files:
        outcome, warnings = outcomes.get(location), _warnings(file, with_text)
        if outcome and outcome.problem:
            warnings.append(f"Its metadata cannot be read: {outcome.problem.message}")
        fields = {
            "Content-Type": file.media_type or _UNKNOWN_TYPE,
            "Content-Length": file.size is not None and str(file.size),
            "X-TIKA:Parsed-By": ["ocrtriage"],
            "X-TIKA:digest:SHA256": file.sha256,
            "X-TIKA:embedded_depth": str(len(location.members)),
            "X-TIKA:embedded_resource_path": "".join(f"/{name.decode()}" for name in location.members),
            "X-TIKA:EXCEPTION:embedded_exception": location.members and file.error and file.error.message,
            "resourceName": file.name.rpartition("/")[2] if file.name else _given_name(),
            "xmpTPg:NPages": file.page_count and str(file.page_count),
            "ocrtriage:verdict": with_text and file.verdict.value,
            "ocrtriage:ocr_pages": [str(page.number) for page in file.pages if page.outcome],
            _WARNINGS: warnings,
        }
        own = {name: value for name, value in fields.items() if value and isinstance(value, str | list)}
        parts.append(_Part(file, own | ((outcome and outcome.result) or {})))
    return parts


def _given_name() -> str | None:
    """The file name that the client sent, which is only echoed. The `tika` package sends it as b'NAME'."""
    header = request.headers.get("Content-Disposition", "")
    if as_bytes := re.search("filename=b'(.*)'$", header):
        return as_bytes[1]
    in_form = request.mimetype == FORM and next(iter(request.files.values())).filename
    return parse_options_header(header)[1].get("filename") or in_form or None


def _with_content(part: _Part, handler: str | None) -> Metadata:
    """The metadata plus `X-TIKA:content`, as text or XHTML according to `handler`, or none for `ignore`."""
    if handler == "ignore":
        return part.metadata
    content = _text(part.document) if handler in ("text", "txt", "body") else _xhtml(part)
    return part.metadata | {"X-TIKA:content": content} if content else part.metadata


def _text(document: Document) -> str:
    return (text := document.text) and text + "\n"


def _values(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _xhtml(part: _Part) -> str:
    head = "".join(
        f'<meta name="{name}" content="{escape(one)}" />\n'
        for name, value in part.metadata.items()
        for one in _values(value)
    )
    title = escape(str(part.metadata.get("dc:title", "")))
    body = "".join(_divisions(part.document))
    page = f"<head>\n{head}<title>{title}</title>\n</head>\n<body>{body}</body>"
    return _NOT_XML.sub("\ufffd", f'<html xmlns="http://www.w3.org/1999/xhtml">\n{page}</html>')


def _divisions(document: Document) -> Iterator[str]:
    """Yield a `<div>` for each page and member. Clients count pages by these, so a blank page has one too."""
    for page in document.pages:
        yield f'<div class="page"><p>{escape(page.text, quote=False)}</p>\n</div>\n'
    for member in document.members:
        yield f'<div class="package-entry"><h1>{escape(member.name or "")}</h1>\n'
        yield from _divisions(member)
        yield "</div>\n"
