"""Whole commands to suggest for a catalog."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path

import msgspec

from ocrtriage.archive.advice import Advice
from ocrtriage.catalog.copies import output_folders
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.files import absent_files
from ocrtriage.catalog.locations import any_within
from ocrtriage.catalog.ocr_results import has_protected_results
from ocrtriage.catalog.runs import ScanOptions, latest_runs, options_by_source, scanned_sources
from ocrtriage.catalog.sampling import has_skipped_pages
from ocrtriage.installation import program_path, with_variable
from ocrtriage.language.tessdata import debian_packages
from ocrtriage.model.locations import NoticeKind, path_text
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.settings import DEFAULTS, SETTINGS_FILE, VARIABLE_PREFIX, Settings, overridden
from ocrtriage.sources.folders import absolute
from ocrtriage.sources.source import Source
from ocrtriage.wording import command_line, printable, shell_word, whole_word

PASSWORDS = "~/passwords.txt"
MOST_SOURCES = 20
"""The most paths that a command spells out. With more, it has `PLACEHOLDER`."""
PLACEHOLDER = "PATH..."
_COPIES = "searchable"


def current_sources(catalog: Catalog) -> list[Source]:
    """The scanned sources that still matter, leaving out any that lies in another."""
    last = {name for run in latest_runs(catalog) for name in run.sources}
    at_fault = {fault.uri for fault in open_faults(catalog)}
    sources: list[Source] = []
    for source in sorted(map(Source, scanned_sources(catalog)), key=lambda source: source.prefix):
        if source.is_manifest:
            sources += [] if source.is_missing else [source]
        elif not (sources and source.prefix.startswith(sources[-1].prefix)) and (
            (path_text(source.uri) in last and not source.is_missing)
            or source.uri in at_fault
            or any_within(catalog, source.uri, source.prefix)
        ):
            sources.append(source)
    return sources


class Commands:
    """Builds command lines for the current folder and shell or, with `anywhere`, for any on this machine."""

    def __init__(self, catalog: Catalog, settings: Settings, *, anywhere: bool = False) -> None:
        self._catalog, self._settings, self._anywhere = catalog, settings, anywhere
        self._word = whole_word if anywhere else shell_word

    @cached_property
    def sources(self) -> list[Source]:
        return current_sources(self._catalog)

    def line(self, words: str, raised: str | None = None) -> str:
        """Build the whole command line for `ocrtriage WORDS`. `raised` names a setting that it doubles."""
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
        """The command that scans the catalog's sources again."""
        return "; ".join(self._lines("{scan}"))

    def audit(self, sample: int | None = None) -> str | None:
        """The command for an audit. None if there is no page that an audit could draw."""
        return next(iter(self._lines("{audit}" + (f" --sample {sample}" if sample else ""))), None)

    def write_copies(self) -> str:
        """The command that writes copies, into the folder that has the others or one that no scan lists."""
        places = (self._catalog.folder.parent, Path(os.path.expanduser("~")))  # noqa: PTH111
        folders = [bytes(place / _COPIES) for place in places]
        outside = (path for path in folders if not any(path.startswith(s.prefix) for s in self.sources))
        used = (path for path in output_folders(self._catalog) if not Source(path).is_gone)
        unlock = f" --password-file {self._passwords}" if has_protected_results(self._catalog) else ""
        return self.line(f"ocr --output {self._word(next(used, None) or next(outside, folders[0]))}{unlock}")

    def for_advice(self, advice: Advice, languages: Iterable[str] = ()) -> list[str]:
        """The commands that carry out the advice. `languages` are those whose data is missing."""
        install = [f"sudo apt install {debian_packages(languages)}"] if advice.installs_languages else []
        return install + [line for words in advice.commands for line in self._lines(words, advice.raises)]

    def _lines(self, words: str, raised: str | None = None) -> list[str]:
        """Build a command for each way of filling in the names in braces."""
        names = re.findall(r"{(\w+)}", words)
        fillings = (dict(zip(names, values, strict=True)) for values in product(*map(self._values, names)))
        return [self.line(words.format_map(filling), raised) for filling in fillings]

    def _values(self, name: str) -> list[str]:
        """What a name in braces may stand for: one string for each command that is needed."""
        catalog = self._catalog
        match name:
            case "scan":
                return [f"scan {words}" for words in self._with_options(s.uri for s in self.sources)]
            case "gone":
                return self._with_options(f.uri for f in open_faults(catalog) if f.kind is NoticeKind.GONE)
            case "absent":
                return [self._paths(absent_files(catalog, MOST_SOURCES + 1))]
            case "audit" if has_skipped_pages(catalog, protected=False):
                return ["audit"]
            case "audit" if has_skipped_pages(catalog, protected=True):
                return [f"audit --password-file {self._passwords}"]
            case "audit":
                return []
            case _:
                return [self._passwords]

    def _with_options(self, uris: Iterable[bytes]) -> list[str]:
        """Spell these sources as arguments, grouped by the flags of their last scans.

        Without those flags a scan would take in what was left out, or classify anew.
        """
        known, alike = options_by_source(self._catalog), defaultdict(list)
        runs = (msgspec.convert(run.settings, DetectionSettings) for run in latest_runs(self._catalog))
        last = ScanOptions.of(next(runs, self._settings))
        for uri in uris:
            alike[known.get(uri, last)].append(uri)
        return [
            " ".join([self._paths(paths), *_flags(options, self._settings)])
            for options, paths in (alike or {last: []}).items()
        ]

    @property
    def _passwords(self) -> str:
        if name := self._settings.password_file:
            return self._word(absolute(bytes(Path(name).expanduser())))
        return PASSWORDS

    def _paths(self, uris: Sequence[bytes]) -> str:
        return " ".join(map(self._word, uris)) if 0 < len(uris) <= MOST_SOURCES else PLACEHOLDER


def _flags(options: ScanOptions, in_force: Settings) -> Iterator[str]:
    """Yield the flags that make a scan use `options` rather than the settings in force."""
    for flag, globs in (("include", options.include), ("exclude", options.exclude)):
        yield from (f"--{flag} {whole_word(os.fsencode(glob))}" for glob in globs)
    for name in ("depth", "language"):
        if {value := getattr(options, name)} != {getattr(DEFAULTS, name), getattr(in_force, name)}:
            yield f"--{name} {value}"
    if options.cross_check or in_force.cross_check:
        yield "--cross-check" if options.cross_check else "--no-cross-check"


def _doubled(settings: Settings, name: str) -> int | None:
    """Twice a setting's value, or None if that is more than it allows."""
    value = max(1, round(2 * getattr(settings, name)))
    try:
        overridden(settings, **{name: value})
    except ValueError:
        return None
    return int(value)
