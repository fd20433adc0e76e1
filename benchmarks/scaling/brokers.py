import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.small_pdfs import put

from scaling.measure import COMMAND, first_scan, least, ocrtriage, status

_REPLAY = "from scaling.replay import main; main()"


def _server(name, folder):
    from support import servers

    (folder / name).mkdir()
    return getattr(servers, name)(folder / name)


@contextmanager
def _started(code, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], text=True, env=environment, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _worker(stack, code, *arguments):
    worker = stack.enter_context(_started(code, *arguments, stderr=subprocess.PIPE))
    if not any("is ready" in line for line in worker.stderr):
        raise SystemExit("A worker could not start.")
    return worker


def _two_workers(stack, server):
    return [_worker(stack, COMMAND, "worker", "--broker", server.url, "--jobs", 1) for _ in range(2)]


def workers(options, folder):
    """Two waiting workers of one job each through Redis, against two local jobs, on the corpus."""

    def through_redis():
        with ExitStack() as stack:  # new ones each time, so that they too start with nothing loaded
            _two_workers(stack, redis)
            return first_scan(options.corpus, options, "--broker", redis.url).seconds

    with _server("Redis", folder) as redis:
        local, remote = least(
            options, lambda: first_scan(options.corpus, options, "--jobs", 2).seconds, through_redis
        )
    yield f"local {local:.2f} s, Redis {remote:.2f} s: {local / remote:.2f} of the local speed"


def verdicts(options, folder):
    """Local, Redis and RabbitMQ runs compared, with one of two workers killed midway."""

    def scan(catalog):
        return ("scan", options.corpus, "--depth", options.depth, "--catalog", folder / catalog)

    def recorded(catalog):
        export = ("export", "-", "--catalog", folder / catalog)
        files = [line.partition(',"judged_at"')[0] for line in ocrtriage(*export).output.splitlines()]
        return files, ocrtriage(*export, "--pages").output.splitlines()

    ocrtriage(*scan("local"))
    files, pages = recorded("local")
    for name in ("Redis", "RabbitMQ"):
        with _server(name, folder) as server, ExitStack() as stack:
            doomed, _ = _two_workers(stack, server)
            remote = (*scan(f"{name}-catalog"), "--broker", server.url, "--jsonl")
            coordinator = stack.enter_context(
                _started(COMMAND, *remote, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            )
            for number, _ in enumerate(coordinator.stdout):
                if number == len(files) // 4:
                    doomed.kill()
            assert coordinator.wait() == 0
        assert recorded(f"{name}-catalog") == (files, pages), f"{name} gave other verdicts"
        yield f"{name}: {len(files):,} files and {len(pages):,} pages, identical to the local run"


def ceiling(options, folder):
    """Results a second that one coordinator records from Redis, when a worker answers at once."""
    sample = folder / "sample"
    judging = ocrtriage("scan", options.corpus, "--depth", options.depth, "--catalog", sample)
    judged = status(sample)["totals"]["files"] / judging.workers_cpu
    count = options.files // 5
    for number in range(count):
        put(folder / "files" / f"{number // 1000}" / f"{number}.pdf", b"-")
    with _server("Redis", folder) as redis, ExitStack() as stack:
        _worker(stack, _REPLAY, redis.url, sample)
        scan = ocrtriage("scan", folder / "files", "--broker", redis.url, "--catalog", folder / "catalog")
        seconds = scan.seconds
    totals = status(folder / "catalog")["totals"]
    assert (totals["files"], totals["duplicates"]) == (count, 0)
    yield (
        f"{count / seconds:,.0f} results and {totals['pages'] / seconds:,.0f} pages a second, listing"
        f" included; the coordinator was busy {scan.own_cpu / seconds:.0%} of the time"
    )
    yield f"one job judges {judged:.0f} files a second, so a catalog feeds {count / seconds / judged:.0f}"
