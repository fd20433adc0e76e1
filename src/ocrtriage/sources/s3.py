"""Listing and reading S3, with boto3's usual credentials and endpoint."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ocrtriage.errors import MissingExtraError, UsageError
from ocrtriage.locations import S3_SCHEME, Entry, Listed, Notice, NoticeKind, without_credentials
from ocrtriage.sources.content import READ_ATTEMPTS, Content, Readable, ReadError

try:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
except ImportError:
    raise MissingExtraError("Reading s3://", "s3") from None

CONNECTIONS = 16
_creating = threading.Lock()


def _client() -> Any:
    with _creating:
        return _cached_client()


@cache
def _cached_client() -> Any:
    session = boto3.Session()
    # Five tries with back-off, unless AWS_MAX_ATTEMPTS or the AWS config file says otherwise.
    attempts = session._session.get_config_variable("max_attempts") or 5
    retries = {"mode": "standard", "total_max_attempts": attempts}
    config = Config(retries=retries, connect_timeout=10, read_timeout=20, max_pool_connections=CONNECTIONS)
    try:
        return session.client("s3", config=config)
    except ValueError as error:
        raise UsageError(f"The AWS settings are not valid: {error}") from None


def split(uri: bytes) -> tuple[str, str]:
    """Bucket and key. Nothing in the key is unescaped: `%`, `?` and `#` are themselves."""
    bucket, _, key = uri.removeprefix(S3_SCHEME).decode(errors="replace").partition("/")
    return bucket, key


def list_prefix(uri: bytes) -> Iterator[Listed]:
    """The object with this key, and all below it as a folder: `a/2024` does not take in `a/2024-old/`."""
    bucket, key = split(uri)
    folder = key if key.endswith("/") or not key else key + "/"
    try:
        if folder != key:
            first = _client().list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1).get("Contents", ())
            yield from (_listed(bucket, item) for item in first if item["Key"] == key)
        for page in _client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=folder):
            yield from (_listed(bucket, item) for item in page.get("Contents", ()))
    except (BotoCoreError, ClientError) as error:
        yield Notice(uri, NoticeKind.UNLISTED, _cause(error))


def _listed(bucket: str, item: dict[str, Any]) -> Listed:
    uri = S3_SCHEME + f"{bucket}/{item['Key']}".encode()
    if uri.endswith(b"/") and not item["Size"]:
        return Notice(uri, NoticeKind.FOLDER_MARKER)
    return Entry(uri, _marker(item["ETag"], item["Size"]), item["Size"])


def _marker(etag: str, size: int) -> str:
    return f"{size}:{etag.strip(chr(34))}"


def look_up(uri: bytes) -> Entry:
    """An object's marker and size. If it cannot be seen, reading it will say why."""
    bucket, key = split(uri)
    try:
        head = _client().head_object(Bucket=bucket, Key=key)
    except (BotoCoreError, ClientError):
        return Entry(uri, None)
    return Entry(uri, _marker(head["ETag"], head["ContentLength"]), head["ContentLength"])


def read_object(uri: bytes, consume: Callable[[Readable], Content]) -> Content:
    """One GET gives one version, so hash and marker agree even if the object changed after it was listed."""
    bucket, key = split(uri)
    for attempt in range(READ_ATTEMPTS):
        time.sleep(attempt / 2)
        try:
            response = _client().get_object(Bucket=bucket, Key=key)
        except (BotoCoreError, ClientError) as error:
            raise ReadError(_code(error), f"the object cannot be read: {_cause(error)}") from None
        try:
            content = consume(response["Body"])
        except BotoCoreError as error:  # boto3 retries a request, but not a body that breaks off
            cause = _cause(error)
        else:
            content.size = response["ContentLength"]
            content.marker = _marker(response["ETag"], response["ContentLength"])
            return content
        finally:
            response["Body"].close()
    raise ReadError("read_error", f"the download kept breaking off: {cause}")


def _code(error: Any) -> str:
    status = error.response["ResponseMetadata"].get("HTTPStatusCode") if isinstance(error, ClientError) else 0
    return {403: "permission", 404: "not_found"}.get(status, "read_error")


def _cause(error: Any) -> str:
    if isinstance(error, ClientError):
        details = error.response.get("Error", {})
        return f"{details.get('Message', '').rstrip('.')} ({details.get('Code')})"
    return without_credentials(str(error))
