"""These tests run the wheel's commands, in the environment that scripts/check-wheel.sh has made for it.

Other tests check what a feature does. These check that a user's install has all that it needs.
"""

import os
import subprocess
from pathlib import Path

import pytest


class Installation:
    def __init__(self, folder, extra=None):
        self._folder, self._root = folder, Path(os.environ["WHEEL_ENVIRONMENT"])
        self.variables = {"OCRTRIAGE_JOBS": "1", "OCRTRIAGE_OCR_DPI": "200", "OCRTRIAGE_LANGUAGE": "eng"}
        if extra:
            self.variables["PYTHONPATH"] = str(self._root / "extras" / extra)

    def start(self, program, *words):
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.Popen(
            [self._root / "bin" / program, *map(str, words)],
            cwd=self._folder,
            env=inherited | self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, program, *words, code=0):
        """All that it prints."""
        with self.start(program, *words) as process:
            try:
                output = process.communicate(timeout=120)[0]
            finally:
                process.kill()
        assert process.returncode == code, output
        # A worker's failure is reported for its file, and need not show in the exit code.
        assert not any(sign in output for sign in ("ImportError", "No module named", "Traceback")), output
        return output

    def __call__(self, *words, code=0):
        return self.run("ocrtriage", *words, code=code)


@pytest.fixture(scope="session")
def installation():
    return Installation
