"""`setup.py`, on a package of two small modules."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# It makes an empty file in place of each object and library, but refuses the module named in REFUSE.
COMPILER = """#!/bin/sh
case "$*" in *"/$REFUSE.c "*) exit 1 ;; esac
while [ "$1" != -o ]; do shift; done
touch "$2"
"""


@pytest.fixture
def build(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "setup.py", tmp_path)
    package = tmp_path / "src" / "ocrtriage"
    package.mkdir(parents=True)
    for name in ("__init__.py", "first.py", "first.pxd", "second.py", "second.pxd"):
        (package / name).touch()
    (tmp_path / "setup.cfg").write_text("[options]\npackage_dir = =src\n")
    compiler = tmp_path / "cc"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)

    def build(**variables):
        command = [sys.executable, "setup.py", "-q", "build_ext", "--inplace", "--force"]
        environment = {**os.environ, "CC": str(compiler), "REFUSE": "none", **variables}
        code = subprocess.run(command, cwd=tmp_path, env=environment).returncode
        return code, {path.name.partition(".")[0] for path in tmp_path.rglob("*.so")}

    return build


def test_one_module_that_fails_leaves_none_compiled(build):
    assert build() == (0, {"first", "second", "_cython_runtime"})
    assert build(REFUSE="second") == (0, set())


def test_a_wheel_for_others_must_compile(build):
    assert build(CC="false", OCRTRIAGE_MUST_COMPILE="1") == (1, set())
