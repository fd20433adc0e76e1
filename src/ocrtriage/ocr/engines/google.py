"""Google Document AI. Each request carries a picture of one page, and nothing else of its file."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from ocrtriage.errors import MissingExtraError, UsageError
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.recognition.word_boxes import joined, scaled

if TYPE_CHECKING:
    from PIL.Image import Image

ENDPOINT_VARIABLE = "DOCUMENTAI_ENDPOINT"
# The service takes 40 MB and 40 megapixels. A grey PNG is at most a byte a pixel, and JSON adds a third.
_MAX_PIXELS = 29_000_000
# Quotas are counted by the minute. Together these stay below the time after which a worker counts as hung.
_RETRY_SECONDS = 75
_REQUEST_SECONDS = 40
_FAILURES_IN_A_ROW = 3
_MATRIX_TYPES = {5: "<f4", 6: "<f8"}  # OpenCV's numbers for them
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
        self._processor, self._unanswered = processor, 0
        # A stand-in on this machine is never shown the user's credentials.
        anonymous = AnonymousCredentials() if _is_loopback(endpoint) else None  # type: ignore[no-untyped-call]
        try:
            self._client = DocumentProcessorServiceClient(
                credentials=anonymous, transport="rest", client_options={"api_endpoint": endpoint}
            )
        except GoogleAuthError as error:
            raise EngineError(f"Document AI has no credentials: {error}") from None

    def read(self, image: "Image") -> Sequence[OcrLine]:
        shrink = math.ceil(math.sqrt(image.width * image.height / _MAX_PIXELS))
        small = image.reduce(shrink)
        picture = BytesIO()
        small.save(picture, "PNG")
        document = self._process(picture.getvalue())
        if document.error.code or not document.pages:
            raise PageError(f"Document AI returned no page: {document.error.message}")
        return scaled(list(_lines(document.text, document.pages[0], small.size)), shrink)

    def _process(self, png: bytes) -> Any:
        """Upload one page, retrying while the service is busy, and return the reply's document."""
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
            reply = self._client.process_document(request, retry=retry, timeout=_REQUEST_SECONDS)
        except (api.Unauthorized, api.Forbidden, api.NotFound, api.RetryError, GoogleAuthError) as error:
            raise EngineError(f"Document AI refuses the work: {error}") from None
        except api.GoogleAPIError as error:
            raise PageError(f"Document AI: {error}") from None
        except OSError as error:
            self._unanswered += 1
            if self._unanswered >= _FAILURES_IN_A_ROW:
                raise EngineError(f"Document AI cannot be reached: {error}") from None
            raise PageError(f"Document AI did not answer: {error}") from None
        self._unanswered = 0
        return reply.document


def _lines(text: str, page: Any, size: tuple[int, int]) -> Iterator[OcrLine]:
    """Group a reply's tokens into lines of words, in pixels of the uploaded image of this `size`."""
    line_ends = {s.end_index for line in page.lines for s in line.layout.text_anchor.text_segments}
    back = _back_to_the_upload(page, size)
    words: list[OcrWord] = []
    angles: list[float] = []
    is_open = False  # no space came after the last token
    for index, token in enumerate(page.tokens, 1):
        segments = token.layout.text_anchor.text_segments
        spelling = "".join(text[segment.start_index : segment.end_index] for segment in segments)
        corners = [(back @ (v.x, v.y, 1)).tolist() for v in token.layout.bounding_poly.normalized_vertices]
        if spelling.strip() and len(corners) == 4:
            # Corners run clockwise from the word's own top left, whichever way up it lies.
            start, end, opposite, _ = corners
            x, y = (start[0] + opposite[0]) / 2, (start[1] + opposite[1]) / 2
            width, height = math.dist(start, end), math.dist(end, opposite)
            word = OcrWord(spelling.strip(), token.layout.confidence, x, y, width, height)
            angle = math.degrees(math.atan2(start[1] - end[1], end[0] - start[0])) % 360
            if words and is_open:
                words[-1] = joined(words[-1], word, angles[-1])
            else:
                words.append(word)
                angles.append(angle)
        following = text[segments[-1].end_index :][:1] if segments else " "
        is_open = not (spelling[-1:].isspace() or following.isspace())
        ends_line = "\n" in spelling or any(segment.end_index in line_ends for segment in segments)
        if words and (ends_line or index == len(page.tokens)):
            widest = max(range(len(words)), key=lambda i: words[i].width)
            yield OcrLine(tuple(words), angles[widest])
            words, angles = [], []


def _back_to_the_upload(page: Any, size: tuple[int, int]) -> NDArray[Any]:
    """The matrix from the service's coordinates, shares of the straightened page, to the upload's pixels."""
    forth = np.eye(3)
    try:
        for step in page.transforms:
            matrix = np.frombuffer(step.data, _MATRIX_TYPES[step.type_]).reshape(step.rows, step.cols)
            forth = np.vstack([matrix, (0, 0, 1)])[:3] @ forth
        straight = (page.dimension.width or size[0], page.dimension.height or size[1])
        back: NDArray[Any] = np.linalg.inv(forth) @ np.diag([*(straight if page.transforms else size), 1])
    except (KeyError, ValueError):
        raise PageError("Document AI straightened the page in a way that cannot be undone") from None
    return back[:2]
