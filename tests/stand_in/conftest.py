import json
from typing import NamedTuple

import pytest
from support import layouts, scans

from ocrtriage.cli.stand_in import detect_pdf as detect_pdf_command
from ocrtriage.cli.stand_in import pdf2md as pdf2md_command


class Ran(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        assert self.out.count("\n") == 1
        return json.loads(self.out)


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OCRTRIAGE_OCR_DPI", "200")
    monkeypatch.setenv("OCRTRIAGE_JOBS", "2")

    def run(command, *words, code=0):
        ended = command.main([str(word) for word in words])
        ran = Ran(*capfd.readouterr())
        assert ended == code, ran
        return ran

    return run


@pytest.fixture
def detect_pdf(run):
    return lambda *words, code=0: run(detect_pdf_command, *words, code=code)


@pytest.fixture
def pdf2md(run):
    return lambda *words, code=0: run(pdf2md_command, *words, code=code)


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    def save(pdf, **options):
        path = tmp_path_factory.mktemp("pdf") / "file.pdf"
        pdf.save(path, **options)
        return path

    return save


@pytest.fixture(scope="session")
def report(save):
    return save(layouts.report())


@pytest.fixture(scope="session")
def scan(save):
    """Three pages."""
    return save(scans.scan(*[scans.LETTER] * 3))


@pytest.fixture(scope="session")
def mixed(save):
    """Page 1 is a scan, and page 2 is text."""
    return save(layouts.add_text_page(scans.scan(), heading="Tenancy"))
