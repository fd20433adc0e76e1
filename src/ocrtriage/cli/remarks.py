"""What a user should know about this installation."""

from importlib.util import find_spec

from ocrtriage.cli.terminal import counted, say
from ocrtriage.detect import identity
from ocrtriage.settings import Settings


def remark_on_build() -> None:
    if not identity.is_compiled():
        say("The detector runs uncompiled, which is much slower. Reinstall ocrtriage with a C compiler.")


def remark_on_probe(pages: int, settings: Settings) -> None:
    if pages and not find_spec("tesserocr"):
        say(f"\n{counted(pages, 'page')} stayed uncertain for want of the package tesserocr.")
    elif pages:
        languages = identity.missing_languages(settings) or settings.language.split("+")
        packages = " ".join(
            f"tesseract-ocr-{name.lower().replace('_', '-').replace('/', '-')}" for name in languages
        )
        say(
            f"\n{counted(pages, 'page')} stayed uncertain for want of Tesseract's data for"
            f" {', '.join(languages)}. Install it, and the next scan judges them again:\n"
            f"  apt install {packages}   (Debian, Ubuntu)\n"
            "  brew install tesseract tesseract-lang   (macOS)"
        )
