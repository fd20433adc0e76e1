import shlex
from collections.abc import Iterator

from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.locations import count_within
from ocrtriage.cli.terminal import command_line, counted, printable, shown_path
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.settings import Settings
from ocrtriage.sources.source import Source

ORDER = 35
PLACES_SHOWN = 10


class Place(Struct):
    """It could not be listed, or has gone."""

    path: str
    kind: NoticeKind
    message: str
    files: int
    """That the catalog knows in it."""


def gather(catalog: Catalog, settings: Settings) -> list[Place]:
    return [
        Place(path_text(f.uri), f.kind, f.message, count_within(catalog, f.uri, Source(f.uri).prefix))
        for f in open_faults(catalog)
    ]


def lines(places: list[Place], settings: Settings) -> Iterator[str]:
    if places:
        yield "Places that could not be listed:"
    for place in places[:PLACES_SHOWN]:
        path = shown_path(place.path.encode())
        word = shlex.quote(f"./{path}" if path.startswith("-") else path)
        yield f"  {path}: {printable(place.message)}"
        if place.kind is NoticeKind.GONE:
            yield f"    The totals leave out its {counted(place.files, 'file')}. If it is back, scan it."
            yield f"    If it has gone for good: {command_line(f'scan {word} --accept-missing', settings)}"
        elif not place.files:
            yield f"    Scan it again. If it is of no interest: {command_line(f'forget {word}', settings)}"
    if len(places) > PLACES_SHOWN:
        yield f"  and {len(places) - PLACES_SHOWN:,} more"
