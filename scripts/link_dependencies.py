"""Give a clean environment the packages that ocrtriage's wheel declares, and no others.

They are linked from the environment that runs this, which takes far less time than to install them again.
Each extra's further packages go into a folder of their own, to be named in PYTHONPATH.
"""

import argparse
import sysconfig
from collections import defaultdict
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

INSTALLED = Path(sysconfig.get_path("purelib"))


def needed_by(package, extra=""):
    """The names of all that pip would install for it."""
    waiting, seen = [(package, extra)], set()
    while waiting:
        package, extra = waiting.pop()
        for requirement in map(Requirement, package.requires or []):
            if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
                continue
            name, found = canonicalize_name(requirement.name), distribution(requirement.name)
            if not requirement.specifier.contains(found.version, prereleases=True):
                raise SystemExit(f"{package.name} needs {requirement}, and {found.version} is installed")
            new = {(name, its_extra) for its_extra in ("", *requirement.extras)} - seen
            seen |= new
            waiting += [(found, its_extra) for _, its_extra in new]
    return {name for name, _ in seen}


def link(names, target):
    target.mkdir(parents=True, exist_ok=True)
    files = {file.parts for name in names for file in distribution(name).files}
    link_files([parts for parts in files if parts[0] not in ("..", "__pycache__")], INSTALLED, target)


def link_files(files, source, target):
    """A package is linked whole. A folder such as `google` can hold those of others too, so it is entered."""
    by_entry = defaultdict(list)
    for entry, *rest in files:
        by_entry[entry].append(rest)
    for entry, inner in by_entry.items():
        is_namespace = (source / entry).is_dir() and entry.isidentifier() and ["__init__.py"] not in inner
        if is_namespace:
            (target / entry).mkdir()
            link_files(inner, source / entry, target / entry)
        else:
            (target / entry).symlink_to(source / entry)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="one that has the wheel and nothing else")
    environment = parser.parse_args().environment
    (metadata,) = environment.glob("lib/*/site-packages/ocrtriage-*.dist-info")
    wheel = Distribution.at(metadata)
    core = needed_by(wheel)
    link(core, metadata.parent)
    for extra in wheel.metadata.get_all("Provides-Extra"):
        link(needed_by(wheel, extra) - core, environment / "extras" / extra)


if __name__ == "__main__":
    main()
