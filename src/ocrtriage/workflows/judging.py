"""From a file's content to its result."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.results import Result
from ocrtriage.sources.content import Content
from ocrtriage.sources.file_types import may_be_pdf, not_a_pdf


def judge_content(
    content: Content,
    named_pdf: bool,
    settings: DetectionSettings,
    passwords: Sequence[str] = (),
    sample: int | None = None,
    on_page: Callable[[], None] = lambda: None,
) -> Result:
    """Judge it in this process, and close it."""
    with content.file:
        if may_be_pdf(content.head, named_pdf):
            from ocrtriage.detect.judge import judge

            result = judge(content.file, settings, passwords, sample, on_page=on_page)
        else:
            result = not_a_pdf(content.head, named_pdf)
    return replace(result, sha256=content.sha256, size=content.size)
