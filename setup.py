"""Compile each module that has a `.pxd` beside it. Without a C compiler they run as plain Python."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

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
# Cython's own code for buffers. With a copy of it in each module, the build takes twice as long.
RUNTIME = "ocrtriage._cython_runtime"


class AllOrNothing(build_ext):
    """The modules share C types, so a compiled one cannot import a plain one."""

    def run(self):
        in_place = self.inplace
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            # Earlier builds' modules go too: they would be imported in place of newer source.
            for folder in [self.build_lib, *(["src"] if in_place else [])]:
                for extension in self.extensions:
                    Path(folder, self.get_ext_filename(extension.name)).unlink(missing_ok=True)
            if os.environ.get("OCRTRIAGE_MUST_COMPILE"):
                raise
            self.warn(f"{error}. No module is compiled, so detection and OCR will be much slower.")
            self.extensions = []


modules = [path.with_suffix("") for path in sorted(Path("src").rglob("*.pxd"))]
extensions = cythonize(
    [
        Extension(RUNTIME, [f"src/{RUNTIME.replace('.', '/')}.c"]),
        *(Extension(".".join(module.parts[1:]), [f"{module.as_posix()}.py"]) for module in modules),
    ],
    shared_utility_qualified_name=RUNTIME,
    build_dir="build",
    include_path=["src"],
    compiler_directives=DIRECTIVES,
)
for extension in extensions:
    extension.extra_compile_args = [] if sys.platform == "win32" else ["-g0"]  # halves the build's time
    if extension.name.endswith(".kernels") and sys.platform != "win32":
        extension.extra_compile_args.append("-O3")  # GCC vectorises their loops at no lower level

setup(ext_modules=extensions, cmdclass={"build_ext": AllOrNothing}, options={"build_ext": {"parallel": True}})
