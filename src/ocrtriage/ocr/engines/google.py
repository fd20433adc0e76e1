"""Google Document AI. Each request carries a picture of one page, and nothing else of its file."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ocrtriage.errors import MissingExtraError, UsageError
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.ocr.scaling import scaled

if TYPE_CHECKING:
    from PIL.Image import Image

ENDPOINT_VARIABLE = "DOCUMENTAI_ENDPOINT"
# The service takes 40 MB and 40 megapixels. A grey PNG is at most a byte a pixel, and JSON adds a third.
_MAX_PIXELS = 29_000_000
# Quotas are counted by the minute. Together these stay below the time after which a worker counts as hung.
_RETRY_SECONDS = 75
_REQUEST_SECONDS = 40
_PROCESSOR = re.compile(
    r"projects/[\w.:-]+/locations/([a-z0-9-]+)/processors/\w+(/processorVersions/[\w.-]+)?"
)


def endpoint_of(processor: str | None) -> str:
    """The URL of the service that runs this processor."""
    named = _PROCESSOR.fullmatch(processor or "")
    if named is None:
        raise UsageError(
            "Document AI needs the setting google_processor, "
            "as projects/PROJECT/locations/LOCATION/processors/ID"
        )
    endpoint = os.environ.get(ENDPOINT_VARIABLE) or f"{named[1]}-documentai.googleapis.com"
    endpoint = endpoint if "://" in endpoint else f"https://{endpoint}"
    if not endpoint.startswith("https://") and not _is_loopback(endpoint):
        raise UsageError(f"{ENDPOINT_VARIABLE} must be an https URL, or pages would travel unencrypted")
    return endpoint.rstrip("/")


def _is_loopback(endpoint: str) -> bool:
    try:
        return ip_address(urlsplit(endpoint).hostname or "").is_loopback
    except ValueError:
        return False


class DocumentAI:
    name = "google"

    def __init__(self, processor: str | None) -> None:
        endpoint = endpoint_of(processor)
        try:
            from google.auth.credentials import AnonymousCredentials
            from google.auth.exceptions import GoogleAuthError
            from google.cloud.documentai import DocumentProcessorServiceClient
        except ImportError:
            raise MissingExtraError("Google Document AI", "google") from None
        self._processor = processor
        # A stand-in on this machine is never shown the user's credentials.
        anonymous = AnonymousCredentials() if _is_loopback(endpoint) else None  # type: ignore[no-untyped-call]
        try:
            self._client = DocumentProcessorServiceClient(
                credentials=anonymous, transport="rest", client_options={"api_endpoint": endpoint}
            )
        except GoogleAuthError as error:
            raise EngineError(f"Document AI has no credentials: {error}") from None

    def read(self, image: "Image") -> Sequence[Line]:
        shrink = math.ceil(math.sqrt(image.width * image.height / _MAX_PIXELS))
        small = image.reduce(shrink)
        picture = BytesIO()
        small.save(picture, "PNG")
        document = self._process(picture.getvalue())
        if document.error.code or not document.pages:
            raise PageError(f"Document AI returned no page: {document.error.message}")
        return scaled(list(_lines(document.text, document.pages[0], small.size)), shrink)

    def _process(self, png: bytes) -> Any:
        from google.api_core import exceptions as api
        from google.api_core.retry import Retry, if_exception_type
        from google.auth.exceptions import GoogleAuthError

        # The SDK's own policy gives up on a 429. Neither answer is billed, so asking again is free.
        busy = if_exception_type(api.TooManyRequests, api.ServiceUnavailable)
        request = {
            "name": self._processor,
            "raw_document": {"content": png, "mime_type": "image/png"},
            "imageless_mode": True,
        }
        try:
            retry = Retry(busy, initial=0.5, maximum=10, timeout=_RETRY_SECONDS)
            return self._client.process_document(request, retry=retry, timeout=_REQUEST_SECONDS).document
        except (api.Unauthorized, api.Forbidden, api.NotFound, api.RetryError, GoogleAuthError) as error:
            raise EngineError(f"Document AI refuses the work: {error}") from None
        except api.GoogleAPIError as error:
            raise PageError(f"Document AI: {error}") from None
        except OSError as error:
            raise EngineError(f"Document AI cannot be reached: {error}") from None


def _lines(text: str, page: Any, size: tuple[int, int]) -> Iterator[Line]:
    line_ends = {s.end_index for line in page.lines for s in line.layout.text_anchor.text_segments}
    words: list[Word] = []
    angles: list[float] = []
    for index, token in enumerate(page.tokens, 1):
        segments = token.layout.text_anchor.text_segments
        spelling = "".join(text[segment.start_index : segment.end_index] for segment in segments)
        corners = [(v.x * size[0], v.y * size[1]) for v in token.layout.bounding_poly.normalized_vertices]
        if spelling.strip() and len(corners) == 4:
            # Corners run clockwise from the word's own top left, whichever way up it lies.
            start, end, opposite, _ = corners
            x, y = (start[0] + opposite[0]) / 2, (start[1] + opposite[1]) / 2
            width, height = math.dist(start, end), math.dist(end, opposite)
            words.append(Word(spelling.strip(), token.layout.confidence, x, y, width, height))
            angles.append(math.degrees(math.atan2(start[1] - end[1], end[0] - start[0])) % 360)
        ends_line = "\n" in spelling or any(segment.end_index in line_ends for segment in segments)
        if words and (ends_line or index == len(page.tokens)):
            widest = max(range(len(words)), key=lambda i: words[i].width)
            yield Line(tuple(words), angles[widest])
            words, angles = [], []
