"""Check that every dependency has a wheel for each supported platform and Python. It needs `uv` on the PATH.

Name extras to check them too. pip's own `--platform` would evaluate the markers for this machine.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
OLDEST_MACOS = "15.0"  # pikepdf's


def obstacle(platform, python, extras):
    command = ["uv", "pip", "compile", "--quiet", "--only-binary=:all:", PROJECT]
    command += [f"--python-platform={platform}", f"--python-version={python}"]
    command += [f"--extra={extra}" for extra in extras]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    return done.stderr.strip() or "uv failed" if done.returncode else None


def main():
    failed = False
    for platform, python in product(PLATFORMS, PYTHONS):
        found = obstacle(platform, python, sys.argv[1:])
        print(f"{platform}, Python {python}: {found or 'all wheels'}", flush=True)
        failed |= found is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
