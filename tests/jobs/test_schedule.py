from ocrtriage.jobs.recognise import ContentWork, Readings
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrResult, Reading, RepairPlan
from ocrtriage.model.results import Problem, Reason
from ocrtriage.settings import Settings, ocr_config_of
from ocrtriage.workers.base import Outcome, Runner

CONFIG = ocr_config_of(Settings(), "tesseract")


class SlowRepairs(Runner):
    """A repair ends only when nothing else runs, and mends the odd pages. One that has page 6 crashes.

    A repair of 100 pages only learns.
    """

    capacity = 4

    def __init__(self):
        self.running, self.ended, self.most_repairs = [], [], 0

    def submit(self, job):
        self.running.append(job)
        self.pending += 1
        self.most_repairs = max(self.most_repairs, sum(job.repairs for job in self.running))

    def collect(self, timeout):
        self.running.remove(job := min(self.running, key=lambda job: job.repairs))
        self.ended.append(job)
        self.pending -= 1
        if len(job.pages) == 100:
            return [Outcome(job, Readings([], unchecked=dict.fromkeys(job.pages, RepairPlan((), 0, ()))))]
        if job.repairs and 6 in job.pages:
            return [Outcome(job, problem=Problem("crash", ""))]
        pages = [page for page in job.pages if page % 2 or not job.repairs]
        return [Outcome(job, Readings([Reading(OcrResult.failed(page, "", "")) for page in pages]))]

    def close(self):
        pass


def content(name, count, reason=Reason.SCANNED, only=None):
    return ContentWork(name, dict.fromkeys(range(1, count + 1), reason), CONFIG, only)


def read(*contents, runner=None, **options):
    def places(name):
        return [] if name == "gone" else [Location(name.encode())]

    batches = read_contents(runner := runner or SlowRepairs(), contents, places, 4, **options)
    results = [(o.job.sha256, o.result) for outcomes in batches for o in outcomes if o.result]
    return runner.ended, sorted((name, page.result.page) for name, found in results for page in found.pages)


def test_other_files_are_read_during_a_repair_and_every_page_once():
    garbled = Reason.GARBLED_TEXT
    jobs, pages = read(content("font", 8, garbled), content("gone", 2, garbled), content("scan", 3))
    assert [job.sha256 for job in jobs[:4]] == ["scan", "scan", "scan", "font"]
    assert pages == [("font", page) for page in range(1, 9)] + [("scan", page) for page in range(1, 4)]
    assert [job.pages for job in jobs if job.sha256 == "font" and not job.repairs] == [(2,), (4,), (6,), (8,)]


def test_a_long_file_s_font_is_learned_once_and_tried_by_all_workers():
    jobs, pages = read(content("font", 100, Reason.GARBLED_TEXT), runner=(runner := SlowRepairs()))
    assert [len(job.pages) for job in jobs if job.repairs and not job.plans] == [100]
    assert runner.most_repairs == runner.capacity
    assert pages == [("font", page) for page in range(1, 101)]


def test_a_long_file_ends_in_single_pages():
    jobs, pages = read(content("long", 60))
    sizes = [len(job.pages) for job in jobs]
    assert (sizes[:5], sizes[-8:], len(pages)) == ([4] * 5, [1] * 8, 60)


def test_a_sample_learns_its_font_from_all_the_pages():
    jobs, _ = read(content("font", 4, Reason.GARBLED_TEXT, only=[2]))
    assert [(job.repairs, job.pages) for job in jobs] == [(True, (1, 2, 3, 4)), (False, (2,))]


def test_nothing_starts_after_a_stop():
    assert read(content("font", 2, Reason.GARBLED_TEXT), content("scan", 3), stopped=lambda: True) == ([], [])
