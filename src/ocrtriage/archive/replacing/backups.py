"""The folder that keeps the originals. Nothing in it is ever overwritten or removed."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.access import PRIVATE, OriginalPermissions, access_of, exposure, for_folder
from ocrtriage.archive.copies.paths import as_path, aside_path, base_for, relative_path
from ocrtriage.catalog import copies, replacements, runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.formats.content import ReadError
from ocrtriage.model.locations import S3_SCHEME, Location
from ocrtriage.sources.reading import hash_file, save_content
from ocrtriage.sources.source import Source

_READ_ONLY = 0o400  # so that `replace` leaves a backup alone, should one be scanned


class BackupFolder:
    def __init__(self, catalog: Catalog, path: Path) -> None:
        """Check that the folder is fit for backups, or raise UsageError. Nothing is written yet."""
        self.path, sources = path.expanduser().resolve(), runs.scanned_sources(catalog)
        self._base = base_for(copies.shared_start_of_originals(catalog) or b"", sources)
        self._originals = OriginalPermissions(self.path)
        taken = {as_path(uri): "is scanned" for uri in sources if not uri.startswith(S3_SCHEME)}
        taken |= {as_path(uri): "holds searchable copies" for uri in copies.output_folders(catalog)}
        for other, use in taken.items():
            if self.path.is_relative_to(real := other.resolve()) or real.is_relative_to(self.path):
                raise UsageError(f"The backup must lie apart from {other}, which {use}.")
        if self.path.is_relative_to(catalog.folder.resolve()):
            raise UsageError("The backup must lie outside the catalog's folder.")
        if system.exists(self.path) and not system.is_dir(self.path):
            raise UsageError(f"{path} is not a folder.")
        self._had_backups = replacements.any_within(
            catalog, bytes(self.path), Source(bytes(self.path)).prefix, "backup"
        )
        with self._as_usage_error():
            self._require_its_disk()
            if self._has_files() and self._shows_names_of(self.path, as_path(self._base)):
                raise UsageError(
                    f"More people can list {path} than the archive. Name a new folder, or make it private."
                )

    @contextmanager
    def _as_usage_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(f"No backup can be kept in {self.path}: {error.strerror}.") from None

    def _require_its_disk(self) -> None:
        """Raise if the folder's disk seems unmounted.

        Backups under a bare mount point fill the wrong disk, and are hidden by the next mount.
        """
        parent = self.path.parent
        if point := system.missing_disk(self.path):
            problem = f"No disk is mounted at {point}. Mount it, or name a folder elsewhere."
        elif self._had_backups and not self._has_files():
            problem = (
                "Its earlier backups are not there. Mount its disk or, if they are gone, name a new folder."
            )
        elif not system.exists(self.path) and Source(bytes(parent)).is_gone and not os.path.ismount(parent):
            problem = (
                f"{parent} is missing or empty. Mount its disk or, if it needs none, make the folder first."
            )
        else:
            return
        raise UsageError(f"No backup can be kept in {self.path}. {problem}")

    def _has_files(self) -> bool:
        return system.is_dir(self.path) and any(self.path.iterdir())

    def _shows_names_of(self, folder: Path, counterpart: Path) -> bool:
        """Whether somebody can list the folder who cannot list its counterpart in the archive."""
        allowed = for_folder(self._originals.access(counterpart) or PRIVATE)
        # The backup must not rely on the folders around it, except where its modes cannot be chosen.
        up_to = None if system.share_at(folder) else self.path
        return exposure(folder, access_of(folder), allowed, up_to=up_to) is not None

    def make(self) -> None:
        """Create the folder, or make an empty one private."""
        with self._as_usage_error():
            self._require_its_disk()  # again, since the question may have waited long for its answer
            if not system.exists(self.path):
                system.make_private_folder(self.path)
            elif not self._has_files():
                self.path.chmod(0o700)
                system.clear_access_list(self.path)

    def keep(self, original: Path, sha256: str, part: Path) -> Path:
        """Back up an original, and return the backup's path once it is on the disk and has this hash."""
        usual = self.path / relative_path(Location(bytes(original)), self._base)
        aside = as_path(aside_path(bytes(usual), sha256[:8]))
        apart = self.path / f"~{sha256[:8]}" / usual.relative_to(self.path)
        for backup in (path for path in (usual, aside, apart) if self._has_fit_folders(path, original)):
            if not os.path.lexists(backup):
                self._write(original, sha256, part, backup)
            if not system.is_symlink(backup) and not backup.samefile(original) and has_hash(backup, sha256):
                self._check_readers(backup, original)
                self._flush(backup)
                return backup
        raise OcrtriageError(f"other files are in the place of its backup, {usual}")

    def _has_fit_folders(self, backup: Path, original: Path) -> bool:
        """Whether the existing folders above a backup are no links, and show no names the archive hides."""
        folders = (self.path / folder for folder in backup.relative_to(self.path).parents[-2::-1])
        return all(
            stat.S_ISDIR(folder.lstat().st_mode) and not self._shows_names_of(folder, original.parent)
            for folder in folders
            if os.path.lexists(folder)
        )

    def _write(self, original: Path, sha256: str, part: Path, backup: Path) -> None:
        """Copy the original to `part`, check its hash and readers, and rename it to `backup`."""
        try:
            status = original.stat()
            if save_content(bytes(original), part).sha256 != sha256:
                raise OcrtriageError("the file has changed since it was scanned")
            os.utime(part, ns=(status.st_atime_ns, status.st_mtime_ns))
            system.clear_access_list(part)
            part.chmod(_READ_ONLY)
            self._check_readers(part, original)
            for folder in reversed(backup.relative_to(self.path).parents[:-1]):
                if not system.is_dir(self.path / folder):
                    system.make_private_folder(self.path / folder)
            system.rename_if_free(part, backup)
        finally:
            part.unlink(missing_ok=True)

    def _check_readers(self, backup: Path, original: Path) -> None:
        """Raise if more people can read the backup than its original. Some disks keep no permissions."""
        if how := exposure(backup, access_of(backup), self._originals.access(original) or PRIVATE):
            raise OcrtriageError(f"its backup would have readers who cannot read the file: {how}")

    def _flush(self, backup: Path) -> None:
        """Flush a backup and the folders above it to the disk."""
        with backup.open("rb") as file:
            system.flush_to_disk(file.fileno())
        for folder in backup.relative_to(self.path).parents:
            system.flush_folder(self.path / folder)
        with suppress(PermissionError):
            system.flush_folder(self.path.parent)


def has_hash(path: Path, sha256: str) -> bool:
    try:
        return hash_file(bytes(path)).sha256 == sha256
    except ReadError:
        return False


def find_backup(recorded: Path, sha256: str, moved_to: Path | None) -> Path | None:
    """Find a backup with this hash: at its recorded path, or under the same last names in `moved_to`."""
    names = recorded.parts[1:]
    moved = (
        [moved_to.expanduser().joinpath(*names[start:]) for start in range(len(names))] if moved_to else []
    )
    return next((path for path in (recorded, *moved) if has_hash(path, sha256)), None)
