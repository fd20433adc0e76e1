"""Where on its page a search hit's words stand, and a picture of that. The index holds no positions."""

import hashlib
from collections.abc import Sequence
from pathlib import Path, PurePath

from ocrtriage import system
from ocrtriage.archive.exports.content_folder import named_after
from ocrtriage.archive.exports.output import replacing
from ocrtriage.archive.exports.ownership import is_replaceable
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.draw import DrawJob, DrawnPage
from ocrtriage.jobs.markdown import ConvertJob, pages_of
from ocrtriage.model.layout import Box
from ocrtriage.model.locations import Location
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.text.positions import boxes_of_phrases
from ocrtriage.workers.base import Runner


def boxes_of_hit(
    runner: Runner[ConvertJob, list[PageMarkdown]],
    catalog: Catalog,
    sha256: str,
    page: StoredPage,
    phrases: Sequence[list[str]],
    prefix: bool,
) -> tuple[Box, ...] | None:
    """Lay out the page, and return the boxes of the phrases' words.

    None if the file cannot be read, or has no positions.
    """
    inputs = {page.number: PageInput(page.classified, page.ocr_result)}
    [outcome] = runner.run(
        [ConvertJob(sha256, places_of(catalog, sha256), (page.number,), inputs, words=True)]
    )
    layout = pages_of(outcome)[0].layout
    return tuple(boxes_of_phrases(layout.words, phrases, prefix)) if layout.width else None


def picture_of_hit(
    runner: Runner[DrawJob, DrawnPage],
    catalog: Catalog,
    sha256: str,
    page: StoredPage,
    boxes: tuple[Box, ...],
) -> bytes | None:
    """A JPEG of the page with these boxes marked. None if it cannot be drawn."""
    job = DrawJob(sha256, places_of(catalog, sha256), (page.number,), page.classified, found_words=boxes)
    [outcome] = runner.run([job])
    return outcome.result.image if outcome.result else None


def save_picture(folder: Path, location: Location, page: int, picture: bytes) -> Path:
    """Save a hit's picture in `folder`, for its owner alone, and return its path.

    Its name has its own hash, so no other search's picture is lost.
    """
    digest = hashlib.sha256(picture).hexdigest()
    path = folder / f"{named_after(PurePath(str(location)).name, digest)}.page-{page}.jpg"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        is_free = (
            not system.is_symlink(path)
            and (system.is_file(path) or not system.exists(path))
            and is_replaceable(path, digest)
        )
    except OSError as error:
        raise OcrtriageError(f"{folder} cannot be written: {error.strerror}.") from None
    if not is_free:
        raise OcrtriageError(f"{path} was edited or is not ocrtriage's. Move it, or name another folder.")
    with replacing(path) as file:
        file.write(picture)
    return path
