"""A folder with one file for each distinct content, named after its hash."""

from pathlib import Path

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.texts import departed_contents
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.exports.output import STDOUT


def prepare_folder(catalog: Catalog, out: Path, ending: str, what: str) -> None:
    """Make it, for its owner alone, and remove the files of contents that have left the archive."""
    if out == STDOUT or (out.exists() and not out.is_dir()):
        raise UsageError(f"{what} go into a folder, and {out} is not one.")
    try:
        out.mkdir(0o700, parents=True, exist_ok=True)
        for sha256, _ in departed_contents(catalog):
            (out / f"{sha256}{ending}").unlink(missing_ok=True)
    except OSError as error:
        raise OcrtriageError(f"{out} cannot be written: {error.strerror}.") from None
