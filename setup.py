"""Compile the modules that `import cython`. Without a C compiler they run as plain Python."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

sources = [path for path in sorted(Path("src").rglob("*.py")) if b"\nimport cython\n" in path.read_bytes()]
extensions = cythonize(
    [Extension(".".join(path.with_suffix("").parts[1:]), [path.as_posix()]) for path in sources],
    build_dir="build",
    compiler_directives={"language_level": 3},
)
for extension in extensions:
    extension.optional = True  # cythonize drops this flag when it is given beforehand

setup(ext_modules=extensions)
