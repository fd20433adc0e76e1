"""One file and its members, taken through the pipeline's jobs by the calling process."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from msgspec.structs import replace

from ocrtriage.document.members import walk_members
from ocrtriage.formats.content import Content
from ocrtriage.jobs import classify, markdown, native_text, recognise
from ocrtriage.jobs.batches import B, run_batches
from ocrtriage.jobs.schedule import read_one_content
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, Reading
from ocrtriage.model.results import Member, Reason, Result, Verdict
from ocrtriage.settings import Settings, detection_part, s3_access_of, unpack_limits_of
from ocrtriage.system import usable_cores
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.workers.base import J, JobKind, KeptOpen, Limits, Outcome, R, Runner
from ocrtriage.workers.inline import InlineRunner

if TYPE_CHECKING:
    from ocrtriage.workers.local import LocalRunner


class Target(NamedTuple):
    """A content, and where a job finds it."""

    sha256: str
    locations: tuple[Location, ...]


class FileSession:
    """Runs jobs on one file and its members.

    `held` is a file that the caller has read and will close: workers ask for its blocks.
    """

    def __init__(
        self,
        settings: Settings,
        passwords: Sequence[str],
        held: Content | None = None,
        *,
        isolate: bool = True,
    ) -> None:
        self.settings, self._held, self._isolate = settings, held, isolate
        self._passwords = (passwords,) if isinstance(passwords, str) else tuple(passwords)
        self._stack, self._kept = ExitStack(), KeptOpen()
        self._stack.callback(self._kept.close)
        self._borrowed: LocalRunner[Any, Any] | None = None
        self._kind: object = None
        self._extracted: dict[str | None, native_text.Extraction | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *ending: Any) -> None:
        self._stack.__exit__(*ending)

    def classify_held(
        self, location: Location, sample: int | None = None, *, with_text: bool = False
    ) -> Result:
        """Classify the held file and its members. `with_text` says that `native_text` will follow."""
        assert self._held
        result = self.classify(
            location, self._held.sha256, self._held.size, sample=sample, with_text=with_text
        )
        return self.with_members(location, result, sample)

    def classify(
        self,
        location: Location,
        sha256: str | None = None,
        size: int | None = None,
        *,
        byte_budget: int | None = None,
        sample: int | None = None,
        with_text: bool = False,
    ) -> Result:
        """Classify a file's own pages. The hash must be given for a member, and for the held file."""
        if sha256 and (known := self.known(sha256)):
            return self.on_result(location, known)
        job = classify.ClassifyJob(
            0,
            location.uri,
            detection_part(self.settings),
            sha256,
            byte_budget=byte_budget,
            unpack_limits=unpack_limits_of(self.settings),
            places=(location,) if sha256 else (),
            sample=sample,
            with_text=with_text,
        )
        [outcome] = classify.run_jobs(self._runner(classify.KIND), [job])
        found = outcome.result or classify.Classified()
        self._extracted[found.sha256] = found.extraction
        result = found.result or (self.known(found.sha256) if found.sha256 else None)
        result = result or Result(verdict=Verdict.FAILED, error=outcome.problem)
        result = replace(result, sha256=sha256 or found.sha256, size=size if sha256 else found.size)
        return self.on_result(location, result)

    def classify_member(
        self, location: Location, member: Member, byte_budget: int, sample: int | None = None
    ) -> Result:
        """The member's result if unpacking already gave it one, or else that of classifying its own pages."""
        if member.result:
            return replace(member.result, sha256=member.sha256, size=member.size)
        return self.classify(location, member.sha256, member.size, byte_budget=byte_budget, sample=sample)

    def with_members(self, location: Location, result: Result, sample: int | None = None) -> Result:
        """Classify a container's members at every depth, and return its result with theirs."""
        limits = unpack_limits_of(self.settings)
        return walk_members(location, result, partial(self.classify_member, sample=sample), limits)

    def known(self, sha256: str) -> Result | None:
        """A hook that returns a stored result for this hash, to save classifying it. None by default."""
        return None

    def on_result(self, location: Location, result: Result) -> Result:
        """A hook that may replace each file's result. It gets a container's before its members'."""
        return result

    def recognise(self, target: Target, pages: Mapping[int, Reason], config: OcrConfig) -> dict[int, Reading]:
        """OCR these pages. One that cannot be read gets a failed result. Raises EngineError."""
        if not pages:
            return {}
        work, found = recognise.ContentWork(target.sha256, pages, config), {}
        for outcome in read_one_content(self._runner(recognise.KIND), work, target.locations):
            for reading in recognise.readings_of(outcome).pages:
                found[reading.result.page] = reading
                self.on_reading(target, reading, config)
        return {page: found[page] for page in pages}

    def on_upload(self, target: Target, page: int, config: OcrConfig) -> None:
        """A hook that is called before a page is sent to a remote engine."""

    def on_reading(self, target: Target, reading: Reading, config: OcrConfig) -> None:
        """A hook that is called as each page is read."""

    def native_text(
        self, target: Target, pages: Sequence[int], recognised: Collection[int]
    ) -> dict[int, native_text.Extracted]:
        """Extract these pages' native text, without the annotations of those that OCR has `recognised`."""
        if not recognised and (ready := self._extracted.pop(target.sha256, None)):
            return {page.page: page for page in ready.pages}
        job, found = native_text.ExtractJob(*target, tuple(pages), frozenset(recognised)), {}
        for outcome in self._run_batches(native_text.KIND, [job]):
            cause = outcome.problem.message if outcome.problem else None
            lost = (native_text.Extracted(number, "", cause) for number in outcome.job.pages)
            for page in outcome.result.pages if outcome.result else lost:
                found[page.page] = page
        return found

    def markdown(
        self, target: Target, inputs: Sequence[PageInput], *, compact: bool = False, words: bool = False
    ) -> Iterator[Outcome[markdown.ConvertJob, list[PageMarkdown]]]:
        """Convert these pages to Markdown, and yield the jobs' outcomes. `words` adds layout trees."""
        by_page = {page.classified.number: page for page in inputs}
        return self._run_batches(
            markdown.KIND, [markdown.ConvertJob(*target, tuple(by_page), by_page, compact, words)]
        )

    def run(self, kind: JobKind[J, R], jobs: Iterable[J]) -> Iterator[Outcome[J, R]]:
        return self._runner(kind).run(jobs)

    def _run_batches(self, kind: JobKind[B, R], jobs: Iterable[B]) -> Iterator[Outcome[B, R]]:
        return (outcome for outcomes in run_batches(self._runner(kind), jobs) for outcome in outcomes)

    def _runner(self, kind: JobKind[J, R]) -> Runner[J, R]:
        """The runner for this kind of job: in this process, or borrowed workers that are set up for it."""
        settings, s3 = self.settings, s3_access_of(self.settings)
        if not self._isolate:
            return InlineRunner(kind, self._passwords, self._answer, s3, self._kept)
        if self._borrowed is None:
            from ocrtriage.workers.pool import borrowed_runner

            limits = Limits(settings.stall_seconds, settings.memory_limit_mb)
            self._borrowed = self._stack.enter_context(borrowed_runner(kind, limits))
        if self._kind is not kind:
            self._kind, jobs = kind, (settings.jobs or usable_cores()) if kind is recognise.KIND else 1
            self._borrowed.set_up(kind, jobs, self._passwords, self._answer, s3)
        return self._borrowed

    def _answer(self, job: object, question: str | int | list[int]) -> bool | bytes:
        """Answer a worker: whether to classify a hash, whether to send a page, or the held file's bytes."""
        if isinstance(question, int):
            assert isinstance(job, recognise.RecogniseJob)
            self.on_upload(Target(job.sha256, job.locations), question, job.config)
            return True
        if isinstance(question, str):
            return self.known(question) is None
        assert self._held
        self._held.file.seek(question[0])
        return self._held.file.read(question[1])
