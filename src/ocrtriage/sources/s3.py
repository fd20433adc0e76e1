"""Listing and reading S3, with boto3's usual credentials and endpoint."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from http import HTTPStatus
from typing import Any

from ocrtriage.errors import MissingExtraError, UsageError
from ocrtriage.formats.content import READ_ATTEMPTS, Content, Readable, ReadError
from ocrtriage.model.locations import (
    ARCHIVED,
    S3_SCHEME,
    Entry,
    Listed,
    Notice,
    NoticeKind,
    S3Access,
    without_credentials,
)

try:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
except ImportError:
    raise MissingExtraError("Reading s3://", "s3") from None

CONNECTIONS = 16
_creating = threading.Lock()


def _client(access: S3Access) -> Any:
    with _creating:
        return _cached_client(access.anonymous)


@cache
def _cached_client(anonymous: bool) -> Any:
    """Create the S3 client, with retries and timeouts. An `anonymous` one does not sign its requests."""
    session = boto3.Session()
    # Five tries with back-off, unless AWS_MAX_ATTEMPTS or the AWS config file says otherwise.
    attempts = session._session.get_config_variable("max_attempts") or 5
    retries = {"mode": "standard", "total_max_attempts": attempts}
    config = Config(retries=retries, connect_timeout=10, read_timeout=20, max_pool_connections=CONNECTIONS)
    if anonymous:
        config = config.merge(Config(signature_version=UNSIGNED))
    try:
        return session.client("s3", config=config)
    except ValueError as error:
        raise UsageError(f"The AWS settings are not valid: {error}") from None


def _payer(access: S3Access) -> dict[str, str]:
    return {"RequestPayer": "requester"} if access.requester_pays else {}


def split(uri: bytes) -> tuple[str, str]:
    """Split an s3:// address into bucket and key. Nothing is unescaped: `%`, `?` and `#` are themselves."""
    bucket, _, key = uri.removeprefix(S3_SCHEME).decode(errors="replace").partition("/")
    return bucket, key


def list_prefix(uri: bytes, access: S3Access) -> Iterator[Listed]:
    """List the object with this key, and all below it as a folder: `a/2024` does not take in `a/2024-old/`.

    A policy may allow only one of the two, so a refusal of the other need not be a fault.
    """
    bucket, key = split(uri)
    folder = key if key.endswith("/") or not key else key + "/"
    single, doubt = None, None
    try:
        if folder != key:
            try:
                single = _find_key(uri, access)
            except ClientError as error:
                if not _is_refusal(error):
                    raise
                doubt = Notice(uri, NoticeKind.UNLISTED, _cause(error), only_if_known=True)
        if single:
            yield single
        pages = _client(access).get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=bucket, Prefix=folder, **_payer(access)):
            yield from (_listed(bucket, item) for item in page.get("Contents", ()))
    except (BotoCoreError, ClientError) as error:
        # An empty object may be a tool's marker for the folder.
        is_file = bool(single and single.size and _is_refusal(error))
        doubt = Notice(uri + b"/" * is_file, NoticeKind.UNLISTED, _cause(error), only_if_known=is_file)
    if doubt:
        yield doubt


def _find_key(uri: bytes, access: S3Access) -> Entry | None:
    """Look up one object. S3 may refuse a HEAD only because the key does not exist, so then it is listed."""
    bucket, key = split(uri)
    try:
        return _head(uri, access)
    except ClientError as error:
        if _status(error) == HTTPStatus.NOT_FOUND:
            return None
    page = _client(access).list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1, **_payer(access))
    found = (item for item in page.get("Contents", ()) if item["Key"] == key)
    return next((Entry(uri, _marker(item["ETag"], item["Size"]), item["Size"]) for item in found), None)


def _listed(bucket: str, item: dict[str, Any]) -> Listed:
    uri = S3_SCHEME + f"{bucket}/{item['Key']}".encode()
    if uri.endswith(b"/") and not item["Size"]:
        return Notice(uri, NoticeKind.FOLDER_MARKER)
    return Entry(uri, _marker(item["ETag"], item["Size"]), item["Size"])


def _marker(etag: str, size: int) -> str:
    return f"{size}:{etag.strip(chr(34))}"


def look_up(uri: bytes, access: S3Access) -> Entry:
    """An object's marker and size. If it cannot be seen, reading it will say why."""
    try:
        return _head(uri, access)
    except (BotoCoreError, ClientError):
        return Entry(uri, None)


def _head(uri: bytes, access: S3Access) -> Entry:
    bucket, key = split(uri)
    head = _client(access).head_object(Bucket=bucket, Key=key, **_payer(access))
    return Entry(uri, _marker(head["ETag"], head["ContentLength"]), head["ContentLength"])


def read_object(uri: bytes, access: S3Access, consume: Callable[[Readable], Content]) -> Content:
    """Download an object into `consume`, trying again if the body breaks off.

    One GET gives one version, so hash and marker agree even if the object changed after it was listed.
    """
    bucket, key = split(uri)
    for attempt in range(READ_ATTEMPTS):
        time.sleep(attempt / 2)
        try:
            response = _client(access).get_object(Bucket=bucket, Key=key, **_payer(access))
        except (BotoCoreError, ClientError) as error:
            raise _read_error(error) from None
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


def _read_error(error: Any) -> ReadError:
    """Convert one of boto3's errors to a ReadError with its code."""
    details = error.response.get("Error", {}) if isinstance(error, ClientError) else {}
    if details.get("Code") == "InvalidObjectState":  # a 403, though no right is lacking
        advice = "Restore it (aws s3api restore-object), and run this again once that is done"
        return ReadError(ARCHIVED, f"the object is in archive storage, such as Glacier. {advice}")
    code = {403: "permission", 404: "not_found"}.get(_status(error), "read_error")
    return ReadError(code, f"the object cannot be read: {_cause(error)}")


def _status(error: Any) -> int:
    return (
        error.response["ResponseMetadata"].get("HTTPStatusCode", 0) if isinstance(error, ClientError) else 0
    )


def _is_refusal(error: Any) -> bool:
    return _status(error) == HTTPStatus.FORBIDDEN


def _cause(error: Any) -> str:
    """Describe one of boto3's errors for the user, without credentials."""
    if isinstance(error, ClientError):
        details = error.response.get("Error", {})
        return f"{details.get('Message', '').rstrip('.')} ({details.get('Code')})"
    if isinstance(error, NoCredentialsError):
        return "no AWS credentials were found. For a public bucket, set OCRTRIAGE_S3_ANONYMOUS=true"
    return without_credentials(str(error))
