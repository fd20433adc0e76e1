import signal
import sqlite3
from contextlib import closing

import psutil
import pytest
from support.servers import wait_until
from support.small_pdfs import put, put_many, text_pdf

FILES = 300
SCAN = ("scan", "in", "--depth", 2, "--jobs", 1)
# It commits each result as it comes, so that a short run has many moments at which to stop it.
EAGER = (
    "from ocrtriage.archive.scan import recording; recording.COMMIT_SECONDS = 0;"
    "from ocrtriage.cli.main import main; main()"
)


def on_a_disk_that_takes(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size})); {EAGER}"


def assert_resumes(cli, saved):
    assert 0 < len(saved) < FILES
    assert cli.status()["last_run"]["state"] == "interrupted"
    with closing(sqlite3.connect("ocrtriage-catalog/catalog.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    kept = cli.rows()
    assert saved.items() <= kept.items()
    rows = cli.scan("in")
    assert kept.items() <= rows.items()
    left = FILES - len(kept)
    assert cli.counts() == {"listed": FILES, "new": FILES, "read": left, "judged": left}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_scan_resumes(cli, how):
    put_many("in", FILES)
    scan = cli.python("-c", EAGER, *SCAN, "--jsonl")
    scan.wait_for('"verdict"')
    [worker] = psutil.Process(scan.pid).children()
    worker.suspend()

    status, saved = cli.status(), cli.rows()
    assert status["last_run"]["state"] == "running"
    assert status["totals"]["files"] + status["totals"]["waiting"] == FILES
    assert "listed and not yet classified" in cli("export", "partial.csv").stderr
    assert "Another scan is running" in cli(*SCAN, code=1).stderr

    scan.send_signal(how)
    assert scan.wait(30) == (1 if how == signal.SIGINT else -how)
    if how == signal.SIGINT:
        assert "the same command goes on" in scan.output
        assert "Traceback" not in scan.output
    else:
        worker.resume()
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert_resumes(cli, saved)


def test_a_full_disk_loses_nothing(cli):
    put_many("in", FILES)
    scan = cli.python("-c", on_a_disk_that_takes(1 << 20), *SCAN)
    assert scan.wait(60) == 1
    assert "What was saved is safe" in scan.output
    assert "Traceback" not in scan.output
    assert_resumes(cli, cli.rows())


def test_a_full_temporary_folder_costs_only_the_large_file(cli):
    put("in/small.pdf", text_pdf())
    put("in/large.pdf", text_pdf() + bytes(40 << 20))
    scan = cli.python("-c", on_a_disk_that_takes(4 << 20), *SCAN)
    assert scan.wait(60) == 1
    assert "set TMPDIR" in scan.output
    errors = {path: row["error"] and row["error"]["code"] for path, row in cli.rows().items()}
    assert errors == {"in/small.pdf": None, "in/large.pdf": "no_space"}


def test_a_worker_that_is_killed_costs_no_file(cli):
    put_many("in", FILES)
    scan = cli.python("-c", EAGER, *SCAN, "--jsonl")
    scan.wait_for('"verdict"')
    psutil.Process(scan.pid).children()[0].kill()
    assert scan.wait(60) == 0
    assert cli.status()["totals"]["verdicts"]["SKIP"]["files"] == FILES


def test_a_file_past_a_limit_fails_with_its_copies_and_is_tried_again(cli, monkeypatch):
    for name in ("in/a.pdf", "in/copy.pdf"):
        put(name, text_pdf(pages=3000))
    with monkeypatch.context() as patch:
        patch.setattr(
            "ocrtriage.workers.process.WorkerProcess.memory_mb", lambda worker, **_: 4096 * worker.ready
        )
        patch.setattr("ocrtriage.workers.local.CHECK_SECONDS", 0.02)
        rows = cli.scan("in", code=1)
    assert [(row["verdict"], row["error"]["code"]) for row in rows.values()] == [("FAILED", "memory")] * 2
    assert [row["page_count"] for row in cli.scan("in").values()] == [3000, 3000]
