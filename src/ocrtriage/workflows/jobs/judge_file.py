"""Read, hash and judge the file at one location."""

from msgspec import Struct, field

from ocrtriage.containment import Allowance
from ocrtriage.detect import identity
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.locations import Location
from ocrtriage.results import Result, Verdict
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.sources.content import Content, ReadError, read_content
from ocrtriage.sources.file_types import Kind, is_named_pdf, not_a_pdf, sniff
from ocrtriage.workflows.judging import Judge
from ocrtriage.workflows.opening import open_member


class FileJob(Struct, frozen=True, omit_defaults=True):
    """The worker asks, with the hash, whether to judge the content. Only the answer False stops it."""

    location: int
    uri: bytes
    settings: DetectionSettings
    stated_sha256: str | None = None
    stated_size: int | None = None
    judged: tuple[str, ...] = ()
    """Hashes that this file may have and that need no judging, for a worker that cannot ask."""
    unique_size: int | None = None
    """The size that it was listed with, if no other content has it. Then there is no need to ask."""
    members: tuple[bytes, ...] = ()
    """For a member, the names that lead to it. Its hash is stated, and the worker does not ask."""
    room: int | None = None
    allowance: Allowance = field(default_factory=Allowance)
    locked: bool = False
    """Tells a remote worker that this member lies in a file that needs a password."""

    @property
    def place(self) -> Location:
        return Location(self.uri, self.members)


class Finding(Struct, frozen=True, omit_defaults=True):
    marker: str | None = None
    sha256: str | None = None
    size: int | None = None
    result: Result | None = None
    """None if the content is judged already, or by another job."""
    holds_for_copies: bool = False
    """False if the result depends on the name, the place or the moment."""


def _revision(job: FileJob) -> str:
    text = f"detector revision {identity.REVISION} ({identity.fingerprint(job.settings)})"
    missing = identity.missing_languages(job.settings)
    return text + (f", no Tesseract data for {'+'.join(missing)}" if missing else "")


KIND = JobKind(__name__, FileJob, Finding, ahead=1, batch_size=16, revision=_revision)


def fetch(job: FileJob, context: Context) -> Content | Finding | None:
    if job.members:  # unpacking uses parsers, which must stay out of the thread that fetches ahead
        return None
    named_pdf = is_named_pdf(job.uri)

    def is_judged(head: bytes) -> bool:
        return sniff(head, named_pdf).kind is not Kind.OTHER

    def wanted(head: bytes) -> bool:
        return named_pdf or job.stated_sha256 is not None or is_judged(head)

    try:
        content = read_content(job.uri, wanted, context.progress, context.s3)
    except ReadError as error:
        return Finding(result=Result(verdict=Verdict.FAILED, error=error.problem))
    result = _mismatch(job, content)
    if result is None and not is_judged(content.head):
        result = not_a_pdf(content.head, named_pdf)
    if result is None and _must_judge(job, content, context):
        return content
    content.file.close()
    return Finding(content.marker, content.sha256, content.size, result)


def run(job: FileJob, context: Context, fetched: Content | Finding | None) -> Finding:
    if isinstance(fetched, Finding):
        return fetched
    try:
        fetched = fetched or open_member(job.place, job.stated_sha256 or "", context)
    except ReadError as error:
        return Finding(sha256=job.stated_sha256, result=Result(verdict=Verdict.FAILED, error=error.problem))
    judge = Judge(job.settings, job.allowance, context.passwords, on_page=context.progress)
    with fetched.file:
        result = judge.alone(fetched, is_named_pdf(bytes(job.place)), job.room)
    return Finding(fetched.marker, fetched.sha256, fetched.size, result, result.verdict is not Verdict.FAILED)


def _must_judge(job: FileJob, content: Content, context: Context) -> bool:
    if content.size == job.unique_size:
        return True
    return content.sha256 not in job.judged and context.ask(content.sha256) is not False


def _mismatch(job: FileJob, content: Content) -> Result | None:
    for name, stated, found in (
        ("size", job.stated_size, content.size),
        ("sha256", job.stated_sha256, content.sha256),
    ):
        if stated is not None and stated != found:
            return Result.unjudged(
                Verdict.FAILED, "mismatch", f"its {name} is {found}, and the manifest says {stated}"
            )
    return None
