"""`ocrtriage.inspect`: one file, no catalog."""

from collections.abc import Sequence

from ocrtriage.api.arguments import FileSource, caller_location, check_settings, read_source
from ocrtriage.jobs.session import FileSession
from ocrtriage.model.results import Result
from ocrtriage.settings import DEFAULTS, Settings, overridden


def inspect(
    source: FileSource,
    *,
    depth: int | None = None,
    isolate: bool = True,
    passwords: Sequence[str] = (),
    language: str | None = None,
    sample: int | None = None,
    settings: Settings = DEFAULTS,
) -> Result:
    """Say which pages of a PDF need OCR. A bad PDF gets a verdict, not an exception.

    It takes images, mail, archives and documents too. What a file holds is in `members`, and counts in
    its verdict.

    Args:
        source: A path, the PDF's bytes, or a binary file, which is read whole and left open.
        depth: 2 stops before looking at pixels, and flags what is still in doubt. The default is 3.
        isolate: Work in a reused child process, so that a hostile file cannot crash or hang this
            one. With False, call from one thread at a time.
        passwords: Tried in turn on a file that needs one.
        language: Tesseract's names for the languages to expect, such as "eng+deu".
        sample: Classify only this many evenly spread pages.
        settings: Thresholds and limits. Pass `load_settings()` for those of the command line.

    Raises:
        OSError: The path cannot be opened.
        ValueError: An argument is out of range.
    """
    settings = check_settings(overridden(settings, depth=depth, language=language), sample)
    content = read_source(source, settings)
    if isinstance(content, Result):
        return content
    with content.file, FileSession(settings, passwords, content, isolate=isolate) as session:
        return session.classify_held(caller_location(source), sample)
