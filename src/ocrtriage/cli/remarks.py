"""What a user should know about some files, or about this installation."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ocrtriage.cli.terminal import say
from ocrtriage.detect import identity
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.model.locations import Location, Remark
from ocrtriage.wording import counted, named_pages, printable, shown_path


def remark_lines(heading: str, remarks: Sequence[Remark]) -> Iterator[str]:
    """Yield a heading and a line for each file and message, with its pages.

    Nothing if there are no remarks.
    """
    pages: defaultdict[tuple[Location, str], list[int]] = defaultdict(list)
    for remark in sorted(remarks, key=lambda remark: (bytes(remark.location), remark.pages)):
        pages[remark.location, remark.message] += remark.pages
    if pages:
        yield f"\n{heading}"
    for (location, message), numbers in pages.items():
        where = f", {named_pages(numbers)}" if numbers else ""
        yield f"  {shown_path(location)}{where}" + (f": {printable(message)}" if message else "")


def remark_on_build() -> None:
    """Warn if the detector is not compiled."""
    if not identity.is_compiled():
        say("The detector runs uncompiled, which is much slower. Reinstall ocrtriage with a C compiler.")


def remark_on_probe(pages: int, languages: Collection[str]) -> None:
    """Say how many pages stayed uncertain for want of language data, and how to install it."""
    if pages:
        say(
            f"\n{counted(pages, 'page')} stayed uncertain for want of Tesseract's data for"
            f" {', '.join(languages)}. Install it, and the next scan classifies them again:"
        )
        say("\n".join(install_lines(languages)))


def install_lines(languages: Collection[str]) -> list[str]:
    return [
        f"  apt install {debian_packages(languages)}   (Debian, Ubuntu)",
        "  brew install tesseract tesseract-lang   (macOS)",
    ]
