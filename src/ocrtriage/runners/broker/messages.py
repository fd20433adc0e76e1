"""What travels through the broker. It is JSON, and holds no password."""

from msgspec import Raw, Struct

from ocrtriage.results import Problem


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
