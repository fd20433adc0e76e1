"""What a user can name as a source."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ocrtriage.errors import UsageError
from ocrtriage.model.locations import S3_SCHEME, Listed, S3Access, without_credentials
from ocrtriage.sources.folders import OwnFiles, PathTest, absolute, as_prefix, list_path
from ocrtriage.sources.manifests import list_manifest

MANIFEST_ENDINGS = (b".jsonl", b".ndjson")


def uri_of(name: str | os.PathLike[str]) -> bytes:
    """The form in which the catalog knows a path or an s3:// address."""
    text = os.fspath(name)
    if not text:
        raise UsageError("An empty name is not a path.")
    if re.match(r"s3://[\w.-]+(/|$)", text, re.IGNORECASE):
        return S3_SCHEME + os.fsencode(text[len(S3_SCHEME) :])
    if re.match(r"\w\w+://", text):
        raise UsageError(f"{without_credentials(text)} is neither a path nor s3://bucket/prefix.")
    return absolute(os.fsencode(text))


@dataclass(frozen=True)
class Source:
    uri: bytes

    @property
    def is_s3(self) -> bool:
        return self.uri.startswith(S3_SCHEME)

    @property
    def is_manifest(self) -> bool:
        return not self.is_s3 and self.uri.lower().endswith(MANIFEST_ENDINGS) and not os.path.isdir(self.uri)

    @property
    def is_missing(self) -> bool:
        try:
            return not self.is_s3 and not os.stat(self.uri)
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    @property
    def is_gone(self) -> bool:
        """Whether it is missing or an empty folder, which is what an unmounted share leaves."""
        try:
            with os.scandir(self.uri) as entries:
                return next(entries, None) is None
        except OSError:
            return self.is_missing

    @property
    def prefix(self) -> bytes:
        """How the URI of everything below it starts."""
        return self.uri.removesuffix(b"/") + b"/" if self.is_s3 else as_prefix(self.uri)

    @property
    def bounds(self) -> tuple[bytes, bytes]:
        """Its URI and its prefix, by which the catalog finds what lies at or below it."""
        return self.uri, self.prefix

    def list(self, catalog: OwnFiles, s3: S3Access, is_left_out: PathTest) -> Iterator[Listed]:
        """Yield its files, and notices of what is ignored or cannot be listed."""
        if self.is_s3:
            from ocrtriage.sources.s3 import list_prefix

            return list_prefix(self.uri, s3)
        return list_manifest(self.uri, s3) if self.is_manifest else list_path(self.uri, catalog, is_left_out)
