"""`extract` from the shell, where its worker is a copy of it and it ends without Python's clean-up."""

import psutil
from support.containers import scanned_pdf
from support.servers import wait_until
from support.small_pdfs import put, text_pdf


def test_its_output_and_exit_code_are_whole(cli, tmp_path):
    files = put(tmp_path / "long.pdf", text_pdf(7, pages=30)), put(tmp_path / "cut.pdf", text_pdf()[:40])
    process = cli.start("extract", *files)
    assert process.wait(60) == 1
    assert process.output.count("Lease number 7") == 30
    assert "cut short" in process.output
    assert cli.start("extract", files[0], "--output", tmp_path / "out").wait(60) == 0
    assert (tmp_path / "out/long.pdf.txt").read_text() == cli("extract", files[0]).stdout


def test_the_death_of_its_worker_costs_one_file_at_most(cli, tmp_path):
    files = put(tmp_path / "a.pdf", scanned_pdf("lighthouse")), put(tmp_path / "b.pdf", text_pdf(7))
    process = cli.start("extract", *files, "--jobs", 1)
    wait_until(children := psutil.Process(process.pid).children)
    children()[0].kill()
    process.wait(60)
    assert "lighthouse" in process.output or "worker process" in process.output
    assert "Lease number 7" in process.output
