"""A container's parts, and the names that they go by."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, NamedTuple

from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.model.locations import MEMBER_SEPARATOR
from ocrtriage.model.results import Verdict

_SEPARATOR = MEMBER_SEPARATOR.decode()
_EXTENSION = re.compile(r"(\.[^./]{1,8})?\Z")
LOST = "lost-part"
NO_PASSWORD = (Verdict.ENCRYPTED, "password_needed", "it needs a password that was not given")


class Part(NamedTuple):
    """One file inside a container, not yet unpacked."""

    name: str
    open: Callable[[], IO[bytes]]
    """Raises RefusalError if the part cannot be had."""
    size: int = 0
    """What the container claims, if it does."""
    locked: bool = False

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    @classmethod
    def of(cls, name: str, data: bytes) -> "Part":
        return cls(name, lambda: BytesIO(data), len(data))

    @classmethod
    def refused(cls, name: str, verdict: Verdict, code: str, message: str) -> "Part":
        """Make a part that cannot be opened, and gets this verdict instead."""

        def refuse() -> IO[bytes]:
            raise RefusalError(verdict, code, message)

        return cls(name, refuse)

    @classmethod
    def damaged(cls, name: str, message: str) -> "Part":
        return cls.refused(name, Verdict.CORRUPT, "damaged", message)

    @classmethod
    def lost(cls, message: str) -> "Part":
        """Make a part that stands for what a damaged container no longer shows, so the loss is named."""
        return cls.damaged(LOST, message)

    @classmethod
    def needs_password(cls, name: str) -> "Part":
        return cls.refused(name, *NO_PASSWORD)


def locked_document() -> RefusalError:
    message = "it is locked, and such documents are not opened"
    return RefusalError(Verdict.ENCRYPTED, "locked_document", message)


def by_name(parts: Iterable[Part]) -> dict[str, Part]:
    """Give each part a name of its own: a second `a.pdf` is `a (2).pdf`. A name is never used as a path."""
    listed = [(_plain(part.name), part) for part in parts]
    taken = {name for name, _ in listed}
    named: dict[str, Part] = {}
    repeats = Counter[str]()
    for given, part in listed:
        name = given
        while name in named or (name != given and name in taken):
            repeats[given] += 1
            name = _EXTENSION.sub(rf" ({repeats[given] + 1})\1", given, count=1)
        named[name] = part
    return named


def _plain(name: str) -> str:
    """Make a member's name safe to store: escape surrogates, NULs and the member separator."""
    text = name.encode("utf-8", "backslashreplace").decode()
    return text.replace("\0", "%00").replace(_SEPARATOR, "%21/") or "unnamed"


@contextmanager
def damage_refused(what: str) -> Iterator[None]:
    """Turn whatever a parser raises in the block into a CORRUPT verdict for `what`."""
    try:
        yield
    except (RefusalError, OcrtriageError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = (str(error) or type(error).__name__).encode("utf-8", "backslashreplace").decode()
        raise RefusalError(Verdict.CORRUPT, "damaged", f"{what} is damaged: {cause[:200]}") from None
