"""Saving settings in ocrtriage.toml, with the rest of the file as it was."""

import stat
from collections.abc import Mapping

from ocrtriage import system
from ocrtriage.archive.exports.output import replacing
from ocrtriage.settings import SETTINGS_FILE

_BYTE_ORDER_MARK = "\ufeff"
_NEW_FILE_MODE = 0o644  # it holds thresholds alone


def save_settings(values: Mapping[str, float]) -> None:
    """Set these values in ocrtriage.toml, keeping its comments, line ends and mode."""
    import tomlkit

    exists = system.exists(SETTINGS_FILE)
    old = SETTINGS_FILE.read_bytes().decode() if exists else ""
    mode = stat.S_IMODE(SETTINGS_FILE.stat().st_mode) if exists else _NEW_FILE_MODE
    document = tomlkit.parse(old.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n"))
    document.update(values)
    text = document.as_string().replace("\n", "\r\n" if "\r\n" in old else "\n")
    with replacing(SETTINGS_FILE, overwrite=True, is_output=False) as file:
        file.write((_BYTE_ORDER_MARK * old.startswith(_BYTE_ORDER_MARK) + text).encode())
    SETTINGS_FILE.chmod(mode)
