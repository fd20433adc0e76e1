"""A job that misbehaves on request."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

from msgspec import Struct

from ocrtriage.workers.base import JobKind


class Antic(Struct, frozen=True):
    act: str
    value: str = ""


KIND = JobKind(
    __name__, Antic, str, ahead=1, batch_size=4, revision=lambda job: os.environ.get("ANTICS", "one")
)


def fetch(job, context):
    if job.act == "touch_early":
        Path(job.value).touch()
    elif job.act == "dawdle":
        time.sleep(0.01)


def run(job, context, _fetched):
    match job.act:
        case "crash":
            ctypes.string_at(0)
        case "hang":
            ctypes.PyDLL(None).sleep(600)  # in native code, holding the interpreter's lock
        case "swell":
            held = b"x" * (int(job.value) << 20)
            time.sleep(600 if held else 0)
        case "raise":
            raise ValueError("bad \udcff name")
        case "plod":
            for _ in range(int(job.value)):
                time.sleep(0.05)
                context.heartbeat()
        case "await":
            while not Path(job.value).exists():
                time.sleep(0.01)
        case "spawn":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            Path(job.value).write_text(f"{os.getpid()} {child.pid}")
            child.wait()
        case "chatter":
            os.write(1, b"noise from a library\n")
        case "pid":
            return str(os.getpid())
        case "ask":
            return str(context.ask(job.value))
        case "passwords":
            return " ".join(context.passwords)
    return job.value


def serve(url, name):
    from ocrtriage.workers.base import Limits
    from ocrtriage.workers.broker.worker import Worker
    from ocrtriage.workers.local import LocalRunner

    def open_runner(kind, _terms):
        return LocalRunner(kind, 1, Limits(60, 512), ["its own"])

    Worker(url, [KIND.handler], open_runner, 1, lambda text: print(text, flush=True), name).serve()
