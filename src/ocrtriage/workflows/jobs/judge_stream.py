"""Judge content that the calling process holds."""

from typing import BinaryIO

from msgspec import Struct

from ocrtriage.containment import Allowance
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.results import Result
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.sources.content import BLOCK_BYTES, Content, copy_blocks
from ocrtriage.workflows.judging import Judge


class StreamJob(Struct, frozen=True):
    head: bytes
    """The first block. The worker asks for the rest, by offset and length."""
    size: int
    named_pdf: bool
    settings: DetectionSettings
    passwords: tuple[str, ...]
    sample: int | None
    allowance: Allowance


KIND = JobKind(__name__, StreamJob, Result, batch_size=0)


def received(head: bytes, size: int, context: Context) -> BinaryIO:
    """The worker's copy of the caller's content."""
    rest = (context.ask((offset, BLOCK_BYTES)) for offset in range(len(head), size, BLOCK_BYTES))
    return copy_blocks(head, rest)


def run(job: StreamJob, context: Context) -> Result:
    content = Content(received(job.head, job.size, context), job.head, None, job.size)
    with content.file:
        judge = Judge(job.settings, job.allowance, job.passwords, job.sample, context.progress)
        return judge.whole(content, job.named_pdf)
