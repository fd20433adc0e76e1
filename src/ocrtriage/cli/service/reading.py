"""From a request to its file's result. Both protocols share this."""

import gzip
import sys
import zlib
from base64 import b64decode
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, BinaryIO, cast

from flask import Response, request

from ocrtriage.api.arguments import caller_location
from ocrtriage.api.documents import Document
from ocrtriage.api.extraction import extract
from ocrtriage.cli.service.admission import Policy, RequestError, RequestQueue
from ocrtriage.formats.content import BLOCK_BYTES, copy_blocks, spool
from ocrtriage.jobs.session import FileSession
from ocrtriage.language.names import AUTO
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.results import Problem, Verdict
from ocrtriage.model.unpack_limits import MEGABYTE
from ocrtriage.settings import Settings, load_passwords, overridden, with_passwords

LOCATION = caller_location(b"", expect_pdf=False)
"""The location of the request's file, which has no name and is known by its bytes alone."""
_FETCHING = {"fileurl", "fetchername", "fetcherid", "fetchkey"}
_STATUSES = {Verdict.UNSUPPORTED: 415, Verdict.FAILED: 500}
_HEADER_LENGTH = 2000
_REPLY_COPIES = 6  # of a text, on its way from the workers to the socket
FORM = "multipart/form-data"


@dataclass(frozen=True)
class UploadedFile:
    file: BinaryIO
    settings: Settings
    """With the request's language and password."""

    def extract(self, pages: Container[int] | None = None, *, ocr: bool = True) -> Document:
        """A small archive may hold much text, and a server that runs out of memory loses every request."""
        document = extract(self.file, pages=pages, ocr=ocr, settings=self.settings)
        if _REPLY_COPIES * _text_size(document) > (most := self.settings.memory_limit_mb) * MEGABYTE:
            raise RequestError(500, "memory", f"its text needs more than {most} MB (memory_limit_mb)")
        return document

    @contextmanager
    def session(self) -> Iterator[FileSession]:
        self.file.seek(0)
        content = spool(self.file)
        with content.file, FileSession(self.settings, load_passwords(self.settings), content) as session:
            yield session


@dataclass(frozen=True)
class Service:
    settings: Settings
    passwords: Sequence[str] = field(repr=False)
    policy: Policy
    queue: RequestQueue

    @contextmanager
    def upload(self, language: str | None, depth: int | None = None) -> Iterator[UploadedFile]:
        """Check the request, wait for its turn, and give its file."""
        if _FETCHING.intersection(map(str.lower, (*request.headers.keys(), *request.args))):
            raise RequestError(400, "bytes_only", "send the file's bytes: no path or URL is ever opened")
        if language and language != AUTO and not set(language.split("+")) <= set(installed_languages()):
            raise bad_request(f"the language must be {AUTO}, or among {'+'.join(installed_languages())}")
        settings = overridden(self.settings, language=language or None, depth=depth)
        settings = with_passwords(settings, [*_passwords(), *self.passwords])
        asked = number(request.headers.get("X-Tika-Timeout-Millis"), "X-Tika-Timeout-Millis")
        seconds = min(self.policy.timeout, asked / 1000) if asked else self.policy.timeout
        with self.queue.turn(seconds, request.environ["waitress.client_disconnected"]), self._body() as file:
            yield UploadedFile(file, settings)

    def _body(self) -> BinaryIO:
        """The uploaded file: the request's body, unzipped if need be, or a form's one file."""
        encoding, is_form = (request.content_encoding or "identity").lower(), request.mimetype == FORM
        if encoding == "gzip" and not is_form:
            return copy_blocks(b"", self._unzipped(request.input_stream))
        if encoding != "identity":
            raise RequestError(415, "encoding", "the Content-Encoding may only be gzip, and not on a form")
        if not is_form:
            return cast(BinaryIO, request.input_stream)
        files = [file for _, file in request.files.items(multi=True)]
        if len(files) != 1:
            raise bad_request(f"the form must have one part with a file name, and has {len(files)}")
        return cast(BinaryIO, files[0].stream)

    def _unzipped(self, stream: IO[bytes]) -> Iterator[bytes]:
        try:
            with gzip.GzipFile(fileobj=stream, mode="rb") as unzipped:
                while block := unzipped.read(BLOCK_BYTES):
                    self.policy.check_size(unzipped.tell())
                    yield block
        except (OSError, EOFError, zlib.error):
            raise bad_request("the body is not whole gzip data") from None


def _text_size(document: Document) -> int:
    return sum(sys.getsizeof(page.text) for page in document.pages) + sum(map(_text_size, document.members))


def _passwords() -> list[str]:
    """The passwords in the request's headers. `Password` is read as both Latin-1 and UTF-8."""
    found = []
    if plain := request.headers.get("Password"):
        found.append(plain)
        with suppress(UnicodeError):
            found.append(plain.encode("latin-1").decode())
    try:
        found.append(b64decode(request.headers.get("Password-Base64-UTF-8", ""), validate=True).decode())
    except ValueError:
        raise bad_request("Password_Base64_UTF-8 is not the Base64 of UTF-8 text") from None
    return list(dict.fromkeys(filter(None, found)))


def bad_request(message: str) -> RequestError:
    return RequestError(400, "bad_request", message)


def number(text: str | None, name: str) -> int | None:
    """Parse an optional positive integer. Raises a 400 RequestError that names `name`."""
    if text is not None and not (text.isdecimal() and len(text) < 16 and int(text)):
        raise bad_request(f"{name} must be a whole number, from 1 up")
    return None if text is None else int(text)


def choice(text: str, name: str, allowed: Collection[str]) -> str:
    """Return `text` in lower case if that is `allowed`, or raise a 400 RequestError that names `name`."""
    if text.lower() not in allowed:
        raise bad_request(f"{name} must be one of {', '.join(allowed)}")
    return text.lower()


def unread(verdict: Verdict, problem: Problem) -> RequestError:
    """The HTTP error for a file that could not be read: 415 if unsupported, 500 if failed, else 422."""
    return RequestError(_STATUSES.get(verdict, 422), problem.code, problem.message)


def check_read(document: Document, *, ocr: bool) -> None:
    """Raise RequestError if a document has warnings and no text, unless it needs OCR and `ocr` is off."""
    if not document.warnings or document.text.strip():
        return
    if document.error:
        raise unread(document.verdict, document.error)
    if ocr or not _needs_ocr(document):
        raise RequestError(422, "no_text", f"no text could be read. {'; '.join(document.warnings)}")


def _needs_ocr(document: Document) -> bool:
    return any(page.needs_ocr for page in document.pages) or any(map(_needs_ocr, document.members))


def reply(body: str | bytes, media_type: str, warnings: Sequence[str] = ()) -> Response:
    """Build a response with the warnings in its headers, since plain text has no place for them."""
    response = Response(body, mimetype=media_type)
    response.headers["X-Ocrtriage-Warning-Count"] = str(len(warnings))
    if warnings:
        response.headers["X-Ocrtriage-Warnings"] = header_text("; ".join(warnings))
    return response


def header_text(text: str) -> str:
    """Escape text to printable ASCII for a header, and cut it short enough for a proxy."""
    escaped = text[:_HEADER_LENGTH].encode("unicode_escape").decode()
    return escaped[: _HEADER_LENGTH - 3] + "..." if len(escaped) >= _HEADER_LENGTH else escaped
