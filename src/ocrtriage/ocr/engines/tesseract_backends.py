"""The two ways to run Tesseract. The library takes about 0.6 of the program's time, but Windows has none."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

from ocrtriage.ocr.engines import EngineError, PageError

if TYPE_CHECKING:
    from PIL.Image import Image


class Orientation(NamedTuple):
    turn: int
    """Degrees anticlockwise that would set the image upright."""
    confidence: float


class Installation(NamedTuple):
    program: str
    data: str
    languages: frozenset[str]


def find_installation(language: str) -> Installation:
    program = shutil.which("tesseract")
    if program is None:
        raise EngineError(
            "the tesseract program is not on the PATH. Install it: apt install tesseract-ocr, "
            "or brew install tesseract"
        )
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False)
    heading, *languages = listing.stdout.splitlines() or [""]
    data = re.search(r'"(.*)"', heading)
    if data is None:
        raise EngineError(f"Tesseract 5 or later is needed: {program} does not say where its languages are")
    if missing := [name for name in language.split("+") if name not in languages]:
        packages = " ".join(f"tesseract-ocr-{re.sub('[_/]', '-', name).lower()}" for name in missing)
        raise EngineError(
            f"Tesseract has no data for {', '.join(missing)} in {data[1]} (it has "
            f"{', '.join(languages) or 'none'}). Install it: apt install {packages}, "
            "or brew install tesseract-lang"
        )
    return Installation(program, data[1], frozenset(languages))


class Program:
    def __init__(self, installation: Installation, language: str) -> None:
        # Pages run side by side, and Tesseract's own threads only burn time.
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        self.installation, self.language = installation, language

    def table(self, image: "Image") -> str:
        """Tesseract's tab-separated table of words."""
        done = self._run(image, "-l", self.language, "-c", "tessedit_create_tsv=1")
        if done.returncode:
            raise PageError(f"tesseract failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")

    def orientation(self, image: "Image") -> Orientation | None:
        report = self._run(image, "-l", "osd", "--psm", "0").stdout
        found = re.search(rb"Orientation in degrees: (\d+).*Orientation confidence: ([\d.]+)", report, re.S)
        return Orientation(int(found[1]), float(found[2])) if found else None

    def _run(self, image: "Image", *options: str) -> subprocess.CompletedProcess[bytes]:
        pixels = BytesIO()
        image.save(pixels, "PPM")
        command = [self.installation.program, "stdin", "stdout", "--dpi", str(_dpi(image)), *options]
        return subprocess.run(command, input=pixels.getvalue(), capture_output=True, check=False)


class Library(Program):
    def table(self, image: "Image") -> str:
        _show(self._reader, image)
        try:
            if not self._reader.Recognize():
                raise PageError("Tesseract could not read the page")
            return str(self._reader.GetTSVText(0))
        finally:
            self._reader.Clear()

    def orientation(self, image: "Image") -> Orientation | None:
        _show(self._compass, image)
        found = self._compass.DetectOrientationScript()
        self._compass.Clear()
        return Orientation(found["orient_deg"], found["orient_conf"]) if found else None

    @cached_property
    def _reader(self) -> Any:
        return self._start(self.language, "AUTO")

    @cached_property
    def _compass(self) -> Any:
        return self._start("osd", "OSD_ONLY")

    def _start(self, language: str, layout: str) -> Any:
        import tesserocr

        try:
            api = tesserocr.PyTessBaseAPI(self.installation.data, language, getattr(tesserocr.PSM, layout))
        except RuntimeError:
            raise EngineError(f"Tesseract cannot load {language} from {self.installation.data}") from None
        api.SetVariable("debug_file", os.devnull)
        return api


def open_backend(language: str) -> Program:
    return (Library if find_spec("tesserocr") else Program)(find_installation(language), language)


def _dpi(image: "Image") -> int:
    return max(70, round(float(image.info["dpi"][0])))  # Tesseract refuses less


def _show(api: Any, image: "Image") -> None:
    api.SetImageBytes(image.tobytes(), image.width, image.height, 1, image.width)
    api.SetSourceResolution(_dpi(image))
