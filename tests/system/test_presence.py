import errno
import os

import pytest

from ocrtriage import system
from ocrtriage.archive.exports.ownership import is_replaceable

QUESTIONS = (system.exists, system.is_dir, system.is_file, system.is_symlink)


def test_each_kind_of_entry_is_told(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "dead").symlink_to("nothing")
    names = (".", "file", "dead", "nothing", "file/below", "a\0b")
    assert [[ask.__name__ for ask in QUESTIONS if ask(tmp_path / name)] for name in names] == [
        *(["exists", "is_dir"], ["exists", "is_file"], ["is_symlink"]),
        *([], [], []),
    ]


@pytest.mark.parametrize("ask", [*QUESTIONS, is_replaceable])
def test_a_disk_that_does_not_answer_is_not_taken_for_an_absent_file(tmp_path, monkeypatch, ask):
    def fail(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="Input/output"):
        patch.setattr(os, "stat", fail)
        ask(tmp_path / "mine.pdf")
