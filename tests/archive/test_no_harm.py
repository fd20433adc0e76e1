"""After any commands, file changes and interruptions, no byte that ocrtriage did not write has changed.

`NO_HARM_SEEDS=200` makes a longer search of it.
"""

import os
import random
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner
from support.containers import locked_zip, scanned_pdf, zipped
from support.small_pdfs import put, text_pdf

from ocrtriage.cli.main import main

pytestmark = pytest.mark.usefixtures("recorded_readings")

SEEDS = int(os.environ.get("NO_HARM_SEEDS", 2))
STEPS = 30
NAMES = ("a.pdf", "b.pdf", "scratch/a.pdf", "files.csv")
FOLDERS = ("archive", "archive", "out", "out", "catalog")
COMMANDS = [
    *[[("scan", "archive"), ("ocr", "--output", "out")]] * 3,
    [("scan", ".", "--accept-missing"), ("ocr", "--output", "out", "--prune")],
    [("ocr", "--output", "archive/scratch")],
    [("ocr", "--output", "catalog", "--prune")],
    [("export", "archive/files.csv"), ("status", "--html", "out/files.csv")],
    [("export", "--format=sidecars", "out")],
    [("forget", "archive/scratch", "--yes", "--prune")],
]
_CHANGES = ("os.link", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
_CATALOGS = (".sqlite", "-wal", "-shm", ".lock")
_changes_left = []


def _interrupt(event, _arguments):
    """Just before some change to the file system."""
    if _changes_left and event in _CHANGES and _changes_left.pop():
        raise KeyboardInterrupt


sys.addaudithook(_interrupt)


class User:
    def __init__(self, root, chance):
        self.root, self.chance = root, chance
        self.files = {}
        scans = [scanned_pdf(word) for word in ("lighthouse", "boathouse")]
        self.contents = [
            *scans * 2,
            text_pdf(),
            zipped(("a.pdf", scans[0])),
            locked_zip("x", ("a", scans[1])),
        ]

    def write(self, path, content):
        self.files[put(path, content)] = content

    def change_something(self):
        path = self.root / self.chance.choice(FOLDERS) / self.chance.choice(NAMES)
        present = sorted(p for p in self.root.rglob("*") if p.is_file() and not p.name.endswith(_CATALOGS))
        some = self.chance.choice(present) if present else None
        match self.chance.randrange(6) if some else 0:
            case 0 | 1:
                self.write(path, self.chance.choice(self.contents))
            case 2:
                self.write(some, some.read_bytes() + b"\n% a note of mine")
            case 3 if some in self.files and some != path:
                path.parent.mkdir(parents=True, exist_ok=True)
                self.files[path] = self.files.pop(some)
                some.replace(path)
            case 4:
                some.unlink()
                self.files.pop(some, None)
            case _:
                some.chmod(self.chance.choice((0o600, 0o644)))

    def run_something(self):
        for command in self.chance.choice(COMMANDS):
            if self.chance.random() < 0.4:
                _changes_left[:] = [True] + [False] * self.chance.randrange(8)
            with suppress(KeyboardInterrupt):
                CliRunner().invoke(main, [*command, "--catalog", "catalog"], catch_exceptions=False)
            _changes_left.clear()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_users_file_is_harmed(archive, monkeypatch, seed):
    monkeypatch.chdir(archive.root)
    user = User(archive.root, random.Random(seed))
    for name, content in zip(NAMES, user.contents[:3], strict=False):
        user.write(archive.folder / name, content)
    archive.scan().run("ocr", "--output", "out")
    for _ in range(STEPS):
        user.change_something() if user.chance.random() < 0.6 else user.run_something()
        assert {path: path.read_bytes() for path in user.files} == user.files
