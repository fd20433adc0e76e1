"""Commands to suggest that reach this installation, whether or not its environment is activated."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path


def program(name: str) -> str:
    """The command to type for one of this environment's programs: its name, or a path if PATH misses it."""
    ours, on_path = _ours(name), shutil.which(name)
    if ours is None or (on_path and Path(on_path).samefile(ours)):
        return name
    path = Path(ours)
    if path.parent != Path.cwd() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return _quoted(str(path))


def program_path(name: str) -> str:
    """A program's absolute path, quoted for a shell, or its bare name if it is not found.

    Unlike `program`, it works in any folder, and where the environment is not activated.
    """
    ours = _ours(name) or shutil.which(name)
    return _quoted(str(Path(ours).absolute())) if ours else name


def with_variable(name: str, value: str, command: str) -> str:
    return f'set "{name}={value}" && {command}' if sys.platform == "win32" else f"{name}={value} {command}"


def install_command(extra: str) -> str:
    """The pip command that installs an extra.

    It names the extra's packages, which works with no checkout and compiles nothing again.
    """
    from importlib.metadata import requires

    requirements = (line.partition(";") for line in requires("ocrtriage") or [])
    packages = [package.strip() for package, _, marker in requirements if f'extra == "{extra}"' in marker]
    # uv and pipx make environments that have no pip of their own.
    pip = program("pip") if _ours("pip") else f"pip --python {_quoted(sys.executable)}"
    return " ".join([pip, "install", *(f'"{package}"' for package in packages)])


def _ours(name: str) -> str | None:
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)
