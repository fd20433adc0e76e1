"""Compile each module that has a `.pxd` beside it. Without a C compiler they run as plain Python."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # the .pxd files hold the C types
    "infer_types": True,
    "boundscheck": False,
    "initializedcheck": False,
    "cdivision": True,
    "cpow": True,
    "auto_pickle": False,
}

modules = [path.with_suffix("") for path in sorted(Path("src").rglob("*.pxd"))]
extensions = cythonize(
    [Extension(".".join(module.parts[1:]), [f"{module.as_posix()}.py"]) for module in modules],
    build_dir="build",
    include_path=["src"],
    compiler_directives=DIRECTIVES,
)
for extension in extensions:
    extension.extra_compile_args = [] if sys.platform == "win32" else ["-g0"]  # halves the build's time
    extension.optional = True  # cythonize drops this flag when it is given beforehand

setup(ext_modules=extensions, options={"build_ext": {"parallel": True}})
