"""What `run` costs on a night with nothing new, and as a watcher."""

import os
import subprocess
import sys
import time

import psutil
from support.small_pdfs import put_many

from scaling.measure import COMMAND, least, ocrtriage, status

_ARRIVALS, _WAVES = 5000, 10


def _searchable(options, folder):
    """An archive of one-page PDFs, and the flag for a catalog in which all of it is searchable."""
    archive, catalog = (folder.parent / f"{name}-{options.files}" for name in ("pdf", "catalog"))
    if not archive.exists():
        put_many(folder / "unfinished", options.files)
        (folder / "unfinished").rename(archive)
    ocrtriage("run", archive, "--catalog", catalog)
    return archive, ("--catalog", catalog)


def night(options, folder):
    """`run` with nothing new, beside a scan alone."""
    archive, catalog = _searchable(options, folder)
    run, scan = least(
        options, *(lambda name=name: ocrtriage(name, archive, *catalog).cpu for name in ("run", "scan"))
    )
    yield f"{options.files:,} files: run {run:.2f} CPU s, scan {scan:.2f}, x{run / scan:.2f}"


def watch(options, folder):
    """`run --watch`: its share of a core while nothing changes."""
    archive, catalog = _searchable(options, folder)
    rounds = _rounds_ended(catalog[1])
    with _Watching(archive, catalog) as watcher:
        while _rounds_ended(catalog[1]) in (rounds, None):
            time.sleep(2)
        started, before = time.monotonic(), sum(watcher.cpu_times()[:4])
        time.sleep(options.seconds)
        share = (sum(watcher.cpu_times()[:4]) - before) / (time.monotonic() - started)
        megabytes = watcher.memory_info().rss / 1e6
        yield f"{options.files:,} files, {options.seconds} s: {share:.1%} of a core, {megabytes:.0f} MB"


def arrivals(options, folder):
    """`run --watch`: its memory as files arrive in waves."""
    archive, catalog, wave = folder / "archive", folder / "catalog", _ARRIVALS // _WAVES
    put_many(archive, 1, first=_ARRIVALS)
    ocrtriage("run", archive, "--catalog", catalog)
    with _Watching(archive, ("--catalog", catalog), OCRTRIAGE_WATCH_SECONDS="0.5") as watcher:
        for count in range(wave, _ARRIVALS + 1, wave):
            put_many(archive, wave, first=count - wave)
            while status(catalog)["totals"]["verdicts"]["SKIP"]["files"] <= count:
                time.sleep(2)
            yield f"{count:,} arrivals: {watcher.memory_info().rss / 1e6:.0f} MB, {watcher.num_fds()} open"


def _rounds_ended(catalog):
    return status(catalog)["commands"]["run"]["finished_at"]


class _Watching:
    def __init__(self, archive, catalog, **variables):
        words = [sys.executable, "-c", COMMAND, "run", archive, "--watch", *catalog]
        self._process = psutil.Popen(words, env=os.environ | variables, stdout=subprocess.DEVNULL)

    def __enter__(self):
        return self._process

    def __exit__(self, *_):
        self._process.terminate()
        assert self._process.wait() == 0
