"""Which pages are offered, to whom, and whose answer stands."""

from random import Random

import pytest
from support import scans
from support.reviewing import answer, answers
from support.small_pdfs import put_many, text_pdf

from ocrtriage.catalog.audits import Audit, start_audit, store_check
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import store_label
from ocrtriage.catalog.review_leases import LEASE_SECONDS
from ocrtriage.catalog.sampling import Candidate
from ocrtriage.model.labels import Answer, Finding, Label, PageCheck
from ocrtriage.model.results import Verdict
from ocrtriage.web.review.sample import Request, answered_sample, by_priority, open_sample
from ocrtriage.web.review.session import ConflictError, PageNotShownError, ReviewSession


@pytest.fixture
def catalog(archive):
    put_many(archive.folder, 30)
    with Catalog(archive.scan("--depth", 2).catalog) as catalog:
        yield catalog


def keys(catalog, *request, **options):
    return [page.key for page in open_sample(catalog, Request(*request), **options).pages]


def answer_all(catalog, pages):
    for key in pages:
        store_label(catalog, key, Label(Answer.NO_OCR, 1.0))


def showing(catalog, size=1):
    session = ReviewSession(catalog, open_sample(catalog, Request(size)), str)
    for index in range(size):
        session.record_shown(index, None)
    return session


def give(session, reviewer, given):
    standing = session.state(reviewer).pages[0].label
    session.answer(reviewer, 0, Answer(given), standing and standing.answered_at)


def test_partial_and_unsure_files_come_first():
    def files(prefix, verdict, confidence, answered=0):
        return [Candidate(f"{prefix}{n}", verdict, confidence, 1, answered, False) for n in range(20)]

    contents = [
        *files("sure", Verdict.SKIP, 0.99),
        *files("partial", Verdict.PARTIAL, 0.99),
        *files("unsure", Verdict.SKIP, 0.6),
        *files("answered", Verdict.PARTIAL, 0.5, answered=1),
    ]
    order = [name.rstrip("0123456789") for name in by_priority(contents, Random(1), at_random=False)]
    assert sorted(order[:10]) == ["partial"] * 5 + ["unsure"] * 5
    assert order[40:] == ["sure"] * 20 + ["answered"] * 20


def test_a_sample_repeats_with_its_seed_and_leaves_out_what_is_answered(archive, catalog):
    archive.add("copy.pdf", text_pdf(0))
    archive.add("mixed.pdf", scans.joined(scans.digital("Real text", "More of it"), scans.scan()))
    answer(archive.scan("--depth", 2), {("000/000001.pdf", 1): "no_ocr"})
    assert keys(catalog, 10, 1) == keys(catalog, 10, 1, new=True) != keys(catalog, 10, 2)
    everything = keys(catalog, 200)
    [answered] = answered_sample(catalog, Request()).pages
    [least_sure] = keys(catalog, 200, 1, frozenset([Verdict.PARTIAL]))
    assert len(set(everything)) == len(everything) == 30
    assert answered.key not in everything
    assert least_sure.page == 3


def test_an_answered_page_is_found_under_the_verdict_before_and_after_its_answer(archive, catalog):
    answer(archive, {("000/000001.pdf", 1): "needs_ocr", ("000/000002.pdf", 1): "no_ocr"})
    found = [
        len(answered_sample(catalog, Request(verdicts=frozenset([verdict]))).pages)
        for verdict in (Verdict.SKIP, Verdict.OCR_REQUIRED, Verdict.PARTIAL)
    ]
    assert found == [2, 1, 0]


def test_a_sample_goes_on_until_it_is_finished_or_given_up(catalog):
    first = keys(catalog, 5, 1)
    answer_all(catalog, first[:4])
    assert keys(catalog) == keys(catalog, 5) == first
    answer_all(catalog, set(keys(catalog, 2, 2)) - set(first))
    assert keys(catalog) == first
    answer_all(catalog, first)
    assert set(second := keys(catalog, 5)).isdisjoint(first)
    assert keys(catalog, 1, new=True) == keys(catalog) != second
    answer_all(catalog, keys(catalog))
    assert not open_sample(catalog, Request()).is_resumed


