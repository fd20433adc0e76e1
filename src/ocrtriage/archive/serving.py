"""A worker that takes jobs from a broker."""

from collections.abc import Callable
from typing import Any

from ocrtriage.archive.protection import RedactingRunner
from ocrtriage.errors import UsageError
from ocrtriage.jobs import audit, classify, recognise
from ocrtriage.jobs.running import limits_of
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.system import usable_cores
from ocrtriage.workers.base import JobKind, Runner
from ocrtriage.workers.broker.messages import Terms
from ocrtriage.workers.local import LocalRunner

HANDLERS = (classify.KIND.handler, recognise.KIND.handler, audit.KIND.handler)
"""All that a broker's message can make this machine run."""


def serve(settings: Settings, say: Callable[[str], None], name: str | None = None) -> None:
    """Be a worker behind `settings.broker`, with this machine's own limits and passwords."""
    if not settings.broker:
        raise UsageError("A worker needs --broker URL, or OCRTRIAGE_BROKER.")
    from ocrtriage.workers.broker.worker import Worker

    load_passwords(settings)  # a bad file is better found now than with the first job
    slots = settings.jobs or usable_cores()

    def open_for(kind: JobKind[Any, Any], terms: Terms) -> Runner[Any, Any]:
        # Other jobs answer with a page's text. With no password, they cannot give a protected one's.
        passwords = load_passwords(settings) if terms.protected_text or kind is classify.KIND else ()
        runner = LocalRunner(kind, slots, limits_of(settings), passwords, s3=terms.s3)
        return RedactingRunner(runner) if passwords and not terms.protected_text else runner

    Worker(settings.broker, HANDLERS, open_for, slots, say, name).serve()
