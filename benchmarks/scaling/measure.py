"""Running Python in a process of its own, and learning what that cost."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

COMMAND = "from ocrtriage.cli.main import main; main()"
_REPORT_AT_EXIT = """
import atexit, resource, sys
@atexit.register
def report():
    for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN):
        usage = resource.getrusage(who)
        megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        print(usage.ru_utime + usage.ru_stime, megabytes, end=" ", file=sys.stderr)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_cpu: float
    own_mb: float
    workers_cpu: float
    worker_mb: float
    output: str

    @property
    def cpu(self):
        return self.own_cpu + self.workers_cpu


def python(code, *arguments):
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _REPORT_AT_EXIT + code, *map(str, arguments)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{arguments} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return Cost(seconds, *map(float, done.stderr.split()[-4:]), done.stdout)


def ocrtriage(*arguments):
    return python(COMMAND, *arguments)


def first_scan(source, options, *arguments):
    with tempfile.TemporaryDirectory() as catalog:
        return ocrtriage("scan", source, "--depth", options.depth, "--catalog", catalog, *arguments)


def status(catalog):
    return json.loads(ocrtriage("status", "--json", "--catalog", catalog).output)


def least(options, *measurements):
    """Each one's best figure. They take turns, so that a busy spell hits all alike."""
    rounds = [[measure() for measure in measurements] for _ in range(options.repeat)]
    return [min(figures) for figures in zip(*rounds, strict=True)]
