import pytest

from ocrtriage.language import binding
from ocrtriage.language.binding import TessApi, TessdataError


def test_data_without_a_library_that_loads_is_a_clear_error(monkeypatch, tmp_path):
    (damaged := tmp_path / "libtesseract.so.5").write_bytes(b"not a library")
    monkeypatch.setattr(binding, "library_paths", lambda: [str(damaged)])
    monkeypatch.setattr(binding, "library", binding.library.__wrapped__)
    with pytest.raises(TessdataError, match="libtesseract, was not found"):
        TessApi(["eng"], "SINGLE_LINE")


def test_the_library_is_never_shown_fewer_pixels_than_it_will_read():
    with pytest.raises(ValueError, match="do not fill"):
        TessApi(["eng"], "SINGLE_LINE").show(bytes(99), 10, 10)
