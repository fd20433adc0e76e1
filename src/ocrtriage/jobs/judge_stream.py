"""Classify content that the calling process holds."""

from typing import BinaryIO

from msgspec import Struct

from ocrtriage.document.classify import Judge
from ocrtriage.model.results import Result
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import UnpackLimits
from ocrtriage.sources.content import BLOCK_BYTES, Content, copy_blocks
from ocrtriage.workers.base import Context, JobKind


class StreamJob(Struct, frozen=True):
    head: bytes
    """The first block. The worker asks for the rest, by offset and length."""
    size: int
    named_pdf: bool
    settings: DetectionSettings
    passwords: tuple[str, ...]
    sample: int | None
    unpack_limits: UnpackLimits


KIND = JobKind(__name__, StreamJob, Result, batch_size=0)


def received(head: bytes, size: int, context: Context) -> BinaryIO:
    """The worker's copy of the caller's content."""
    rest = (context.ask((offset, BLOCK_BYTES)) for offset in range(len(head), size, BLOCK_BYTES))
    return copy_blocks(head, rest)


def run(job: StreamJob, context: Context) -> Result:
    content = Content(received(job.head, job.size, context), job.head, None, job.size)
    with content.file:
        judge = Judge(job.settings, job.unpack_limits, job.passwords, job.sample, context.heartbeat)
        return judge.whole(content, job.named_pdf)
