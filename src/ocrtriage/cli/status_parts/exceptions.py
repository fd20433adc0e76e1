from collections.abc import Iterator

from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import unjudged_by_cause
from ocrtriage.cli.terminal import command_line, printable, shown_path, styled
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings

ORDER = 30
EXAMPLES = 3
_WORST_FIRST = (Verdict.FAILED, Verdict.CORRUPT, Verdict.ENCRYPTED, Verdict.UNSUPPORTED)


class Example(Struct):
    path: str
    message: str


class Cause(Struct):
    verdict: Verdict
    code: str
    files: int
    examples: list[Example]


def gather(catalog: Catalog, settings: Settings) -> list[Cause]:
    causes = [
        Cause(verdict, code, files, [Example(str(location), message) for location, message in examples])
        for verdict, code, files, examples in unjudged_by_cause(catalog, EXAMPLES)
    ]
    return sorted(causes, key=lambda cause: _WORST_FIRST.index(cause.verdict))


def lines(causes: list[Cause], settings: Settings) -> Iterator[str]:
    if not causes:
        return
    yield "Not judged:"
    for cause in causes:
        label = styled(cause.verdict) + " " * (
            max(len(other.verdict) for other in causes) - len(cause.verdict)
        )
        for example in cause.examples:
            yield f"  {label}   {shown_path(example.path.encode())}: {printable(example.message)}"
        if cause.files > EXAMPLES:
            yield f"  {label}   and {cause.files - EXAMPLES:,} more like these"
    if cut := dict.fromkeys(cause.verdict for cause in causes if cause.files > EXAMPLES):
        yield "  To list them all: " + command_line(
            f"export unjudged.csv --verdict {','.join(cut)}", settings
        )
