import click

from ocrtriage.api.archive import Archive
from ocrtriage.cli import options, replacing
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.terminal import show
from ocrtriage.settings import load_settings
from ocrtriage.wording import command_line, printable

_WORDS = replacing.Words(
    question="Replace them?",
    will_exchange="To be backed up, and replaced by their searchable copies ({}):",
    will_do_to_images="To get a searchable PDF beside them ({}):",
    exchanged="Replaced {}.",
    done_to_images="Put a PDF beside {}.",
)


@click.command("replace")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--backup", required=True, type=click.Path(), metavar="DIR", help="Keep the originals here.")
@options.list_only
@options.yes
@options.password_file
@options.jobs
@options.catalog
def command(paths: tuple[str, ...], backup: str, dry_run: bool, yes: bool, **flags: object) -> None:
    """Put searchable copies in their originals' places.

    Run it after `ocr`. A PDF is replaced only once its backup is on disk and its copy has been
    compared with it. An image gets a PDF beside it. PATH limits it to some files or folders.
    `restore` takes it back.

    \b
    Examples:
      ocrtriage replace --backup /srv/originals --dry-run
      ocrtriage replace --backup /srv/originals /srv/archive/client-17
    """
    settings = load_settings(flags)
    with ProgressBar() as progress:
        archive = Archive(settings=settings, progress=progress)
        report = replacing.run(
            lambda confirm: archive.replace(*paths, backup=backup, dry_run=dry_run, confirm=confirm),
            _WORDS,
            progress,
            yes=yes,
            dry_run=dry_run,
        )
    if report.files and not dry_run:
        show([f"The originals are in {printable(backup)}. To undo: {command_line('restore', settings)}"])
