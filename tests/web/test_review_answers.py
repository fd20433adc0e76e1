import json
from random import Random

import pytest
from support import scans
from support.reviewing import answer, flagged
from support.small_pdfs import SCAN, put_many, text_pdf

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.sampling import Candidate
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.labels import Answer, reason_for
from ocrtriage.model.results import Reason, Verdict
from ocrtriage.web.review.sample import draw_sample, in_order_of_interest


def test_answers_outlast_a_move_and_other_thresholds(archive, monkeypatch):
    lease = archive.add("lease.pdf", text_pdf(pages=2))
    archive.add("letter.pdf", scans.scan(scans.LETTER, scans.LETTER[:3]))
    given = {("lease.pdf", 2): "needs_ocr", ("letter.pdf", 1): "no_ocr", ("letter.pdf", 2): "needs_ocr"}
    answer(archive.scan(), given)
    assert flagged(archive) == {"lease.pdf": [2], "letter.pdf": [2]}

    lease.rename(archive.folder / "moved.pdf")
    for name in ("line_letters", "phrase_letters", "picture_letters", "scan_letters", "scan_marks"):
        monkeypatch.setenv(f"OCRTRIAGE_{name.upper()}", "9999")
    assert flagged(archive.scan()) == {"moved.pdf": [2], "letter.pdf": [2]}
    status = json.loads(archive.run("status", "--json").stdout)
    assert status["review"] == {"answers": 3, "missed": 2, "needless": 0, "unreviewed_misses": 0}
    assert status["totals"]["verdicts"]["PARTIAL"]["files"] == 1


def test_ocr_follows_the_answers(archive):
    archive.add("note.pdf", scans.digital("A short note that is real text"))
    archive.add("scan.pdf", SCAN)
    answer(archive.scan(), {("note.pdf", 1): "complex", ("scan.pdf", 1): "no_ocr", ("scan.pdf", 2): "no_ocr"})
    archive.run("ocr")
    [(uri,)] = archive.sql("SELECT uri FROM ocr_results JOIN files USING (sha256)")
    assert uri.endswith(b"note.pdf")


@pytest.mark.parametrize("evidence", [Evidence(), Evidence(chars=500), Evidence(image_area=1)])
def test_an_answer_always_gets_a_reason_on_its_side(evidence):
    for given in Answer:
        assert {reason_for(given, detected, evidence).needs_ocr for detected in Reason} == {given.needs_ocr}


def test_partial_and_unsure_files_come_first():
    def files(prefix, verdict, confidence, answered=0):
        return [Candidate(f"{prefix}{n}", verdict, confidence, 1, answered, False) for n in range(20)]

    contents = [
        *files("sure", Verdict.SKIP, 0.99),
        *files("partial", Verdict.PARTIAL, 0.99),
        *files("unsure", Verdict.SKIP, 0.6),
        *files("answered", Verdict.PARTIAL, 0.5, answered=1),
    ]
    order = [name.rstrip("0123456789") for name in in_order_of_interest(contents, Random(1), at_random=False)]
    assert sorted(order[:10]) == ["partial"] * 5 + ["unsure"] * 5
    assert order[40:] == ["sure"] * 20 + ["answered"] * 20


def test_a_sample_repeats_with_its_seed_and_leaves_out_what_is_answered(archive):
    put_many(archive.folder, 30)
    archive.add("copy.pdf", text_pdf(0))
    archive.add("mixed.pdf", scans.joined(scans.digital("Real text", "More of it"), scans.scan()))
    answer(archive.scan("--depth", 2), {("000/000001.pdf", 1): "no_ocr"})
    with Catalog(archive.catalog) as catalog:
        assert draw_sample(catalog, 10, 1) == draw_sample(catalog, 10, 1) != draw_sample(catalog, 10, 2)
        everything = draw_sample(catalog, 200, 1)
        [answered] = draw_sample(catalog, 200, 1, answered=True)
        [least_sure] = draw_sample(catalog, 200, 1, [Verdict.PARTIAL])
    assert len(set(everything)) == len(everything) == 30
    assert answered not in everything
    assert least_sure.page == 3
