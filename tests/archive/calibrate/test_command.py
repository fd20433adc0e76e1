import json
import tomllib
from pathlib import Path

import pytest
from support import scans
from support.reviewing import answer, flagged
from support.small_pdfs import put_many

from ocrtriage.archive.exports.settings_file import save_settings
from ocrtriage.model.thresholds import Thresholds

SETTINGS = Path("ocrtriage.toml")
BLIND = "# ours\ncache_days = 30  # a month\n" + "".join(
    f"{name} = 9999\n" for name in Thresholds.__struct_fields__ if name.endswith(("_letters", "_marks"))
)


@pytest.fixture(autouse=True)
def _in_own_folder(archive, monkeypatch):
    monkeypatch.chdir(archive.root)


def fill(archive, scanned=10):
    put_many(archive.folder, 24)
    for number in range(scanned):
        archive.add(f"scan{number}.pdf", scans.scan((*scans.LETTER, f"Item {number}")))
    names = flagged(archive.scan())
    answer(archive, {(name, 1): "needs_ocr" if name.startswith("scan") else "no_ocr" for name in names})


def test_bad_thresholds_are_mended_and_the_next_scan_agrees(archive):
    SETTINGS.write_text(BLIND)
    fill(archive)
    shown = archive.run("calibrate")
    assert "Proposed, cross-validated" in shown.stdout
    assert "N now   P proposed" in shown.stdout
    assert SETTINGS.read_text() == BLIND

    found = json.loads(archive.run("calibrate", "--json", "--write").stdout)
    assert found["before"] == {"missed": 10, "needless": 0}
    assert found["after"] == found["cross_validated"] == {"missed": 0, "needless": 0}
    assert SETTINGS.read_text().startswith("# ours\ncache_days = 30  # a month\n")
    archive.add("new.pdf", scans.scan())
    assert flagged(archive.scan())["new.pdf"] == [1]


def test_pages_are_judged_again_where_the_scan_gathered_too_little(archive):
    SETTINGS.write_text(BLIND)
    put_many(archive.folder, 24)
    names = {}
    for number in range(12):
        lines = (*scans.LETTER, f"Item {number}") if number % 2 else (" " * number,) * (number + 1)
        names[archive.add(f"{number}.pdf", scans.scan(lines)).name, 1] = (
            "needs_ocr" if number % 2 else "no_ocr"
        )
    archive.scan("--depth", 2)  # so no pixels are stored, and replay alone would flag the blank ones
    answer(archive, {(name, 1): "no_ocr" for name in flagged(archive)} | names)
    found = json.loads(archive.run("calibrate", "--json").stdout)
    assert (found["before"], found["after"]) == ({"missed": 6, "needless": 0}, {"missed": 0, "needless": 0})

    (archive.folder / "1.pdf").unlink()
    assert "1 file could not be opened" in archive.run("calibrate").stderr


@pytest.mark.parametrize(("scanned", "says"), [(10, "No real gain"), (4, "too few")])
def test_without_cause_nothing_is_written(archive, scanned, says):
    fill(archive, scanned)
    assert says in archive.run("calibrate", "--write").stdout
    assert not SETTINGS.exists()


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_rest_of_the_file_is_kept(archive, mark, newline):
    def saved(*lines):
        return (mark + newline.join(lines)).encode()

    kept = archive.root / "shared.toml"
    kept.write_bytes(saved("# Zoë's", '"scan_marks"  =  3 # was 12', "", "language = 'eng'"))
    kept.chmod(0o640)
    SETTINGS.symlink_to(kept)
    save_settings({"scan_marks": 15, "layer_gap": 0.2})
    expected = saved("# Zoë's", '"scan_marks"  =  15 # was 12', "", "language = 'eng'", "layer_gap = 0.2", "")
    assert (kept.read_bytes(), kept.stat().st_mode & 0o777) == (expected, 0o640)


def test_a_missing_file_is_made():
    save_settings({"scan_marks": 15})
    assert tomllib.loads(SETTINGS.read_text()) == {"scan_marks": 15}
