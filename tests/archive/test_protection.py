"""No word of a protected file passes through the broker, unless the user allows it."""

import base64
import json
import re
from io import BytesIO

import pikepdf
import pytest
import redis as redis_client
from support.command import verdicts
from support.containers import locked_zip, mailed, portfolio, scanned_pdf, zipped
from support.small_pdfs import put, text_pdf

from ocrtriage.archive.protection import redact_outcome
from ocrtriage.jobs.classify import Classified, ClassifyJob
from ocrtriage.model.results import Problem, Result, Verdict
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.workers.base import Outcome

LOCK = pikepdf.Encryption(user="sesame", owner="the owner's")


@pytest.fixture
def traffic(redis):
    """Gives every message that Redis was sent since the last call, decoded."""
    with redis_client.from_url(redis.url) as client, client.monitor() as monitor:

        def heard():
            client.echo("that is all")
            commands = iter(lambda: monitor.next_command()["command"], "ECHO that is all")
            bodies = re.findall(r'"body": ?"([^"]*)"', "".join(commands))
            assert bodies
            return b"".join(map(base64.b64decode, bodies)).decode()

        yield heard


@pytest.fixture
def unlocking(cli, redis, tmp_path):
    """Starts a worker with the password, and gives the options of a run that has it too."""
    options = ("--broker", redis.url, "--password-file", put(tmp_path / "passwords", b"sesame\n"))
    cli.start("worker", "--jobs", 1, *options)
    return options


def test_page_text_travels_only_from_open_files_or_when_allowed(archive, unlocking, traffic):
    archive.add("open.pdf", scanned_pdf("orchard"))
    archive.add("locked.pdf", pikepdf.open(BytesIO(scanned_pdf("granary"))), encryption=LOCK)
    archive.add("locked.zip", locked_zip("sesame", ("a.pdf", scanned_pdf("chapel"))))
    archive.add("folio.pdf", portfolio(("medlar.pdf", scanned_pdf("orchard")), encryption=LOCK))
    archive.scan("--depth", 2, *unlocking).run("ocr", *unlocking)
    heard = traffic()
    assert "orchard" in heard
    assert not re.search("granary|chapel|medlar|sesame", heard)

    archive.run("ocr", "--store-protected-text", *unlocking)
    heard = traffic()
    assert "granary" in heard
    assert "chapel" in heard
    assert "sesame" not in heard


def test_an_audit_reads_protected_pages_where_it_runs(archive, unlocking, traffic):
    archive.add("open.pdf", scanned_pdf("orchard"))
    archive.add("locked.pdf", pikepdf.open(BytesIO(scanned_pdf("granary"))), encryption=LOCK)
    archive.add("locked.zip", locked_zip("sesame", ("a.pdf", scanned_pdf("chapel"))))
    archive.scan("--depth", 2, *unlocking)
    archive.sql("UPDATE pages SET reason = 'text', detected_reason = 'text', needs_ocr = 0")
    archive.sql("UPDATE analyses SET verdict = 'SKIP', ocr_page_count = 0, pages_needing_ocr = '[]'")
    audit = json.loads(archive.run("audit", "--json", *unlocking).stdout)
    assert len(audit["misses"]) == 3
    heard = traffic()
    assert "orchard" in heard
    assert not re.search("granary|chapel", heard)


def test_a_file_that_was_locked_after_the_scan_is_not_opened_by_a_worker(archive, unlocking, traffic):
    member = ("a.pdf", scanned_pdf("chapel"))
    archive.add("a.zip", zipped(member))
    archive.scan("--depth", 2).add("a.zip", locked_zip("sesame", member))
    assert "password" in archive.run("ocr", *unlocking, code=1).output
    assert "chapel" not in traffic()


def test_names_that_a_password_hides_stay_out_of_a_scan_s_messages(cli, unlocking, traffic):
    put("in/folio.pdf", portfolio(("medlar.pdf", text_pdf(1)), encryption=LOCK))
    put("in/locked.zip", locked_zip("sesame", ("mail.eml", mailed(("quince.pdf", text_pdf(2))))))
    put("in/open.eml", mailed(("walnut.pdf", text_pdf(3))))
    remote = verdicts(cli.scan("in", *unlocking))
    assert remote == verdicts(cli.scan("in", "--catalog", "local", *unlocking[2:]))
    assert remote["in/folio.pdf!/medlar.pdf"] == remote["in/locked.zip!/mail.eml!/quince.pdf"] == "SKIP"
    said = cli("scan", "in", "--depth", 2, "--catalog", "keyless", *unlocking[:2], code=1).stderr
    assert "give --password-file here too" in said
    heard = traffic()
    assert "walnut" in heard
    assert not re.search("medlar|quince", heard)


def test_an_error_that_may_quote_a_file_travels_as_its_code():
    job = ClassifyJob(1, b"/a.pdf", DetectionSettings())
    raised = redact_outcome(Outcome(job, problem=Problem("error", "unknown token quince"))).problem
    refusal = Classified(result=Result.unclassified(Verdict.CORRUPT, "damaged", "unknown token quince"))
    refused = redact_outcome(Outcome(job, refusal)).result.result.error
    assert (raised.code, refused.code) == ("error", "damaged")
    assert "quince" not in raised.message + refused.message
    timed_out = Outcome(job, problem=Problem("timeout", "it made no progress for 120 seconds"))
    assert redact_outcome(timed_out) == timed_out
