"""What travels through the broker. It is JSON, and holds no password."""

from typing import Any

from msgspec import Raw, Struct

from ocrtriage.model.locations import USUAL_ACCESS, S3Access
from ocrtriage.model.results import Problem
from ocrtriage.workers.base import J, JobKind

FORMAT = 2
"""Raise it when a worker that ignored a new field would do wrong."""


def revision_of(kind: JobKind[J, Any], job: J) -> str:
    """The versions of code, data and messages that a worker must share with its coordinator."""
    return f"{kind.revision_for(job)}, message format {FORMAT}"


class Terms(Struct, frozen=True):
    """What the user of a run allows its workers."""

    s3: S3Access = USUAL_ACCESS
    protected_text: bool = False
    """Answers may hold the words of password-protected files."""


USUAL_TERMS = Terms()


class Batch(Struct):
    """From a coordinator to any worker. Jobs stay undecoded until the revisions are known to match."""

    reply_to: str
    """The coordinator's own queue."""
    handler: str
    revision: str
    report_seconds: float
    """How often the coordinator wants to hear that the jobs are still in hand."""
    jobs: dict[int, Raw]
    """By ticket."""
    terms: Terms = USUAL_TERMS


class Finished(Struct, array_like=True):
    ticket: int
    result: Raw
    problem: Problem | None


class Report(Struct, omit_defaults=True):
    """From a worker to one coordinator."""

    worker: str
    slots: int
    finished: list[Finished] = []
    holding: list[int] = []
    returned: list[int] = []
    """Jobs that another worker must do."""
    refusal: str | None = None
    """Why this worker can do none of them."""
