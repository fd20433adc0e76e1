import re
from pathlib import Path

import pytest
from support.small_pdfs import put

from ocrtriage.errors import UsageError
from ocrtriage.settings import Settings, detection_part, load_passwords, load_settings

pytestmark = pytest.mark.usefixtures("cli")


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    assert load_settings() == Settings()
    put("ocrtriage.toml", b"\xef\xbb\xbfjobs = 1\r\ndepth = 2\r\ncache_days = 1\r\n")
    monkeypatch.setenv("OCRTRIAGE_JOBS", "2")
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", " 2.5 ")
    monkeypatch.setenv("OCRTRIAGE_CROSS_CHECK", "true")
    monkeypatch.setenv("OCRTRIAGE_DEPTH", "")
    expected = Settings(jobs=3, cache_days=2.5, depth=2, cross_check=True)
    assert load_settings({"jobs": 3, "depth": None}) == expected


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"cache-days = 3", "Did you mean cache_days?"),
        (b"scan_area = 85", "scan_area in ocrtriage.toml is not valid. Expected `float` <= 1.0"),
        (b"cache_days = nan", "cache_days in ocrtriage.toml is not valid"),
        (b"\njobs = two", "line 2"),
        (b"[ocrtriage]\njobs = 2", "no [sections]"),
        ("jobs = 2".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_wrong_file_says_why(saved, message):
    put("ocrtriage.toml", saved)
    with pytest.raises(UsageError, match=re.escape(message)):
        load_settings()


def test_a_wrong_value_names_its_origin(cli, monkeypatch):
    assert "Invalid value for '--jobs'" in cli("scan", ".", "--jobs", 0, code=2).stderr
    assert "absent.txt cannot be read" in cli("scan", ".", "--password-file", "absent.txt", code=2).stderr
    monkeypatch.setenv("OCRTRIAGE_DEPTH", "deep")
    assert "OCRTRIAGE_DEPTH is not valid" in cli("scan", ".", code=2).stderr
    assert not Path("ocrtriage-catalog").exists()


def test_a_password_is_tried_as_it_stands_and_tidied():
    put("p.txt", "\ufeffone\r\n\r\n two words \r#3\u2028é\n  \ne\u0301\none".encode())
    assert load_passwords(Settings(password_file="p.txt")) == (
        "one",
        " two words ",
        "#3\u2028é",
        "e\u0301",
        "two words",
        "é",
    )


def test_what_travels_to_a_worker_holds_no_secret():
    part = detection_part(Settings(depth=2, broker="redis://:hunter2@host", password_file="hunter2"))
    assert part.depth == 2
    assert "hunter2" not in repr(part)
