"""Starting, limiting and ending processes."""

import math
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# The name under which a child can seek in the file that is its input, rather than copy it into memory.
STDIN_FILE = "/dev/stdin" if sys.platform == "linux" else "-"
# On macOS a forked process may not use the system libraries with which PDFium finds fonts.
CAN_FORK = sys.platform == "linux"


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def has_desktop() -> bool:
    """Whether a browser would open in a window, rather than take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def kill_with_children(pid: int) -> None:
    """End a process that was started in a session of its own, and all that it started."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            leader = psutil.Process(pid)
            for process in (*leader.children(recursive=True), leader):
                with suppress(psutil.Error):
                    process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def confine_worker(memory_bytes: int) -> None:
    """Leave Ctrl-C to the supervisor, write no core file, and cap memory where the kernel can."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold decrypted pages
    if sys.platform == "linux":
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))


def die_in(seconds: float) -> None:
    """Have the kernel end this process, even inside native code. A new call replaces the last; 0 cancels."""
    if sys.platform != "win32":
        signal.alarm(math.ceil(seconds))


def describe_exit(code: int) -> str:
    with suppress(ValueError):
        return signal.Signals(-code).name
    return f"exit code {code}"


def after_fork_in_child(callback: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=callback)
