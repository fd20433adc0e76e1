"""Where a file is, and what a listing can find."""

import hashlib
import re
from enum import StrEnum

from msgspec import Struct

S3_SCHEME = b"s3://"
MEMBER_SEPARATOR = b"!/"
ARCHIVED = "archived"
"""The error code of an S3 object that cannot be read until it is restored."""


class S3Access(Struct, frozen=True):
    anonymous: bool = False
    requester_pays: bool = False


USUAL_ACCESS = S3Access()


class Location(Struct, frozen=True):
    """Where a file is: a path or an S3 address, and for a member the names that lead to it."""

    uri: bytes
    """An absolute path, or s3://bucket/key. Bytes, because a file's name need not be text."""
    members: tuple[bytes, ...] = ()
    """For a file inside other files, the names that lead to it."""

    @classmethod
    def stored(cls, uri: bytes, chain: bytes) -> "Location":
        """Build a location from the catalog's columns `uri` and `member`."""
        return cls(uri, tuple(chain.split(b"\0")) if chain else ())

    @property
    def chain(self) -> bytes:
        """The members' names as the catalog keeps them. No name holds a NUL."""
        return b"\0".join(self.members)

    @property
    def id(self) -> str:
        """The id of its exported record. It stays the same in a new catalog, and does not show the path."""
        return hashlib.sha256(b"\0".join((self.uri, *self.members))).hexdigest()[:32]

    @property
    def container(self) -> "Location | None":
        return Location(self.uri, self.members[:-1]) if self.members else None

    def inner(self, name: str) -> "Location":
        """The location of a member of this file."""
        return Location(self.uri, (*self.members, name.encode()))

    def __bytes__(self) -> bytes:
        return MEMBER_SEPARATOR.join((self.uri, *self.members))

    def __str__(self) -> str:
        return path_text(bytes(self))


def path_text(uri: bytes) -> str:
    r"""A path as text. A byte that is not UTF-8 shows as `\xe9`."""
    return uri.decode("utf-8", "backslashreplace")


def without_credentials(text: str) -> str:
    """The text, with the user and password taken out of any URL in it."""
    return re.sub(r"(?<=://)\S*@", "", text)


class Remark(Struct, frozen=True):
    """Something to tell the user about a file."""

    location: Location
    message: str
    pages: tuple[int, ...] = ()


class Entry(Struct, frozen=True, gc=False):
    """A file that a source lists."""

    uri: bytes
    marker: str | None
    """Differs whenever the content may differ. None when that is not known."""
    size: int | None = None
    stated_sha256: str | None = None
    """The hash that a manifest gives for it."""
    stated_size: int | None = None


class NoticeKind(StrEnum):
    CATALOG = "catalog"
    MAC_METADATA = "mac_metadata"
    SPECIAL_FILE = "special_file"
    BROKEN_LINK = "broken_link"
    FOLDER_LINK = "folder_link"
    FOLDER_MARKER = "folder_marker"
    VANISHED = "vanished"
    REPEATED = "repeated"
    EXCLUDED = "excluded"
    UNLISTED = "unlisted"
    BAD_ROW = "bad_row"
    GONE = "gone"

    @property
    def is_fault(self) -> bool:
        """Whether files may have been missed because of it."""
        return self in (NoticeKind.UNLISTED, NoticeKind.BAD_ROW, NoticeKind.GONE)


class Notice(Struct, frozen=True):
    """Something that a source holds and that is not a file to classify, or a part that it could not list."""

    uri: bytes
    kind: NoticeKind
    message: str = ""
    only_if_known: bool = False
    """Nothing suggests that there are files here, so it counts only if the catalog has some."""


class MountPoint(Struct, frozen=True):
    """A folder where another file system begins."""

    uri: bytes


Listed = Entry | Notice | MountPoint
