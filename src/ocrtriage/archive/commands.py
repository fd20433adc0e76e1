"""Whole commands to suggest for a catalog."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ocrtriage.archive.advice import Advice
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.locations import any_within
from ocrtriage.catalog.runs import latest_runs, scanned_sources
from ocrtriage.installation import program_path, with_variable
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.settings import DEFAULTS, SETTINGS_FILE, VARIABLE_PREFIX, Settings, overridden
from ocrtriage.sources.folders import absolute
from ocrtriage.sources.source import Source
from ocrtriage.wording import command_line, printable, shell_word, whole_word

PASSWORDS = "~/passwords.txt"
MOST_SOURCES = 20
"""That a command names."""
_COPIES = "searchable"


def current_sources(catalog: Catalog) -> list[Source]:
    """Those that were scanned and still matter, without any that lies in another."""
    last = {name for run in latest_runs(catalog) for name in run.sources}
    at_fault = {fault.uri for fault in open_faults(catalog)}
    sources: list[Source] = []
    for source in sorted(map(Source, scanned_sources(catalog)), key=lambda source: source.prefix):
        if source.is_manifest:
            sources += [] if source.is_missing else [source]
        elif not (sources and source.prefix.startswith(sources[-1].prefix)) and (
            path_text(source.uri) in last
            or source.uri in at_fault
            or any_within(catalog, source.uri, source.prefix)
        ):
            sources.append(source)
    return sources


class Commands:
    """They are for the current folder and shell or, with `anywhere`, for any on this machine."""

    def __init__(self, catalog: Catalog, settings: Settings, *, anywhere: bool = False) -> None:
        self._catalog, self._settings, self._anywhere = catalog, settings, anywhere
        self._word = whole_word if anywhere else shell_word

    @cached_property
    def sources(self) -> list[Source]:
        return current_sources(self._catalog)

    def line(self, words: str, raised: str | None = None) -> str:
        """`raised` names a limit among the settings, which the command doubles."""
        if self._anywhere:
            folder = whole_word(bytes(self._catalog.folder))
            line = f"{printable(program_path('ocrtriage'))} {words} --catalog {folder}"
        else:
            line = command_line(words, self._settings)
        if raised and (value := _doubled(self._settings, raised)):
            line = with_variable(VARIABLE_PREFIX + raised.upper(), str(value), line)
        if self._anywhere and SETTINGS_FILE.exists():  # it is read only from the current folder
            line = f"cd {whole_word(bytes(Path.cwd()))} && {line}"
        return line

    def scan(self) -> str:
        return self.line(self._scan)

    def write_copies(self) -> str:
        """Into a folder that no scan will list."""
        places = (self._catalog.folder.parent, Path(os.path.expanduser("~")))  # noqa: PTH111
        folders = [bytes(place / _COPIES) for place in places]
        outside = (path for path in folders if not any(path.startswith(s.prefix) for s in self.sources))
        return self.line(f"ocr --output {self._word(next(outside, folders[0]))}")

    def for_advice(self, advice: Advice, languages: Iterable[str] = ()) -> list[str]:
        """`languages` are those whose data is missing."""
        install = [f"sudo apt install {debian_packages(languages)}"] if advice.installs_languages else []
        parts = {"scan": self._scan, "gone": self._gone, "passwords": self._passwords}
        return install + [self.line(words.format_map(parts), advice.raises) for words in advice.commands]

    @cached_property
    def _scan(self) -> str:
        """With the last scan's flags, since without them every file would be classified again."""
        words = ["scan", self._paths([source.uri for source in self.sources])]
        for run in latest_runs(self._catalog):
            for name in ("depth", "language", "cross_check"):
                default = getattr(DEFAULTS, name)
                if (value := run.settings.get(name, default)) != default:
                    words.append(f"--{name.replace('_', '-')}" + ("" if value is True else f" {value}"))
        return " ".join(words)

    @cached_property
    def _gone(self) -> str:
        return self._paths([f.uri for f in open_faults(self._catalog) if f.kind is NoticeKind.GONE])

    @property
    def _passwords(self) -> str:
        if name := self._settings.password_file:
            return self._word(absolute(bytes(Path(name).expanduser())))
        return PASSWORDS

    def _paths(self, uris: Sequence[bytes]) -> str:
        return " ".join(map(self._word, uris)) if 0 < len(uris) <= MOST_SOURCES else "SOURCE..."


def _doubled(settings: Settings, name: str) -> int | None:
    """None if that is more than the setting allows."""
    value = max(1, round(2 * getattr(settings, name)))
    try:
        overridden(settings, **{name: value})
    except ValueError:
        return None
    return int(value)
