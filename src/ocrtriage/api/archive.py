"""`ocrtriage.Archive`: what the commands do, from Python."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.catalog.command_runs import recorded_afterwards
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_files, iter_pages
from ocrtriage.errors import UsageError
from ocrtriage.model.progress import OnProgress, Reporter
from ocrtriage.model.records import FileRecord, PageRecord
from ocrtriage.model.results import Verdict
from ocrtriage.settings import DEFAULTS, Settings, overridden, with_passwords

# Each method imports its own work, so that a command loads only what it runs.
if TYPE_CHECKING:
    from ocrtriage.archive.exports.export import ExportReport
    from ocrtriage.archive.forget import Forgotten
    from ocrtriage.archive.ocr.cost import ConfirmCost
    from ocrtriage.archive.ocr.estimate import Estimate
    from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport
    from ocrtriage.archive.replacing.report import Confirm, ReplaceReport
    from ocrtriage.archive.scan.run import ScanReport
    from ocrtriage.archive.search import SearchResults
    from ocrtriage.archive.status import Status
    from ocrtriage.archive.unattended.report import RunReport

PathName = str | os.PathLike[str]


class OcrArguments(TypedDict, total=False):
    """The options of `ocrtriage ocr`."""

    output: PathName | None
    prune: bool
    pdfa: bool
    mirror: bool
    limit: int | None
    max_cost: float | None
    engine: str
    cloud: str | None
    vlm: str | None
    vlm_model: str | None
    again: bool
    store_protected_text: bool


class RunArguments(TypedDict, total=False):
    """The options of `ocrtriage run` that can also stand in the settings."""

    output: PathName | None
    mirror: bool
    pdfa: bool
    prune: bool
    replace: bool
    backup: PathName | None
    first: PathName | Sequence[PathName]
    until: str | None
    watch: bool
    log: PathName | None
    engine: str


class Archive:
    """A catalog, and the files that it describes. It holds nothing open between calls.

    Args:
        catalog: The catalog's folder, which the first scan makes. The default is that of `settings`.
        passwords: Tried in turn on a file that needs one.
        language: Tesseract's names for the languages to expect, such as "eng+deu".
        settings: Thresholds, limits and `exclude`. Pass `load_settings()` for those of the command line.
        progress: Called with a `Progress` as any long work moves. An exception from it stops the work.
    """

    def __init__(
        self,
        catalog: PathName | None = None,
        *,
        passwords: Sequence[str] = (),
        language: str | None = None,
        settings: Settings = DEFAULTS,
        progress: OnProgress | None = None,
    ) -> None:
        folder = None if catalog is None else os.fspath(catalog)
        settings = overridden(settings, catalog=folder, language=language)
        settings = overridden(settings, catalog=str(Path(settings.catalog).expanduser().absolute()))
        self._settings = with_passwords(settings, passwords)
        self._progress = progress

    def run(
        self,
        *sources: PathName,
        cloud: str | None = None,
        vlm: str | None = None,
        vlm_model: str | None = None,
        max_cost: float | None = None,
        store_protected_text: bool = False,
        stop: Callable[[], object] = lambda: False,
        progress: OnProgress | None = None,
        **options: Unpack[RunArguments],
    ) -> "RunReport":
        """Scan, read and index the sources, or the catalog's, and then write copies or replace.

        It ends cleanly once `stop` returns true. Each fault is named once, as a `Progress.message`.
        """
        from ocrtriage.archive.unattended.run import run_unattended

        settings = overridden(self._settings, **{name: _plain(value) for name, value in options.items()})
        chosen = ocr_options(
            engine=settings.engine,
            output=settings.output,
            mirror=settings.mirror,
            pdfa=settings.pdfa,
            prune=settings.prune,
            cloud=cloud,
            vlm=vlm,
            vlm_model=vlm_model,
            max_cost=max_cost,
            store_protected_text=store_protected_text,
        )
        return run_unattended(sources, settings, chosen, self._logging_reporter(progress, settings), stop)

    def scan(
        self,
        *sources: PathName,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        accept_missing: bool = False,
        progress: OnProgress | None = None,
    ) -> "ScanReport":
        """Bring the catalog up to date with files, folders, S3 prefixes and manifests."""
        from ocrtriage.archive.scan.run import scan

        if not sources:
            raise ValueError("name at least one source")
        return scan(
            sources,
            self._settings,
            self._reporter(progress),
            accept_missing=accept_missing,
            include=_several(include),
            exclude=_several(exclude),
        )

    def ocr(
        self,
        *paths: PathName,
        confirm_cost: "ConfirmCost | None" = None,
        progress: OnProgress | None = None,
        **options: Unpack[OcrArguments],
    ) -> "OcrReport":
        """Read the pages that need it, in `paths` or anywhere. Searchable copies go to `output`.

        Without `max_cost`, a cloud bill above the usual cap raises UsageError before any page is sent. If
        `confirm_cost` is given, it gets the pages and the price instead, and may raise.
        """
        from ocrtriage.archive.ocr.cost import refuse_cost
        from ocrtriage.archive.ocr.run import run_ocr

        with self._open() as catalog:
            return run_ocr(
                catalog,
                self._settings,
                ocr_options(**options),
                _contents_in(catalog, paths),
                self._logging_reporter(progress),
                confirm_cost or refuse_cost,
            )

    def estimate(
        self, *paths: PathName, progress: OnProgress | None = None, **options: Unpack[OcrArguments]
    ) -> "Estimate":
        """Estimate the pages, time and price that `ocr` would take. It times a sample, and keeps no text."""
        from ocrtriage.archive.ocr.estimate import estimate
        from ocrtriage.archive.ocr.reassessing import reassess_stored

        with self._open() as catalog:
            reassess_stored(catalog)
            with catalog.snapshot():
                return estimate(
                    catalog,
                    self._settings,
                    ocr_options(**options),
                    _contents_in(catalog, paths),
                    self._reporter(progress),
                )

    def replace(
        self,
        *paths: PathName,
        backup: PathName,
        dry_run: bool = False,
        confirm: "Confirm" = lambda plan: None,
        progress: OnProgress | None = None,
    ) -> "ReplaceReport":
        """Put searchable copies in their originals' places. `confirm` gets the plan, and may raise."""
        from ocrtriage.archive.replacing.replace import replace_originals

        with self._open() as catalog:
            return replace_originals(
                *(catalog, self._settings, _folder(backup), paths, self._logging_reporter(progress)),
                dry_run=dry_run,
                confirm=confirm,
            )

    def restore(
        self,
        *paths: PathName,
        backup: PathName | None = None,
        dry_run: bool = False,
        confirm: "Confirm" = lambda plan: None,
        progress: OnProgress | None = None,
    ) -> "ReplaceReport":
        """Put back the originals that `replace` replaced. With `paths`, it needs no catalog.

        `backup` is needed only for files that an earlier version replaced, and if that folder has moved.
        """
        from ocrtriage.archive.replacing.restore import restore_originals

        moved_to = None if backup is None else _folder(backup)
        reporter = self._logging_reporter(progress)
        return restore_originals(self._settings, paths, moved_to, reporter, dry_run=dry_run, confirm=confirm)

    def search(
        self,
        words: str | Sequence[str],
        *,
        phrase: bool = False,
        prefix: bool = False,
        any: bool = False,
        fuzzy: bool = False,
        near: int | None = None,
        not_: str | Sequence[str] = (),
        in_: PathName | Sequence[PathName] = (),
        limit: int | None = None,
        boxes: bool = False,
        image: PathName | None = None,
        rebuild: bool = False,
        store_protected_text: bool = False,
        progress: OnProgress | None = None,
    ) -> "SearchResults":
        """Find the pages that have all of the words, whatever their case and accents, and files by name.

        The options are those of `ocrtriage search`. New text is indexed first.
        """
        from ocrtriage.archive.search import query_of, search

        query = query_of(
            _several(words), _several(not_), phrase=phrase, prefix=prefix, any_of=any, fuzzy=fuzzy, near=near
        )
        return search(
            self._settings,
            query,
            self._reporter(progress),
            within=[in_] if isinstance(in_, str | os.PathLike) else in_,
            limit=limit,
            boxes=boxes,
            images=None if image is None else _folder(image),
            rebuild=rebuild,
            store_protected_text=store_protected_text,
        )

    def status(self) -> "Status":
        """The catalog's counts, and what is left to do, as `status --json` gives them."""
        from ocrtriage.archive.status import status_of
        from ocrtriage.archive.summary import summarised

        with self._open() as catalog, summarised(catalog) as summary:
            return status_of(catalog, summary, self._settings)

    def files(self, verdicts: Iterable[str] = ()) -> Iterator[FileRecord]:
        """Yield every file and member in order of path, or those with one of these verdicts."""
        with self._open() as catalog, catalog.snapshot():
            yield from iter_files(catalog, _verdicts(verdicts))

    def pages(self, verdicts: Iterable[str] = (), *, text: bool = False) -> Iterator[PageRecord]:
        """Yield the pages of all files, or of those with these verdicts.

        With `text`, each has its best text.
        """
        from ocrtriage.archive.texts import extract_new_text, with_best_text

        with self._open() as catalog:
            if text:
                extract_new_text(catalog, self._settings, self._reporter(None))
            with catalog.snapshot():
                records = iter_pages(catalog, _verdicts(verdicts))
                yield from with_best_text(catalog, records) if text else records

    def export(
        self,
        out: PathName,
        format: str | None = None,
        *,
        verdicts: Iterable[str] = (),
        pages: bool = False,
        text: bool = False,
        markdown: bool = False,
        words: bool = False,
        names: bool = False,
        since: str | None = None,
        overwrite: bool = False,
    ) -> "ExportReport":
        """Write the catalog to a file or a folder. Without `format`, the extension of `out` tells it."""
        from ocrtriage.archive.exports.export import export
        from ocrtriage.archive.exports.selection import ExportOptions

        with self._open() as catalog, recorded_afterwards(catalog, "export"):
            options = ExportOptions(
                _verdicts(verdicts), pages, text, self._settings, overwrite, markdown, since, words, names
            )
            return export(catalog, Path(out), format, options)

    def forget(
        self, *paths: PathName, prune: bool = False, confirm: Callable[[int], object] = lambda files: None
    ) -> "Forgotten":
        """Erase all that is stored about files and folders. `confirm` gets their count, and may raise."""
        from ocrtriage.archive.forget import forget

        if not paths:
            raise ValueError("name at least one path")
        with self._open() as catalog:
            return forget(catalog, paths, prune=prune, confirm=confirm, reporter=self._logging_reporter(None))

    def _open(self) -> AbstractContextManager[Catalog]:
        return open_catalog(self._settings)

    def _reporter(self, progress: OnProgress | None) -> Reporter:
        return Reporter(progress or self._progress)

    def _logging_reporter(self, progress: OnProgress | None, settings: Settings | None = None) -> Reporter:
        """A reporter that also writes to the `log` setting's file, for work that changes files."""
        from ocrtriage.archive.change_log import ChangeLog

        log = (settings or self._settings).log
        return Reporter(progress or self._progress, ChangeLog(log) if log else None)


def _contents_in(catalog: Catalog, paths: Sequence[PathName]) -> set[str] | None:
    """The hashes of the contents at or below `paths`, or None, meaning all, if there are no paths."""
    from ocrtriage.archive.replacing.plan import chosen_places
    from ocrtriage.catalog.ocr_work import contents_within

    places = chosen_places(catalog, paths)
    return None if places is None else contents_within(catalog, places.prefixes.items())


def _plain(value: object) -> object:
    """Turn path objects into strings and lists into tuples, as the settings hold them."""
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _several(values: Iterable[str]) -> tuple[str, ...]:
    """Accept one string where several are allowed."""
    return (values,) if isinstance(values, str) else tuple(values)


def _verdicts(names: Iterable[str]) -> tuple[Verdict, ...]:
    return tuple(map(Verdict, _several(names)))


def ocr_options(**given: Unpack[OcrArguments]) -> "OcrOptions":
    from ocrtriage.archive.ocr.plan import OcrOptions

    output = given.get("output")
    return OcrOptions(**{**given, "output": None if output is None else _folder(output)})  # type: ignore[arg-type]


def _folder(name: PathName) -> Path:
    if name == "":
        raise UsageError("An empty name is not a path.")
    return Path(name)
