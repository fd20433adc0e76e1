"""Get the searchable copy of one content, and prove that it may take the original's place."""

import os
import shutil
from contextlib import closing, suppress

from msgspec import Struct

from ocrtriage.document.classify import classify_file
from ocrtriage.document.opening import OpenFile
from ocrtriage.formats.content import ReadError
from ocrtriage.formats.file_types import PDF
from ocrtriage.jobs import copy
from ocrtriage.jobs.copy import CopyJob
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.results import Result
from ocrtriage.model.unpack_limits import UnpackLimits
from ocrtriage.pdf.seal import read_seal
from ocrtriage.sources.reading import hash_file, read_content
from ocrtriage.system import is_disk_full
from ocrtriage.workers.base import Context, JobKind


class ReplacementJob(Struct, frozen=True, kw_only=True):
    copy: CopyJob
    original: Result
    written: dict[str, bytes]
    """Up-to-date copies in output folders, by their hashes. One that is intact is used."""
    unpack_limits: UnpackLimits


class Checked(Struct, frozen=True, kw_only=True):
    """The result of making a copy and comparing it with its original."""

    disk_full: bool = False
    refusal: str | None = None
    """Why there is no copy."""
    difference: str | None = None
    """Why it must not replace the original."""
    result: Result | None = None
    """The classification of the copy, which lies at `job.copy.part`."""
    readings: tuple[OcrResult, ...] = ()
    """The OCR results that went into the copy, restated for the copy's own pages."""


KIND = JobKind(__name__, ReplacementJob, Checked, batch_size=0)


def run(job: ReplacementJob, context: Context) -> Checked:
    """Make or reuse the copy, classify it, and compare it with the original page by page."""
    from ocrtriage.document.comparison import first_difference, reading_for_copy
    from ocrtriage.pdf.document import PdfiumDocument

    try:
        if not _take_written(job) and (refusal := copy.write_part(job.copy, context)[0].refusal):
            return Checked(refusal=refusal)
    except OSError as error:
        if not is_disk_full(error):
            raise
        return Checked(disk_full=True)
    if not _holds_original(job):
        return Checked(difference="its copy would have to be written anew")
    source = open_pdf(job.copy.sha256, job.copy.sources, context)
    readings, passwords = {read.page: read for _, read in job.copy.read}, context.passwords
    with closing(OpenFile(read_content(job.copy.part, heartbeat=context.heartbeat), True)) as file:
        result = classify_file(file, job.copy.detection, job.unpack_limits, passwords, context.heartbeat)
        if difference := _unlike(job.original, result):
            return Checked(difference=difference)
        with (
            PdfiumDocument(source, passwords) as before,
            PdfiumDocument(file.content.file, passwords) as after,
        ):
            if difference := first_difference(before, after, job.original.pages, readings, context.heartbeat):
                return Checked(difference=difference)
            rematched = tuple(
                reading_for_copy(after, before, job.original.pages[read.page - 1], read)
                for read in readings.values()
                if read.adds_text
            )
    return Checked(result=result, readings=rematched)


def _take_written(job: ReplacementJob) -> bool:
    """Copy an intact file of `job.written` to `job.copy.part`. Returns False if there is none."""
    part = job.copy.part
    for digest, path in job.written.items():
        with suppress(OSError, ReadError):
            shutil.copyfile(path, part)
            if hash_file(part).sha256 == digest and _holds_original(job):
                return True
        with suppress(FileNotFoundError):
            os.unlink(part)  # noqa: PTH108
    return False


def _holds_original(job: ReplacementJob) -> bool:
    """Whether the copy's seal says that it starts with the whole original, which is all `restore` needs.

    An image's copy need not, since the image stays where it is.
    """
    with open(job.copy.part, "rb") as file:  # noqa: PTH123
        seal = read_seal(file)
    size = job.original.size if job.original.media_type == PDF.media_type else 0
    return seal == (size, job.copy.sha256)


def _unlike(original: Result, result: Result) -> str | None:
    """Say how the copy's classification shows it to be worse than the original, if it does."""
    if not result.verdict.judged or result.damaged:
        return "its copy cannot be read in full"
    if {(m.name, m.sha256) for m in original.members} != {(m.name, m.sha256) for m in result.members}:
        return "its copy has other attachments"
    return None
