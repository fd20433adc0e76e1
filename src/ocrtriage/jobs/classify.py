"""Read, hash and classify the file at one location."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from msgspec import Struct, field
from msgspec.structs import replace

from ocrtriage.detect import identity
from ocrtriage.document.classify import classify_file
from ocrtriage.document.opening import OpenFile
from ocrtriage.formats.content import Content, ReadError
from ocrtriage.formats.file_types import FileKind, is_named_pdf
from ocrtriage.formats.sniffing import not_a_pdf, sniff
from ocrtriage.jobs.batches import lost_its_worker
from ocrtriage.jobs.native_text import BATCH_PAGES, Extraction, ExtractJob, extract_from
from ocrtriage.jobs.opening import open_file
from ocrtriage.model.locations import Location
from ocrtriage.model.results import Result, Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import UnpackLimits
from ocrtriage.sources.reading import read_content
from ocrtriage.workers.base import Context, JobKind, Outcome, Runner


class ClassifyJob(Struct, frozen=True, omit_defaults=True):
    """A file to classify.

    The worker asks, with the hash, whether to classify the content. Only the answer False stops it.
    """

    location: int
    """The location's id in the catalog, or 0 without one."""
    uri: bytes
    settings: DetectionSettings
    stated_sha256: str | None = None
    stated_size: int | None = None
    known: tuple[str, ...] = ()
    """Hashes that this file may have and that need no classifying, for a worker that cannot ask."""
    unique_size: int | None = None
    """Its listed size, if no other content has it. Then the worker need not ask whether it is a duplicate."""
    members: tuple[bytes, ...] = ()
    """For a member, the names that lead to it. Its hash is stated, and the worker does not ask."""
    byte_budget: int | None = None
    unpack_limits: UnpackLimits = field(default_factory=UnpackLimits)
    locked: bool = False
    """Tells a remote worker that this member lies in a file that needs a password."""
    places: tuple[Location, ...] = ()
    """Where to look for the stated hash, in place of `uri`. The worker does not ask."""
    sample: int | None = None
    with_text: bool = False
    """Also do the `ExtractJob` that would follow, while the file is at hand. Run it with `run_jobs`."""
    with_properties: bool = False

    @property
    def place(self) -> Location:
        return Location(self.uri, self.members)


class Classified(Struct, frozen=True, omit_defaults=True):
    marker: str | None = None
    sha256: str | None = None
    size: int | None = None
    result: Result | None = None
    """None if the content is classified already, or by another job."""
    holds_for_copies: bool = False
    """Whether identical files share the result. False if it depends on the name, the place or the moment."""
    extraction: Extraction | None = None


def _revision(job: ClassifyJob) -> str:
    text = f"detector revision {identity.REVISION} ({identity.fingerprint(job.settings)})"
    missing = identity.missing_languages(job.settings)
    return text + (f", no Tesseract data for {'+'.join(missing)}" if missing else "")


KIND = JobKind(__name__, ClassifyJob, Classified, ahead=1, batch_size=16, revision=_revision)


def run_jobs(
    runner: Runner[ClassifyJob, Classified],
    jobs: Iterable[ClassifyJob],
    on_tick: Callable[[], None] = lambda: None,
) -> Iterator[Outcome[ClassifyJob, Classified]]:
    """As `Runner.run`. Text that kills a worker must not cost its file the verdict."""
    for outcome in runner.run(jobs, on_tick):
        if outcome.job.with_text and lost_its_worker(outcome):
            runner.submit(replace(outcome.job, with_text=False))
        else:
            yield outcome


def fetch(job: ClassifyJob, context: Context) -> Content | Classified | None:
    """Read and hash the file.

    Returns its content if that must be classified, or else the job's final result. None for a job with
    `members` or `places`, whose file `run` opens.
    """
    if (
        job.members or job.places
    ):  # unpacking uses parsers, which must stay out of the thread that fetches ahead
        return None
    named_pdf = is_named_pdf(job.uri)

    def is_supported(head: bytes) -> bool:
        return sniff(head, named_pdf).kind is not FileKind.OTHER

    def wanted(head: bytes) -> bool:
        return named_pdf or job.stated_sha256 is not None or is_supported(head)

    try:
        content = read_content(job.uri, wanted, context.heartbeat, context.s3)
    except ReadError as error:
        return Classified(result=Result(verdict=Verdict.FAILED, error=error.problem))
    result = _mismatch(job, content)
    if result is None and not is_supported(content.head):
        result = not_a_pdf(content.head, named_pdf)
    if result is None and _must_classify(job, content, context):
        return content
    content.file.close()
    return Classified(content.marker, content.sha256, content.size, result)


def run(job: ClassifyJob, context: Context, fetched: Content | Classified | None) -> Classified:
    """Classify the fetched content, or else unpack or open it first."""
    if isinstance(fetched, Classified):
        return fetched
    if fetched:
        with closing(OpenFile(fetched, is_named_pdf(job.uri))) as file:
            return _classify(job, file, context)
    try:
        file = open_file(job.stated_sha256 or "", job.places or (job.place,), context)
    except ReadError as error:
        return Classified(
            sha256=job.stated_sha256, result=Result(verdict=Verdict.FAILED, error=error.problem)
        )
    return _classify(job, file, context)


def _classify(job: ClassifyJob, file: OpenFile, context: Context) -> Classified:
    result = classify_file(
        file,
        job.settings,
        job.unpack_limits,
        context.passwords,
        context.heartbeat,
        sample=job.sample,
        byte_budget=job.byte_budget,
        with_properties=job.with_text and job.with_properties,
    )
    holds = result.verdict is not Verdict.FAILED
    text = _extraction(job, file, result, context) if job.with_text else None
    return Classified(file.content.marker, result.sha256, result.size, result, holds, text)


def _extraction(job: ClassifyJob, file: OpenFile, result: Result, context: Context) -> Extraction | None:
    """None where the caller has a say: a password may protect the text, or OCR may read annotations."""
    may_be_protected = result.needed_password or any(at.members for at in (job.place, *job.places))
    if may_be_protected or result.pages_needing_ocr or not 0 < len(result.pages) <= BATCH_PAGES:
        return None
    # PDFium's one substitute font keeps the shape in which this process last drew it, which moves words.
    if file.has_substitute_font:
        return None
    pages = tuple(page.number for page in result.pages)
    try:
        return extract_from(file, ExtractJob("", (), pages, frozenset(), job.with_properties), context)
    except MemoryError:
        raise
    except Exception:  # the job that follows meets it again, and reports it
        return None


def _must_classify(job: ClassifyJob, content: Content, context: Context) -> bool:
    """Whether this job is to classify the content: it is not known, and no other job has claimed it."""
    if content.size == job.unique_size:
        return True
    return content.sha256 not in job.known and context.ask(content.sha256) is not False


def _mismatch(job: ClassifyJob, content: Content) -> Result | None:
    """A FAILED result if the file's size or hash is not what the manifest states."""
    for name, stated, found in (
        ("size", job.stated_size, content.size),
        ("sha256", job.stated_sha256, content.sha256),
    ):
        if stated is not None and stated != found:
            return Result.unclassified(
                Verdict.FAILED, "mismatch", f"its {name} is {found}, and the manifest says {stated}"
            )
    return None
