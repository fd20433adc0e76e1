import json
from typing import NamedTuple

import pytest

from ocrtriage.compat import detect_pdf as detect_pdf_command
from ocrtriage.compat import pdf2md as pdf2md_command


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
