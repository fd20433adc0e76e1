import click

from ocrtriage.api.archive import Archive
from ocrtriage.cli import options, replacing
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.settings import load_settings

_WORDS = replacing.Words(
    question="Restore them?",
    will_exchange="To get their originals back ({}):",
    will_do_to_images="To lose the PDF that was put beside them ({}):",
    exchanged="Restored {}. Backups are not removed.",
    done_to_images="Removed the PDF beside {}.",
)


@click.command("restore")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--backup", type=click.Path(), metavar="DIR", help="Where the backup is, if it has moved.")
@options.list_only
@options.yes
@options.catalog
def command(paths: tuple[str, ...], backup: str | None, dry_run: bool, yes: bool, **flags: object) -> None:
    """Put back the originals that `replace` took away.

    Each comes back byte for byte. A file that was edited since is left alone, and named.
    PATH limits it to some files or folders, and then it needs neither catalog nor backup.

    \b
    Examples:
      ocrtriage restore --dry-run
      ocrtriage restore /srv/archive/client-17
    """
    with ProgressBar() as progress:
        archive = Archive(settings=load_settings(flags), progress=progress)
        replacing.run(
            lambda confirm: archive.restore(*paths, backup=backup, dry_run=dry_run, confirm=confirm),
            _WORDS,
            progress,
            yes=yes,
            dry_run=dry_run,
        )
