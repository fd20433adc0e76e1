"""What a user should know about this installation."""

from collections.abc import Collection

from ocrtriage.cli.terminal import say
from ocrtriage.detect import identity
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.wording import counted


def remark_on_build() -> None:
    if not identity.is_compiled():
        say("The detector runs uncompiled, which is much slower. Reinstall ocrtriage with a C compiler.")


def remark_on_probe(pages: int, languages: Collection[str]) -> None:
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
