"""Make docs/images/review.png and report.png from the sample files.

    python scripts/screenshots.py [FOLDER]

With FOLDER, the pictures go there instead, along with narrow and full-length ones and the report as a PDF.
"""

import shutil
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import launched, press, settled  # noqa: E402

from ocrtriage.installation import program_path  # noqa: E402

WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
FOLDERS = {"scan": "Scans", "digital": "Letters", "font": "Old exports", "ocr": "Scans"}
SHOWN = "scan_layer_misread.pdf"
COMMAND = [sys.executable, "-m", "ocrtriage"]


def prepare(work):
    for case in (ROOT / "tests" / "cases").glob("*.pdf"):
        folder = work / "archive" / FOLDERS.get(case.name.partition("_")[0], "Reports")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(case, folder)
    for words in (
        "scan archive",
        "ocr --limit 20",
        "audit --sample 60 --seed 1",
        "status --html report.html",
    ):
        subprocess.run([*COMMAND, *words.split()], cwd=work, check=True)
    # The report names whole paths, and those of this run would mean nothing to a reader.
    report = work / "report.html"
    page = report.read_text().replace(program_path("ocrtriage"), "ocrtriage")
    report.write_text(page.replace(str(work.resolve()), "/srv"))


def save(page, path, **options):
    image = Image.open(BytesIO(page.screenshot(**options))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def shoot(page, name, out, *, every_view):
    save(page, out / f"{name}.png")
    if every_view:
        save(page, out / f"{name}-full.png", full_page=True)
        page.set_viewport_size(NARROW)
        save(page, out / f"{name}-narrow.png", full_page=True)
        page.set_viewport_size(WIDE)


def main(work, out, *, every_view):
    prepare(work)
    review = [*COMMAND, "review", "--seed", "1", "--verdict", "PARTIAL,OCR_REQUIRED"]
    with (
        launched("chromium") as browser,
        subprocess.Popen(review, cwd=work, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            page = browser.new_page(viewport=WIDE)
            page.goto(server.stdout.readline())
            while settled(page).inner_text("#name") != SHOWN:
                assert page.is_hidden("#end"), f"{SHOWN} is not in the sample"
                press(page, "y" if page.is_visible("#verdict.flagged") else "n")
            page.wait_for_selector("#compared li")
            shoot(page, "review", out, every_view=every_view)
            page.goto((work / "report.html").as_uri())
            shoot(page, "report", out, every_view=every_view)
            if every_view:
                page.pdf(path=out / "report.pdf")
        finally:
            server.terminate()


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "images"
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), target, every_view=bool(sys.argv[1:]))
