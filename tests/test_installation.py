"""A command that the tool suggests works as it is typed."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from ocrtriage.installation import install_command, program

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize("folder", [sysconfig.get_path("scripts"), sys.prefix, Path(__file__).parent])
def test_a_suggestion_runs_when_the_environment_is_not_activated(monkeypatch, folder):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", os.devnull)
    assert subprocess.run(f"{program('ocrtriage')} --version", shell=True).returncode == 0


def test_a_program_on_the_path_goes_by_its_name(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert program("ocrtriage") == "ocrtriage"


@pytest.mark.parametrize(("extra", "requirements"), PROJECT["optional-dependencies"].items())
def test_an_extra_is_installed_by_its_packages(extra, requirements):
    packages = " ".join(f'"{line.partition(";")[0]}"' for line in requirements)
    assert install_command(extra).endswith(f"pip install {packages}")


def test_an_environment_without_pip_is_named_to_another_pip(monkeypatch, tmp_path):
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    assert shlex.split(install_command("s3"))[:4] == ["pip", "--python", sys.executable, "install"]
