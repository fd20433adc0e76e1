import base64
import json
import signal
import socket
from pathlib import Path

import kombu
import pytest
import redis as redis_client
from amqp.exceptions import PreconditionFailed
from support.command import verdicts
from support.jobs.antics import KIND, Antic
from support.servers import PASSWORD, wait_until
from support.small_pdfs import CASES, locked_pdf, put, put_many, text_pdf

from ocrtriage.workers.broker.coordinator import BrokerRunner
from ocrtriage.workers.broker.link import WORK_QUEUE

LEASE = 2


def start_worker(cli, server, name, **options):
    return cli.python(
        "-c", f"from support.jobs.antics import serve; serve({server.url!r}, {name!r})", **options
    )


class Run:
    """A coordinator that the test steps by hand."""

    def __init__(self, server, jobs, lease=LEASE):
        self.said, self.outcomes, self.jobs = [], [], jobs
        self.runner = BrokerRunner(KIND, server.url, lease, self.said.append)
        for job in jobs:
            self.runner.submit(job)

    def until(self, condition):
        wait_until(lambda: self.outcomes.extend(self.runner.collect(0.05)) or condition())

    def heard(self, text):
        self.until(lambda: text in "\n".join(self.said))

    def finish(self):
        self.until(lambda: not self.runner.pending)
        self.runner.close()
        assert len(self.outcomes) == len(self.jobs)
        assert PASSWORD not in "".join(self.said)
        return {outcome.job: outcome.problem or outcome.result for outcome in self.outcomes}


def echoes(count, prefix=""):
    return [Antic("echo", f"{prefix}{number}") for number in range(count)]


def right_answers(jobs):
    return {job: job.value for job in jobs}


def survive_a_killed_worker(cli, server):
    jobs = [*echoes(6), Antic("await", "gate"), *echoes(30, "later")]
    doomed, run = start_worker(cli, server, "doomed"), Run(server, jobs)
    run.until(lambda: len(run.outcomes) >= 6)
    doomed.kill()
    Path("gate").touch()
    start_worker(cli, server, "heir")
    assert run.finish() == right_answers(jobs)


def survive_a_restart(cli, server):
    jobs = [*echoes(6), Antic("await", "restarted"), *echoes(30, "later")]
    run = Run(server, jobs)
    run.until(lambda: len(run.outcomes) >= 6)
    server.stop()
    run.heard("Lost the broker")
    Path("restarted").touch()
    server.start()
    assert run.finish() == right_answers(jobs)


def keep_two_runs_apart(server):
    runs = [Run(server, echoes(20, name)) for name in ("first", "second")]
    runs[0].until(lambda: runs[1].outcomes.extend(runs[1].runner.collect(0.01)) or not runs[0].runner.pending)
    assert [run.finish() for run in runs] == [right_answers(run.jobs) for run in runs]


@pytest.mark.parametrize("kind", ["redis", "rabbitmq"])
def test_each_job_ends_once_whatever_dies(cli, request, kind):
    """One test for each broker, since RabbitMQ takes seconds to start."""
    server = request.getfixturevalue(kind)
    survive_a_killed_worker(cli, server)
    survive_a_restart(cli, server)
    keep_two_runs_apart(server)
    outcomes = Run(server, [*echoes(3), Antic("crash"), Antic("passwords"), Antic("ask")]).finish()
    assert outcomes.pop(Antic("crash")).code == "crash"
    assert outcomes == right_answers(echoes(3)) | {Antic("passwords"): "its own", Antic("ask"): "None"}
    cli.__exit__()
    assert not [log for log in Path().glob("*.log") if PASSWORD in log.read_text()]

    worker = cli.start("worker", "--broker", server.url, "--jobs", 1)
    remote, local = cli.scan(CASES, "--broker", server.url), cli.scan(CASES, "--catalog", "local")
    assert [row | {"judged_at": 0} for _, row in sorted(remote.items())] == [
        row | {"judged_at": 0} for _, row in sorted(local.items())
    ]
    assert cli("export", "-", "--pages").stdout == cli("export", "-", "--pages", "--catalog", "local").stdout
    worker.terminate()
    assert worker.wait(30) == 0


def test_messages_are_json_batches_and_may_come_twice(cli, redis):
    run = Run(redis, echoes(12), lease=60)
    run.runner.collect(0)
    with redis_client.from_url(redis.url) as client:
        messages = client.lrange(WORK_QUEUE, 0, -1)
        assert [json.loads(message)["content-type"] for message in messages] == ["application/json"] * 3
        client.rpush(WORK_QUEUE, *messages)
        start_worker(cli, redis, "one")
        start_worker(cli, redis, "two")
        run.until(lambda: not client.llen(WORK_QUEUE) and not run.runner.pending)
        run.outcomes += run.runner.collect(0.5)
    assert run.finish() == right_answers(run.jobs)


def test_another_revision_is_refused_by_name_and_the_run_says_that_it_waits(cli, redis):
    run = Run(redis, echoes(8))
    odd = start_worker(cli, redis, "old-box", env={"ANTICS": "two"})
    run.heard("Refused the worker old-box: it has ocrtriage")
    run.heard(
        f"Waiting for a worker. Start one with: ocrtriage worker --broker redis://127.0.0.1:{redis.port}/0"
    )
    odd.wait_for("cannot take part")
    assert not run.outcomes
    start_worker(cli, redis, "new-box")
    assert run.finish() == right_answers(run.jobs)


