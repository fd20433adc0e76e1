"""The optional packages (pip extras) that some formats need."""

from enum import StrEnum
from importlib.util import find_spec

from ocrtriage.formats.file_types import RefusalError
from ocrtriage.model.results import Verdict

MISSING_EXTRA = "missing_extra"


class Extra(StrEnum):
    TIKA = "tika"
    PST = "pst"
    SEVEN_ZIP = "7z"
    RAR = "rar"
    HEIC = "heic"

    def is_installed(self) -> bool:
        return all(map(find_spec, _PACKAGES[self].values()))

    def require(self) -> None:
        if not self.is_installed():
            message = f"it needs the {self} extra ({' and '.join(_PACKAGES[self])})"
            raise RefusalError(Verdict.UNSUPPORTED, MISSING_EXTRA, message)


# What each is installed as, and imported as.
_PACKAGES = {
    Extra.TIKA: {"iscc-tika": "iscc_tika", "office-oxide": "office_oxide"},
    Extra.PST: {"libpff-python": "pypff"},
    Extra.SEVEN_ZIP: {"py7zr": "py7zr"},
    Extra.RAR: {"unrar2-cffi": "unrar"},
    Extra.HEIC: {"pi-heif": "pi_heif"},
}
