from contextlib import suppress

import psutil
import pytest
from support.jobs.antics import KIND, Antic
from support.servers import wait_until

from ocrtriage.errors import OcrtriageError
from ocrtriage.workers.base import JobKind, Limits
from ocrtriage.workers.local import LocalRunner


def run(jobs, *, workers=1, stall=60, memory=512, **options):
    with LocalRunner(KIND, workers, Limits(stall, memory), **options) as runner:
        outcomes = list(runner.run(jobs))
    assert len(outcomes) == len(jobs)
    return {outcome.job: outcome.problem or outcome.result for outcome in outcomes}


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(
    ("culprit", "limits", "code", "cause"),
    [
        (Antic("crash"), {}, "crash", "SIGSEGV"),
        (Antic("hang"), {"stall": 1}, "timeout", "no progress for 1 seconds"),
        (Antic("swell", "150"), {"memory": 128}, "memory", "128 MB"),
        (Antic("swell", "100000"), {"memory": 128}, "memory", "128 MB"),
        (Antic("raise"), {}, "error", r"ValueError: bad \udcff name"),
    ],
)
def test_a_fault_costs_only_its_own_job(culprit, limits, code, cause):
    others = [Antic("echo", str(number)) for number in range(6)]
    outcomes = run([*others[:3], culprit, *others[3:]], **limits)
    problem = outcomes.pop(culprit)
    assert (problem.code, cause in problem.message) == (code, True)
    assert outcomes == {job: job.value for job in others}


def test_a_long_job_that_makes_progress_is_left_alone():
    assert list(run([Antic("plod", "40")], stall=1).values()) == ["40"]


def test_workers_are_reused_and_end_with_the_runner():
    pids = set(run([Antic("pid", str(number)) for number in range(20)], workers=2).values())
    assert len(pids) == 2
    assert all(map(is_gone, pids))


def test_the_next_job_is_fetched_while_this_one_runs(tmp_path):
    flag = str(tmp_path / "fetched")
    assert set(run([Antic("await", flag), Antic("touch_early", flag)], stall=20).values()) == {flag}


def test_fetching_ahead_goes_on_while_fetches_are_slow(tmp_path):
    flag = str(tmp_path / "fetched")
    slow = [Antic("dawdle", str(number)) for number in range(20)]
    assert (
        run([*slow, Antic("await", flag), Antic("touch_early", flag)], stall=20)[Antic("await", flag)] == flag
    )


def test_a_job_can_ask_and_has_the_passwords_and_may_print():
    jobs = [Antic("chatter", "ok"), Antic("ask", "why"), Antic("passwords")]
    outcomes = run(jobs, passwords=["a", "b"], answer=lambda job, question: question.upper())
    assert list(outcomes.values()) == ["ok", "WHY", "a b"]


def test_jobs_are_taken_only_as_they_are_done():
    taken = []
    jobs = (taken.append(number) or Antic("echo") for number in range(1000))
    with LocalRunner(KIND, 1, Limits(60, 512)) as runner:
        next(runner.run(jobs))
    assert len(taken) == runner.capacity


def test_a_stopped_job_takes_its_programs_with_it(tmp_path):
    [problem] = run([Antic("spawn", str(tmp_path / "pids"))], stall=1).values()
    assert problem.code == "timeout"
    wait_until(lambda: all(map(is_gone, (tmp_path / "pids").read_text().split())))


def test_workers_and_their_programs_die_with_a_killed_supervisor(cli, tmp_path):
    supervisor = cli.python(
        "-c",
        "from support.jobs.antics import *; from ocrtriage.workers.local import *;"
        "list(LocalRunner(KIND, 1, Limits(600, 512)).run([Antic('spawn', 'pids')]))",
    )
    pids = wait_until(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text().split())
    supervisor.kill()
    wait_until(lambda: all(map(is_gone, pids)))


def test_a_worker_that_cannot_start_ends_the_run():
    runner = LocalRunner(JobKind("support.jobs.absent", int, int), 1, Limits(60, 512))
    with runner, pytest.raises(OcrtriageError, match=r"could not start.*support\.jobs\.absent"):
        list(runner.run([1]))
