"""The guard that test_cases.py puts on each sample file: changed evidence needs a new revision."""

import pytest
from support import evidence_record
from support.evidence_record import check, refreshed
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.detect import identity

NAME = "digital_plain.pdf"


def test_changed_evidence_fails_and_says_what_to_do():
    result = ocrtriage.inspect(CASES / NAME, depth=2, isolate=False)
    check(NAME, 2, result)
    result.pages[0].evidence.chars += 1
    with pytest.raises(AssertionError, match=r"raise REVISION in .*identity\.py, then run"):
        check(NAME, 2, result)


def test_the_record_was_made_with_the_libraries_that_ci_installs():
    """With any others, the evidence from pixels is not compared."""
    pins = (CASES.parents[1] / "constraints.txt").read_text(encoding="utf-8").lower().split()
    assert set(evidence_record.load()["renderer"]["libraries"]) <= set(pins), evidence_record.COMMAND


def test_a_new_revision_needs_a_new_record(monkeypatch):
    monkeypatch.setattr(identity, "REVISION", evidence_record.load()["revision"] + 1)
    with pytest.raises(AssertionError, match="another revision"):
        check(NAME, 3, None)


def test_a_digest_is_replaced_only_under_a_higher_revision():
    record = {"revision": 5, "digests": {"a": "old"}}
    for revision in (4, 5):
        with pytest.raises(SystemExit, match="REVISION"):
            refreshed(record, revision, {"a": "new"})
    assert refreshed(record, 5, {"b": "new"})["digests"] == {"a": "old", "b": "new"}
    assert refreshed(record, 6, {"a": "new"}) == {"revision": 6, "digests": {"a": "new"}}
