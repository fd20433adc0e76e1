import sys
from collections.abc import Iterator

import click

from ocrtriage.api.archive import Archive
from ocrtriage.archive.forget import Forgotten
from ocrtriage.cli import options
from ocrtriage.cli.terminal import ask_to_go_on, show
from ocrtriage.settings import load_settings
from ocrtriage.wording import counted, printable, shown_path


@click.command("forget")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.yes
@click.option("--prune", is_flag=True, help="Also remove these files' searchable copies.")
@options.catalog
def command(paths: tuple[str, ...], yes: bool, prune: bool, **flags: object) -> None:
    """Erase all that the catalog holds about files.

    A PATH is a file, a folder or an S3 prefix. Its names, verdicts, text and answers are erased.
    The files are not touched, so a later scan that meets them takes them in again.
    Whatever `extract --catalog` kept of files outside the archive goes too.

    \b
    Example:
      ocrtriage forget /srv/archive/client-17
    """

    def confirm(files: int) -> None:
        question = f"Erase {counted(files, 'file')} from the catalog{', and remove their copies' * prune}?"
        ask_to_go_on(question, "erased", yes=yes)

    done = Archive(settings=load_settings(flags)).forget(*paths, prune=prune, confirm=confirm)
    show(_lines(done))
    if done.copies_failed:
        sys.exit(1)


def _lines(done: Forgotten) -> Iterator[str]:
    removed = counted(done.copies_removed, "searchable copy", "searchable copies")
    yield f"Forgot {counted(done.files, 'file')}{f', and removed {removed}' if done.copies_removed else ''}."
    for heading, locations in (
        ("These files have the same content, so its text is still in the catalog:", done.duplicates),
        ("These files may have the same words, and their text is still in the catalog:", done.related),
        (
            "The PDFs that `replace` put beside the images are forgotten too. They still have the words,"
            " and `restore` removes them:",
            done.pdfs_beside,
        ),
        ("These searchable copies were kept. --prune removes those that were not edited:", done.copies_kept),
        (
            "These searchable copies lay in a folder that has gone. `status` says what to do:",
            done.copies_out_of_reach,
        ),
        ("These backups of replaced files were kept, and are yours to delete:", done.backups_kept),
    ):
        if locations:
            yield from ("", heading, *(f"  {shown_path(location)}" for location in locations))
    if done.copies_failed:
        yield "\nThese searchable copies could not be checked or removed. Mend the cause, and run this again:"
        yield from (f"  {shown_path(c.location)}: {printable(c.message)}" for c in done.copies_failed)
    yield "\nThe next folder or bulk export drops their text. Other exports are yours to delete."
