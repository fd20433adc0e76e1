from collections.abc import Iterator

from msgspec import Struct

from ocrtriage.archive.copies.following import Fate, fates
from ocrtriage.catalog.database import Catalog
from ocrtriage.cli.terminal import command_line, counted, shown_path
from ocrtriage.model.locations import path_text
from ocrtriage.settings import Settings

ORDER = 22
PATHS_SHOWN = 10


class Copies(Struct):
    outdated: int
    """Their originals have changed, moved or been locked."""
    of_deleted_originals: list[str]


def gather(catalog: Catalog, settings: Settings) -> Copies:
    due = [(fate, record.path) for fate, record in fates(catalog) if not record.refusal]
    orphans = [path_text(path) for fate, path in due if fate is Fate.ORPHAN]
    return Copies(len(due) - len(orphans), orphans)


def lines(copies: Copies, settings: Settings) -> Iterator[str]:
    if copies.outdated:
        count = counted(copies.outdated, "searchable copy", "searchable copies")
        yield f"Out of date: {count}. To move or withdraw them: {command_line('ocr', settings)}"
    if orphans := copies.of_deleted_originals:
        yield f"Copies of deleted originals. To remove them: {command_line('ocr --prune', settings)}"
        yield from (f"  {shown_path(path.encode())}" for path in orphans[:PATHS_SHOWN])
        if len(orphans) > PATHS_SHOWN:
            yield f"  and {len(orphans) - PATHS_SHOWN:,} more"
