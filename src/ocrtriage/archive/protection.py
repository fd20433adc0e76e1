"""Keeping protected files' words out of a broker.

Words could travel as a page's text, as the name of a member that a password hides, or quoted in an error.
The coordinator keeps each job that it knows to hold any. A scan cannot know beforehand, so there the
worker checks its answers too.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.members import lock_on, open_places
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.jobs.batches import B
from ocrtriage.jobs.classify import Classified, ClassifyJob
from ocrtriage.model.results import Problem, Result
from ocrtriage.ocr.engines import AUDIT_ENGINE, open_engine
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.workers.base import Outcome, Runner
from ocrtriage.workers.split import HANDED_BACK

# Their messages are our own sentences. Any other may hold what a parser said, and parsers quote their input.
_QUOTE_NOTHING = frozenset(
    {
        *("archived", "changed", "not_found", "permission", "no_space", "mismatch", "timeout", "memory"),
        *("password_needed", "locked_document", "missing_extra", "xfa_form", "compression", "mac_metadata"),
        *("empty", "not_pdf", "truncated", "no_pages", "too_deep", "too_many", "too_large"),
    }
)
_WITHHELD = (
    "the details stay out of the broker, since they may quote a locked file. To see them, run"
    " `ocrtriage explain` on it where the worker runs"
)


def pages_job_for_broker(catalog: Catalog, job: B) -> B | None:
    """The job as it may go to a broker, naming only unprotected locations.

    None if it must stay here. A content that also lies in the open is no secret, but its name inside a locked
    file may be.
    """
    places = open_places(catalog, job.sha256, len(job.locations))
    return replace(job, locations=places) if places else None


def classify_job_for_broker(catalog: Catalog, job: ClassifyJob) -> ClassifyJob | None:
    """The job as it may go to a broker, or None if a password hides the member's name."""
    if not job.members:
        return job
    lock = lock_on(catalog, job.location)
    return None if lock.covers_name else replace(job, locked=lock.covers_content)


def check_can_read_here(catalog: Catalog, contents: Iterable[str], settings: Settings, language: str) -> None:
    """Raise unless this machine can read the protected contents, which an audit keeps from the broker."""
    if all(open_places(catalog, sha256, 1) for sha256 in contents):
        return
    rule = "Protected files are read on this machine, so that their text stays out of the broker"
    if not load_passwords(settings):
        raise UsageError(f"{rule}. Give --password-file here.")
    try:
        open_engine(AUDIT_ENGINE, language)
    except OcrtriageError as error:
        raise OcrtriageError(f"{rule}, and it is not ready for that: {error}") from None


def redact_outcome(outcome: Outcome[ClassifyJob, Classified]) -> Outcome[ClassifyJob, Classified]:
    """Strip a remote worker's answer of whatever might quote a protected file.

    After an error nobody knows whether a password was used, so every error is stripped.
    """
    job, finding = outcome.job, outcome.result
    if finding is None:
        return Outcome(job, problem=_without_quotes(outcome.problem))
    if (result := finding.result) is None:
        return outcome
    if not (job.locked or result.needed_password):
        return Outcome(job, replace(finding, result=replace(result, error=_without_quotes(result.error))))
    if result.members and (job.locked or result.media_type != "application/zip"):
        return Outcome(job, problem=HANDED_BACK)
    return Outcome(job, replace(finding, result=_with_plain_errors(result)))


def _with_plain_errors(result: Result) -> Result:
    members = (replace(m, result=m.result and _with_plain_errors(m.result)) for m in result.members)
    return replace(result, error=_without_quotes(result.error), members=tuple(members))


def _without_quotes(problem: Problem | None) -> Problem | None:
    """Replace an error's message with a fixed one, unless it is known to quote nothing from the file."""
    return problem if problem is None or problem.code in _QUOTE_NOTHING else Problem(problem.code, _WITHHELD)


class RedactingRunner(Runner[Any, Any]):
    """Wraps the runner of a remote worker that has passwords, so that its answers quote no protected file."""

    def __init__(self, runner: Runner[ClassifyJob, Classified]) -> None:
        self._runner, self.capacity = runner, runner.capacity

    def submit(self, job: ClassifyJob) -> None:
        self._runner.submit(job)
        self.pending = self._runner.pending

    def collect(self, timeout: float) -> list[Outcome[ClassifyJob, Classified]]:
        outcomes = self._runner.collect(timeout)
        self.pending = self._runner.pending
        return list(map(redact_outcome, outcomes))

    def close(self) -> None:
        self._runner.close()
