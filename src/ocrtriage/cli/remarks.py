"""What a user should know about this installation."""

from ocrtriage.cli.terminal import say
from ocrtriage.detect import identity
from ocrtriage.language.names import named_languages
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.settings import Settings
from ocrtriage.wording import counted


def remark_on_build() -> None:
    if not identity.is_compiled():
        say("The detector runs uncompiled, which is much slower. Reinstall ocrtriage with a C compiler.")


def remark_on_probe(pages: int, settings: Settings) -> None:
    if pages:
        languages = identity.missing_languages(settings) or named_languages(settings.language)
        say(
            f"\n{counted(pages, 'page')} stayed uncertain for want of Tesseract's data for"
            f" {', '.join(languages)}. Install it, and the next scan classifies them again:\n"
            f"  apt install {debian_packages(languages)}   (Debian, Ubuntu)\n"
            "  brew install tesseract tesseract-lang   (macOS)"
        )