def test_a_later_audits_miss_joins_the_sample_first_even_if_it_was_answered(catalog):
    first = keys(catalog, 5)
    answer_all(catalog, [missed := first[3]])
    audit = start_audit(catalog, Audit(0, 2.0, None, 1, 1, 30, 0, "eng", 300), [(missed, b"")])
    store_check(catalog, audit, missed, PageCheck(Finding.MISS))
    assert keys(catalog) == [missed, *first[:3], first[4]]
    assert showing(catalog, 5).info.earlier_answers == 0


def test_a_page_that_cannot_be_shown_holds_up_no_sample(archive, catalog):
    first, session = keys(catalog, 3), showing(catalog, 3)
    answer_all(catalog, first[2:])
    session.record_shown(1, "the file is not there")
    assert keys(catalog) == first
    archive.run("forget", session.info.entries[0].path, "--yes")
    with pytest.raises(PageNotShownError):
        session.page(0)
    with pytest.raises(ConflictError, match="cannot be shown"):
        give(session, "a", "no_ocr")
    assert not open_sample(catalog, Request()).is_resumed
    assert len(archive.sql("SELECT * FROM labels")) == 1


def test_a_sample_outlasts_an_outage_of_the_archive(archive, catalog):
    first, session = keys(catalog, 2), showing(catalog, 2)
    answer_all(catalog, first[:1])
    away = archive.folder.rename(archive.root / "away")
    session.record_shown(1, "the file is not there")
    assert not open_sample(catalog, Request(1)).is_resumed and keys(catalog) != first
    away.rename(archive.folder)
    assert keys(catalog, 2) == first
    session.clear_errors()
    assert session.state("a").pages[1].error is None


def test_an_answer_that_a_copy_took_over_keeps_its_reason_and_can_be_undone(archive):
    path = archive.add("letter.pdf", scans.scan(scans.LETTER, scans.LETTER[:3]))
    with Catalog(archive.scan().catalog) as catalog:
        give(session := showing(catalog), "a", "no_ocr")
        archive.run("ocr")
        archive.run("replace", "--backup", archive.root / "backup", "--yes")
        assert "no OCR, picture" in archive.run("explain", path).stdout
        session.undo("a")
    assert archive.sql("SELECT * FROM labels") == []
    assert "needs OCR, scanned" in archive.run("explain", path).stdout


def test_undo_takes_back_only_ones_own_answer_and_restores_what_stood(archive, catalog):
    one, other = showing(catalog), showing(catalog)
    give(one, "a", "needs_ocr")
    with pytest.raises(ConflictError, match="just answered “needs OCR”"):
        other.answer("b", 0, Answer.NO_OCR, None)
    other.undo("b")
    one.undo("c")
    assert [*answers(archive).values()] == ["needs_ocr"]

    give(other, "b", "complex")
    other.undo("b")
    assert [*answers(archive).values()] == ["needs_ocr"]
    give(other, "b", "needs_ocr")
    with pytest.raises(ConflictError, match="Nothing was undone"):
        one.undo("a")
    assert [*answers(archive).values()] == ["needs_ocr"]
    assert (one.state("a").last, one.answered) == (None, set())


def test_a_page_is_one_reviewers_until_they_answer_leave_or_fall_silent(archive, catalog):
    session = showing(catalog)

    def gets(reviewer):
        session.visit(reviewer, 0)
        return not session.state(reviewer).pages[0].open_elsewhere

    def wait(share):
        archive.sql("UPDATE review_leases SET expires_at = expires_at - ?", share * LEASE_SECONDS)

    assert [gets("a"), gets("b"), gets("a")] == [True, False, True]
    give(session, "a", "no_ocr")
    assert not session.state("b").pages[0].open_elsewhere
    session.undo("a")
    assert not gets("b")
    session.leave("a")
    assert gets("b")
    wait(0.7)
    session.visit("b", None)
    wait(0.7)
    assert not gets("a")
    wait(0.7)
    assert [gets("a"), gets("b")] == [True, False]


def test_a_reviewer_holds_only_the_page_that_they_are_on(catalog):
    session = showing(catalog, 3)

    def held_from(reviewer):
        return [index for index, status in enumerate(session.state(reviewer).pages) if status.open_elsewhere]

    for index in range(3):
        session.visit("a", index)
    assert held_from("b") == [2]
    give(session, "a", "no_ocr")
    session.undo("a")
    assert held_from("b") == [0]
    session.visit("b", 1)
    session.visit("a", 1)
    assert (held_from("a"), held_from("b")) == ([1], [])