def test_a_stopped_worker_hands_its_jobs_back_at_once(cli, redis):
    jobs = [*echoes(1), Antic("await", "gate"), *echoes(20, "later")]
    leaving, run = start_worker(cli, redis, "leaving"), Run(redis, jobs, lease=3600)
    run.until(lambda: run.outcomes)
    leaving.send_signal(signal.SIGTERM)
    assert leaving.wait(30) == 0
    Path("gate").touch()
    start_worker(cli, redis, "heir")
    assert run.finish() == right_answers(jobs)


def test_a_killed_coordinator_resumes_and_no_password_travels(cli, redis):
    put_many("in", 300, pages=30)
    put("in/locked.pdf", locked_pdf("secret"))
    put("own.txt", b"secret\n")
    put("unsent.txt", b"never-queued\n")
    arguments = ("scan", "in", "--depth", 2, "--broker", redis.url, "--password-file", "unsent.txt")
    coordinator = cli.start(*arguments)
    with redis_client.from_url(redis.url) as client:
        wait_until(lambda: client.llen(WORK_QUEUE))
        bodies = [
            base64.b64decode(json.loads(message)["body"]) for message in client.lrange(WORK_QUEUE, 0, -1)
        ]
    assert b"depth" in bodies[0]
    assert not [body for body in bodies if b"never-queued" in body or PASSWORD.encode() in body]
    worker = cli.start("worker", "--broker", redis.url, "--jobs", 1, "--password-file", "own.txt")
    wait_until(lambda: cli.status()["totals"]["files"])
    coordinator.kill()
    coordinator.wait()
    rows = cli.scan(*arguments[1:])
    assert len(rows) == 301
    assert set(verdicts(rows).values()) == {"SKIP"}

    put("in/copy.pdf", text_pdf(299, pages=30))
    put("in/000/000005.pdf", text_pdf(5, pages=30))
    cli.scan(*arguments[1:])
    assert cli.counts()["read"] == 2
    assert cli.counts().get("judged", 0) <= 1
    stored = b"".join(file.read_bytes() for file in Path("ocrtriage-catalog").iterdir())
    assert PASSWORD not in coordinator.output + worker.output + stored.decode("latin-1")


def test_a_broker_that_cannot_be_used_is_named_without_its_password(cli, redis):
    put("a.pdf", text_pdf())
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unanswered.getsockname()[1]}"
        for url, code in [
            (f"amqp://me:hunter2@{closed}//", 1),
            (f"redis://:hunter2@{closed}/0", 1),
            (f"redis://:hunter2@127.0.0.1:{redis.port}/0", 1),
            (f"redis://:hunter2/x@{closed}/0", 2),
            (f"kafka://me:hunter2@{closed}", 2),
        ]:
            output = cli("scan", "a.pdf", "--broker", url, code=code).output
            assert "The broker" in output
            assert "hunter2" not in output
    assert "--broker" in cli("worker", code=2).stderr


def test_a_worker_that_is_busy_past_the_consumer_timeout_holds_no_message(cli, rabbitmq):
    def timeouts():
        return rabbitmq.log.count("timed out waiting for")

    jobs = [*echoes(1), Antic("await", "gate"), *echoes(40, "later")]
    worker, run = start_worker(cli, rabbitmq, "busy"), Run(rabbitmq, jobs, lease=60)
    run.until(lambda: run.outcomes)
    before = timeouts()
    # A second consumer takes a message later than the worker did, and keeps it until RabbitMQ objects.
    with kombu.Connection(rabbitmq.url) as idler:
        run.runner.collect(rabbitmq.CONSUMER_SECONDS)
        assert idler.default_channel.basic_get(WORK_QUEUE)
        with pytest.raises(PreconditionFailed):
            idler.drain_events(timeout=30)
    wait_until(lambda: timeouts() > before)
    assert "lost" not in worker.output
    Path("gate").touch()
    assert run.finish() == right_answers(jobs)

    worker.send_signal(signal.SIGSTOP)
    before, run = timeouts(), Run(rabbitmq, echoes(12), lease=60)
    run.until(lambda: timeouts() > before)
    worker.send_signal(signal.SIGCONT)
    assert run.finish() == right_answers(run.jobs)
    worker.send_signal(signal.SIGINT)
    assert worker.wait(30) == 0


def test_a_worker_that_ends_unasked_says_why_and_fails(cli, redis):
    worker = cli.start("worker", "--broker", redis.url, "--name", "box")
    worker.wait_for("is ready")
    with redis_client.from_url(redis.url) as client:
        client.set(WORK_QUEUE, "another program's value")
    assert worker.wait(30) == 1
    assert "WRONGTYPE" in worker.output
    assert "Error: The worker box cannot go on" in worker.output
    assert "Traceback" not in worker.output


def test_a_worker_runs_only_the_kinds_of_job_that_it_serves(cli, redis):
    cli.start("worker", "--broker", redis.url, "--name", "box").wait_for("is ready")
    run = Run(redis, echoes(1))
    run.heard("no jobs of the kind")
    assert run.outcomes == []
    run.runner.close()
