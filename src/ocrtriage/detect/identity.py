"""What decides whether an earlier verdict still holds. Light to import."""

import hashlib
import shutil
from importlib.util import find_spec

import msgspec

from ocrtriage.errors import OcrtriageError
from ocrtriage.language.names import named_languages
from ocrtriage.language.tessdata import find_data, installed_languages
from ocrtriage.model.thresholds import PIXEL_STAGE, DetectionSettings

REVISION = 8
"""Raise it with every change that can alter a page's evidence or verdict."""


def fingerprint(settings: DetectionSettings) -> str:
    """Hash the detector's revision and settings. Verdicts with another hash are out of date.

    One more installed language does not change it: only the pages that waited for it are classified again.
    """
    values = {name: getattr(settings, name) for name in DetectionSettings.__struct_fields__}
    identity = [REVISION, values, settings.depth == PIXEL_STAGE and not installed_languages()]
    return hashlib.sha256(msgspec.json.encode(identity, order="sorted")).hexdigest()[:16]


def is_compiled() -> bool:
    spec = find_spec("ocrtriage.detect.content.scanner")
    return spec is not None and not (spec.origin or "").endswith(".py")


def missing_languages(settings: DetectionSettings) -> list[str]:
    """The languages that line OCR should read and cannot."""
    if settings.depth < PIXEL_STAGE:
        return []
    wanted = named_languages(settings.language)
    present = find_data(wanted)[1]
    return [language for language in wanted if language not in present]


def check_tools(settings: DetectionSettings) -> None:
    """Raise OcrtriageError if the settings need a program that is not installed."""
    if settings.cross_check and shutil.which("pdftotext") is None:
        raise OcrtriageError(
            "--cross-check needs Poppler's pdftotext. Install poppler-utils, or poppler on macOS."
        )
