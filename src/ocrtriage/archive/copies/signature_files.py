"""A signature or a time stamp that lies beside a file holds only for that file's very bytes."""

import os
from functools import lru_cache

from ocrtriage.model.locations import S3_SCHEME, Location, path_text

_ENDINGS = (
    *(b".p7s", b".p7m", b".p7b", b".pkcs7", b".cms", b".cades", b".csig", b".xades", b".xsig"),
    *(b".sig", b".sign", b".signature", b".sgn", b".asc", b".gpg", b".minisig"),
    *(b".tsr", b".tst", b".tsd", b".ots", b".ers"),
)


class SignatureFiles:
    """Finds detached signatures and time stamps. Each folder is listed once."""

    def __init__(self) -> None:
        self._in_folder = lru_cache(10_000)(_signature_files)

    def obstacle(self, file: Location) -> str | None:
        """Say why the file must stay as it is, if a signature lies beside it. Raises OSError."""
        if file.members or file.uri.startswith(S3_SCHEME):
            return None
        folder, name = os.path.split(file.uri)
        by_stem, name = self._in_folder(folder), name.lower()
        found = by_stem.get(name) or by_stem.get(name.removesuffix(b".pdf"))
        return f"it is signed by {path_text(found)}, beside it" if found else None


def _signature_files(folder: bytes) -> dict[bytes, bytes]:
    """Map the lower-case stem of each signature file in a folder to its name."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return {}
    return {name.lower().rpartition(b".")[0]: name for name in names if name.lower().endswith(_ENDINGS)}
