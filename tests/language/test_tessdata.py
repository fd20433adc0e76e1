import pytest

from ocrtriage.language.tessdata import debian_packages, find_data, installed_languages


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("TESSDATA_PREFIX", "."),
        ("TESSDATA_PREFIX", "tessdata"),
        ("CONDA_PREFIX", "share/tessdata"),
        ("CONDA_PREFIX", "Library/share/tessdata"),
        ("PROGRAMFILES", "Tesseract-OCR/tessdata"),
        ("LOCALAPPDATA", "Programs/Tesseract-OCR/tessdata"),
    ],
)
def test_data_is_found_where_installers_put_it(monkeypatch, tmp_path, variable, folder):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / folder / "xyz.traineddata").touch()
    monkeypatch.setenv(variable, str(tmp_path))
    assert find_data(["xyz", "zyx"]) == (tmp_path / folder, ["xyz"])
    assert "xyz" in installed_languages()


def test_data_that_is_installed_later_is_found(monkeypatch, tmp_path):
    (script := tmp_path / "share/tessdata/script").mkdir(parents=True)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    assert "script/Xyz" not in installed_languages()
    (script / "Xyz.traineddata").touch()
    assert "script/Xyz" in installed_languages()


def test_packages_have_debians_names():
    assert debian_packages(["deu", "chi_sim"]) == "tesseract-ocr-deu tesseract-ocr-chi-sim"
