"""Pythons and systems other than the one that runs the tests."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest
from support.small_pdfs import text_pdf

import ocrtriage
from ocrtriage import system
from ocrtriage.sources.reading import file_marker


def refuse(name):
    raise OSError(errno.ENOSYS, "Function not implemented")


@pytest.mark.parametrize("function", [None, refuse])
def test_a_pdf_is_classified_without_memfd_create(monkeypatch, function):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    if function:
        monkeypatch.setattr(os, "memfd_create", function, raising=False)
    assert ocrtriage.inspect(text_pdf(), isolate=False).verdict == "SKIP"


def status(**times):
    return SimpleNamespace(st_size=10, st_mtime_ns=20, st_ino=40, **times)


def test_on_windows_stat_and_fstat_give_one_marker_on_every_python(monkeypatch):
    monkeypatch.setattr(system.files, "sys", SimpleNamespace(platform="win32"))
    before_3_12 = status(st_ctime_ns=30)
    stat, fstat = status(st_ctime_ns=30, st_birthtime_ns=30), status(st_ctime_ns=35, st_birthtime_ns=30)
    assert {file_marker(each) for each in (before_3_12, stat, fstat)} == {"10:20:30:40"}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no time of change")
def test_elsewhere_the_marker_has_the_time_of_change():
    assert file_marker(status(st_ctime_ns=35, st_birthtime_ns=30)) == "10:20:35:40"
