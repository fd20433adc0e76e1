from ocrtriage.jobs.batches import PageBatch, run_batches
from ocrtriage.jobs.native_text import ExtractJob
from ocrtriage.model.results import Problem
from ocrtriage.workers.base import Outcome, Runner


class CrashesOnPage5(Runner):
    capacity = 2

    def __init__(self):
        self.jobs = []

    def submit(self, job):
        self.jobs.append(job)
        self.pending += 1

    def collect(self, timeout):
        job = self.jobs.pop(0)
        self.pending -= 1
        return [Outcome(job, problem=Problem("crash", "")) if 5 in job.pages else Outcome(job, "read")]

    def close(self):
        pass


def test_a_page_that_kills_its_worker_costs_only_itself():
    batches = [PageBatch("a", (), tuple(range(1, 8))), PageBatch("a", (), (8, 9))]
    outcomes = [outcome for ready in run_batches(CrashesOnPage5(), batches) for outcome in ready]
    assert [outcome.job.pages for outcome in outcomes if outcome.problem] == [(5,)]
    assert sorted(page for outcome in outcomes for page in outcome.job.pages) == list(range(1, 10))


def test_it_does_not_cost_its_file_s_properties():
    job = ExtractJob("a", (), (4, 5), frozenset(), properties=True)
    done = [o.job for ready in run_batches(CrashesOnPage5(), [job]) for o in ready if o.result]
    assert sorted((job.pages, job.properties) for job in done) == [((), True), ((4,), False)]
