"""A signature or a time stamp that lies beside a file holds only for that file's very bytes."""

import os
from functools import lru_cache
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.model.locations import S3_SCHEME, Location, path_text

_HEAD_BYTES = 1 << 20
_ENDINGS = (
    *(b".p7s", b".p7m", b".p7b", b".pkcs7", b".cms", b".cades", b".csig", b".xades", b".xsig"),
    *(b".sig", b".sign", b".signature", b".sgn", b".asc", b".gpg", b".minisig"),
    *(b".tsr", b".tst", b".tsd", b".ots", b".ers"),
)


class SignatureFiles:
    """Finds detached signatures and time stamps. Each folder is listed once."""

    def __init__(self) -> None:
        self._in_folder = lru_cache(10_000)(_signature_files)

    def obstacle(self, file: Location, becomes: str | None = None) -> str | None:
        """Say why the file must stay as it is, if a signature lies beside it. Raises OSError.

        A signature of the content that the file `becomes`, a SHA-256, is no obstacle: the change mends it.
        """
        if file.members or file.uri.startswith(S3_SCHEME):
            return None
        folder, name = os.path.split(file.uri)
        by_stem, name = self._in_folder(folder), name.lower()
        for found in (*by_stem.get(name, ()), *by_stem.get(name.removesuffix(b".pdf"), ())):
            if not (becomes and _signs(as_path(folder) / os.fsdecode(found), becomes)):
                return f"it is signed by {path_text(found)}, beside it"
        return None


def _signs(signature: Path, sha256: str) -> bool:
    """Whether it holds this digest, as CMS and time stamps do. Other kinds do not show what they sign."""
    if not system.is_file(signature):
        return False
    with signature.open("rb") as file:
        return bytes.fromhex(sha256) in file.read(_HEAD_BYTES)


def _signature_files(folder: bytes) -> dict[bytes, list[bytes]]:
    """The names of a folder's signature files, by their stems in lower case."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return {}
    by_stem: dict[bytes, list[bytes]] = {}
    for name in sorted(name for name in names if name.lower().endswith(_ENDINGS)):
        by_stem.setdefault(name.lower().rpartition(b".")[0], []).append(name)
    return by_stem
