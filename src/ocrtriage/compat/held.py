"""One PDF, read once and held while steps are run on it."""

import os
import time
from collections.abc import Sequence
from typing import Any, Self, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from ocrtriage.api.inspection import PdfSource, rewound
from ocrtriage.compat import pdf_types
from ocrtriage.compat.pdf_types import Detection, Metadata, PageOcrReasons, PdfError
from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.file_types import may_be_pdf, not_a_pdf
from ocrtriage.jobs.stand_in_step import KIND, Detect, OnPage, Recognise, Step, StepJob
from ocrtriage.model.results import Result, Verdict
from ocrtriage.settings import Settings, detection_part, unpack_limits_of
from ocrtriage.sources.content import Content, spool
from ocrtriage.system import usable_cores

T = TypeVar("T")


class HeldPdf:
    """Every failure is a PdfError. `heartbeat` is called only for work in this process."""

    def __init__(
        self,
        source: PdfSource,
        settings: Settings,
        passwords: Sequence[str] = (),
        *,
        isolate: bool = True,
        heartbeat: OnPage = lambda: None,
    ) -> None:
        self.settings = settings
        self.workers = (settings.jobs or usable_cores()) if isolate else 1
        self._passwords = (passwords,) if isinstance(passwords, str) else tuple(passwords)
        self._isolate, self._heartbeat = isolate, heartbeat
        self._started = time.monotonic()
        self._content = _read(source)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._content.file.close()

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    def detect(self, sample: int | None = None) -> Detection:
        if sample is not None and sample < 1:
            raise ValueError("sample must be 1 or more")
        if self.settings.cross_check:
            from ocrtriage.detect.identity import check_tools

            check_tools(self.settings)
        content = self._content
        if not may_be_pdf(content.head, named_pdf=True):
            raise pdf_types.error_for(not_a_pdf(content.head, named_pdf=True))
        [(result, metadata)] = self.run(
            [Detect(detection_part(self.settings), sample, unpack_limits_of(self.settings))],
            tuple[Result, Metadata],
        )
        if not result.verdict.judged:
            raise pdf_types.error_for(result)
        pdf_type, confidence = pdf_types.type_of(result.pages, self.settings)
        flagged = [page for page in result.pages if page.needs_ocr]
        if not flagged and result.verdict is not Verdict.SKIP and result.members:
            pdf_type, confidence = pdf_types.PdfType.MIXED, 0.5  # for the sake of an attachment
        return Detection(
            pdf_type=pdf_type,
            confidence=confidence,
            page_count=result.page_count,
            pages_sampled=len(result.pages),
            pages_with_text=sum(pdf_types.has_usable_text(page, self.settings) for page in result.pages),
            ocr_recommended=result.verdict is not Verdict.SKIP,
            pages_needing_ocr=[page.number for page in flagged],
            ocr_reasons_by_page=[
                PageOcrReasons(page.number, [pdf_types.reason_name(page)]) for page in flagged
            ],
            has_encoding_issues=any(map(pdf_types.has_wrong_text, flagged)),
            processing_time_ms=self.elapsed_ms,
            result=replace(result, sha256=content.sha256, size=content.size),
            **asdict(metadata),
        )

    def run(self, steps: Sequence[Step], result_type: type[T]) -> list[T]:
        """The steps' results, in any order."""
        return self._run_isolated(steps, result_type) if self._isolate else list(map(self._run_here, steps))

    def _run_here(self, step: Step) -> Any:
        self._content.file.seek(0)
        try:
            return step.run(self._content.file, self._passwords, self._heartbeat)
        except MemoryError:
            raise _failure(step, "it needed more memory than there is") from None
        except Exception as error:
            cause = str(error) if isinstance(error, OcrtriageError) else f"{type(error).__name__}: {error}"
            raise _failure(step, cause) from error

    def _run_isolated(self, steps: Sequence[Step], result_type: type[T]) -> list[T]:
        from ocrtriage.workers.pool import lent_runner

        content, results = self._content, []
        assert content.size is not None
        jobs = [StepJob(content.head, content.size, self._passwords, step) for step in steps]
        with lent_runner(KIND, self.workers, self.settings, content.file) as runner:
            for outcome in runner.run(jobs):
                if outcome.problem:
                    raise _failure(outcome.job.step, outcome.problem.message)
                results.append(msgspec.convert(outcome.result, result_type))
        return results


def _failure(step: Step, cause: str) -> PdfError:
    return PdfError(f"{'OCR' if isinstance(step, Recognise) else 'PDF parsing'} error: {cause}")


def _read(source: PdfSource) -> Content:
    def wanted(head: bytes) -> bool:
        return may_be_pdf(head, named_pdf=True)

    try:
        if not isinstance(source, str | os.PathLike):
            return spool(rewound(source), wanted)
        with open(source, "rb", buffering=0) as file:  # noqa: PTH123
            return spool(file, wanted)
    except OSError as error:
        name = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        raise PdfError(f"IO error: {name}{error.strerror or error}") from error
