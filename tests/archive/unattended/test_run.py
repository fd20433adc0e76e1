"""`run`, once through."""

import json
import os
import shutil
import stat
import sys
from datetime import datetime, timedelta

import pytest
from support.containers import mailed, scanned_image, scanned_pdf
from support.small_pdfs import locked_pdf, text_pdf

import ocrtriage
from ocrtriage.archive.unattended import rounds
from ocrtriage.archive.unattended import run as unattended
from ocrtriage.catalog import command_runs
from ocrtriage.catalog.database import Catalog

pytestmark = pytest.mark.usefixtures("recorded_readings")
WORDS = ("lighthouse", "boathouse", "warehouse")


@pytest.fixture
def in_place(archive):
    (archive.root / "backup").mkdir()
    return "--replace", "--backup", archive.root / "backup"


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(rounds, "_FIRST_PAGES_A_WORKER", 1)
    monkeypatch.setattr(rounds, "_GROWTH", 1)
    monkeypatch.setattr(unattended, "_CHECK_SECONDS", 0)


def library(archive, **options):
    return ocrtriage.Archive(archive.catalog, settings=ocrtriage.load_settings(), **options)


def logged(archive):
    lines = map(json.loads, (archive.root / "log").read_text().splitlines())
    return [(line["change"], os.path.relpath(line["path"], archive.root)) for line in lines]


def last_runs(archive):
    with Catalog(archive.catalog) as catalog:
        return {run.command: run for run in command_runs.latest(catalog)}


def test_one_command_makes_a_folder_searchable_and_leaves_the_search_nothing_to_do(archive, in_place):
    archive.add("scan.pdf", scanned_pdf())
    archive.add("photo.png", scanned_image("boathouse"))
    archive.add("text.pdf", text_pdf())
    result = archive.run("run", archive.folder, *in_place)
    assert result.stderr == ""
    assert "Checked 3 files and read 2 pages" in result.stdout
    stages = []
    hits = library(archive).search("lighthouse", progress=stages.append)
    assert ([hit.location.uri for hit in hits], hits.unsearched, stages) == (
        [bytes(archive.folder / "scan.pdf")],
        [],
        [],
    )
    assert "lighthouse" in ocrtriage.extract(archive.folder / "scan.pdf", ocr=False).text
    assert last_runs(archive)["run"].counts == {"files_listed": 3, "pages_read": 2, "files_replaced": 2}


def test_a_mirror_is_that_of_ocr(archive):
    archive.add("scan.pdf", scanned_pdf())
    archive.add("sub/notes.bin", b"\0\1\2")
    archive.run("run", archive.folder, "--output", archive.root / "twin", "--mirror")
    assert (archive.root / "twin/sub/notes.bin").read_bytes() == b"\0\1\2"
    assert "Wrote 0 searchable copies" in archive.run("ocr", "--output", archive.root / "twin").stdout
    assert sorted(os.listdir(archive.root / "twin")) == ["scan.pdf", "sub"]
    assert "lighthouse" in ocrtriage.extract(archive.root / "twin/scan.pdf", ocr=False).text


def test_each_fault_is_named_once_and_holds_up_no_other_file(archive, in_place, damaged):
    archive.add("damaged.pdf", damaged)
    archive.add("locked.pdf", locked_pdf("secret"))
    archive.add("mail.eml", mailed(("a.pdf", scanned_pdf("boathouse"))))
    archive.add("program.bin", b"\0\1\2")
    archive.add("sound.pdf", scanned_pdf())
    lines = archive.run("run", archive.folder, *in_place, code=1).stderr.splitlines()
    names = [line.removeprefix(f"{archive.folder}/").split()[0].rstrip(",") for line in lines]
    assert sorted(names) == ["damaged.pdf", "locked.pdf", "mail.eml!/a.pdf"]
    assert os.listdir(archive.root / "backup") == ["sound.pdf"]
    assert last_runs(archive)["run"].state == "incomplete"
    assert library(archive).status().commands["run"].last_success_at

    (archive.folder / "damaged.pdf").rename(archive.folder / "renamed.pdf")
    quiet = archive.run("run", *in_place)
    assert (quiet.stderr, last_runs(archive)["run"].state) == ("", "finished")
    assert "read 0 pages" in archive.run("run", *in_place).stdout

    archive.add("locked.pdf", locked_pdf("secret", 1))
    assert archive.run("run", *in_place, code=1).stderr.count("\n") == 1


def test_text_that_a_search_lacks_is_named_once_though_no_step_failed(archive):
    archive.add("locked.pdf", locked_pdf("secret"))
    archive.add("scan.pdf", scanned_pdf())
    (passwords := archive.root / "passwords").write_text("secret")
    command = "run", archive.folder, "--password-file", passwords
    assert "locked.pdf cannot be searched in full: its text is stored only" in archive.run(*command).stderr
    archive.sql("UPDATE ocr_results SET outcome = 'low_confidence', doubt = 'missing_language'")
    assert "scan.pdf, page 1, cannot be searched in full: its lang" in archive.run(*command, code=1).stderr
    assert archive.run(*command).stderr == ""


def test_a_file_that_needs_an_extra_is_named_once(archive, monkeypatch):
    archive.add("letter.rtf", rb"{\rtf1\ansi The lease ends in May.}")
    monkeypatch.setitem(sys.modules, "iscc_tika", None)
    named = archive.run("run", archive.folder, code=1).stderr
    assert "letter.rtf cannot be searched in full: it needs the tika extra" in named
    assert archive.run("run").stderr == ""


@pytest.mark.parametrize("options", [["--password-file", "gone"], ["--replace"]])
def test_a_run_that_cannot_start_is_on_record(archive, options):
    archive.add("a.pdf", text_pdf())
    archive.run("run", archive.folder)
    archive.run("run", *options, code=2)
    assert last_runs(archive)["run"].state == "failed"


def test_a_fault_named_before_the_settings_changed_still_sets_the_exit_code(archive, monkeypatch):
    monkeypatch.chdir(archive.root)
    monkeypatch.setattr(unattended, "_CHECK_SECONDS", 0)
    monkeypatch.setattr("ocrtriage.cli.progress.say", lambda _: (archive.root / "ocrtriage.toml").touch())
    archive.add("locked.pdf", locked_pdf("secret"))
    archive.add("scan.pdf", scanned_pdf())
    assert "read 1 page" in archive.run("run", archive.folder, code=1).stdout


def test_a_fault_stays_on_record_when_its_file_is_touched(archive, in_place):
    path = archive.add("a.pdf", scanned_pdf())
    os.link(path, archive.root / "second name")
    assert "was not replaced" in archive.run("run", archive.folder, *in_place).stderr
    path.chmod(0o600)
    archive.run("replace", *in_place[1:], "--yes")
    assert archive.run("run", *in_place).stderr == ""


def test_ocr_names_a_damaged_page_once_and_tries_it_again_only_when_asked(archive):
    path = archive.add("damaged.pdf", text_pdf(pages=2).replace(b"6 0 obj\n<</Type/Page", bytes(20)))
    assert "damaged.pdf, page 2: " in archive.scan().run("ocr", code=1).stderr
    assert last_runs(archive)["ocr"].state == "incomplete"
    again = archive.run("ocr")
    assert (again.stderr, again.stdout.splitlines()[0]) == ("", "No page was read.")
    assert "Read 1 page" in archive.run("ocr", path).stdout


def test_a_share_that_is_away_is_named_every_night_and_nothing_is_lost(archive):
    archive.add("scan.pdf", scanned_pdf())
    archive.run("run", archive.folder)
    archive.folder.rename(archive.root / "away")
    for _ in range(2):
        assert "cannot be listed" in archive.run("run", code=1).stderr
    (archive.root / "away").rename(archive.folder)
    assert "read 0 pages" in archive.run("run").stdout
    assert archive.find("lighthouse") == [("scan.pdf", 1)]


def test_a_file_that_is_renamed_under_the_run_is_no_fault(archive, in_place):
    path = archive.add("old.pdf", scanned_pdf())

    def rename(progress):
        if progress.stage.startswith("OCR") and path.exists():
            path.rename(archive.folder / "new.pdf")

    report = library(archive, progress=rename).run(archive.folder, replace=True, backup=in_place[-1])
    assert (report.messages, report.files_replaced) == ([], 1)
    assert archive.find("lighthouse") == [("new.pdf", 1)]


@pytest.mark.usefixtures("one_at_a_time")
def test_files_are_done_one_by_one_urgent_then_new_then_old(archive, in_place):
    archive.add("a-old.pdf", scanned_pdf(WORDS[0]))
    archive.add("urgent/old.pdf", scanned_pdf(WORDS[1]))
    archive.scan().add("z-new.pdf", scanned_pdf(WORDS[2]))
    found = []

    def look(progress):
        if progress.stage.startswith("OCR") and not progress.done:
            found.append(archive.sql("SELECT count(*) FROM search_index WHERE terms MATCH 'harbour'")[0][0])

    options = {"replace": True, "backup": in_place[-1], "log": archive.root / "log"}
    library(archive, progress=look).run(first=archive.folder / "urgent", **options)
    order = ["archive/urgent/old.pdf", "archive/z-new.pdf", "archive/a-old.pdf"]
    assert logged(archive) == [("replaced", path) for path in order]
    assert found[0] < found[1] < found[2]
    assert archive.sql("SELECT * FROM priorities") == []


@pytest.mark.usefixtures("one_at_a_time")
def test_a_new_folder_is_put_first_while_a_run_is_under_way(archive):
    for word in WORDS[:2]:
        archive.add(f"{word}.pdf", scanned_pdf(word))
    urgent = archive.folder / "urgent"

    def interrupt(progress):
        if progress.stage.startswith("OCR") and not urgent.exists():
            archive.add("urgent/z.pdf", scanned_pdf(WORDS[2]))
            assert library(archive).run(first=urgent).handed_over

    library(archive, progress=interrupt).run(
        archive.folder, output=archive.root / "out", log=archive.root / "log"
    )
    assert [path for _, path in logged(archive)] == [
        "out/urgent/z.pdf",
        "out/boathouse.pdf",
        "out/lighthouse.pdf",
    ]


def test_a_running_ocr_also_takes_what_is_put_first(archive):
    for number in range(8):
        archive.add(f"{number}.pdf", scanned_pdf() + b"\n" * number)

    def interrupt(progress):
        if progress.done == 1:
            assert library(archive).run(first=archive.folder / "7.pdf").handed_over

    archive.scan()
    assert library(archive, progress=interrupt).ocr().pages_read == 8
    names = archive.sql("SELECT uri FROM ocr_results r JOIN files USING (sha256) ORDER BY r.id")
    assert [uri[-5:] for (uri,) in names].index(b"7.pdf") < 5


def test_ocr_reads_only_the_paths_that_it_is_given(archive):
    archive.add("urgent/a.pdf", scanned_pdf(WORDS[0]))
    archive.add("urgent!/b.pdf", scanned_pdf(WORDS[1]))
    assert "Read 1 page" in archive.scan().run("ocr", archive.folder / "urgent").stdout
    assert (archive.find(WORDS[0]), archive.find(WORDS[1])) == ([("urgent/a.pdf", 1)], [])
    assert "holds nothing" in archive.run("ocr", archive.folder / "typo", code=2).stderr


@pytest.mark.usefixtures("one_at_a_time")
def test_it_stops_on_time_and_the_next_run_goes_on(archive, monkeypatch):
    for word in WORDS:
        archive.add(f"{word}.pdf", scanned_pdf(word))
    later = datetime.now() + timedelta(hours=2)

    def let_time_pass(progress):
        if progress.stage.startswith("OCR") and progress.done:
            monkeypatch.setattr(unattended.time, "time", later.timestamp)

    until = f"{later - timedelta(hours=1):%H:%M}"
    report = library(archive, progress=let_time_pass).run(archive.folder, until=until)
    assert (report.stopped, report.finished, report.pages_read) == (True, True, 1)
    assert (last_runs(archive)["run"].state, archive.sql("SELECT * FROM unindexed")) == ("stopped", [])
    assert "read 2 pages" in archive.run("run").stdout


@pytest.mark.parametrize(("now", "expected"), [("01 23:00", "02 06:00"), ("01 05:59", "01 06:00")])
def test_until_is_the_next_such_time(now, expected):
    assert unattended.next_time_of_day(
        "6:00", datetime.fromisoformat(f"2027-01-{now}")
    ) == datetime.fromisoformat(f"2027-01-{expected}")


def test_it_keeps_to_its_sources_and_to_their_last_globs(archive, in_place):
    content = scanned_pdf()
    untouched = [archive.add(name, content) for name in ("a/hold/x.pdf", "b/x.pdf")]
    archive.add("a/x.pdf", content)
    archive.run("scan", archive.folder / "a", "--exclude", "hold")
    archive.run("scan", archive.folder / "b")
    assert "Made 1 file searchable" in archive.run("run", archive.folder / "a", *in_place).stdout
    assert "could take in" in archive.run("run", archive.folder, *in_place, code=2).stderr
    assert [path.read_bytes() for path in untouched] == [content] * 2


@pytest.mark.parametrize("source", ["archive/a", "archive/a/hold", "link", "link/a"])
def test_a_source_that_overlaps_one_with_globs_is_refused(archive, in_place, source):
    held = archive.add("a/hold/x.pdf", scanned_pdf())
    (archive.root / "link").symlink_to(archive.folder)
    archive.scan("--exclude", "a/hold")
    assert "could take in" in archive.run("run", archive.root / source, *in_place, code=2).stderr
    assert archive.run("run", *in_place).stderr == ""
    assert held.read_bytes() == scanned_pdf()
    archive.run("scan", archive.root / source)
    assert "Made 1 file" in archive.run("run", archive.root / source, *in_place).stdout


def test_an_excluded_file_is_not_replaced_through_another_sources_link(archive, in_place):
    held = archive.add("a/hold/x.pdf", scanned_pdf())
    (archive.folder / "b").mkdir()
    (archive.folder / "b/link").symlink_to(held.parent)
    archive.run("scan", archive.folder / "a", "--exclude", "hold")
    assert "it is excluded" in archive.run("run", archive.folder / "b", *in_place).stderr
    assert held.read_bytes() == scanned_pdf()


def test_a_run_that_lacks_the_setting_lifts_no_exclusion(archive, in_place, monkeypatch):
    held = archive.add("hold/x.pdf", scanned_pdf())
    with monkeypatch.context() as patch:
        patch.setenv("OCRTRIAGE_EXCLUDE", "hold")
        archive.run("run", archive.folder)
    for _ in range(2):
        assert "hold stays excluded" in archive.run("run", *in_place, code=1).stderr
    assert held.read_bytes() == scanned_pdf()
    assert "Made 1 file" in archive.scan().run("run", *in_place).stdout


def test_globs_that_an_old_catalog_did_not_keep_are_not_lifted(archive):
    archive.add("hold/x.pdf", text_pdf())
    archive.add("y.pdf", text_pdf(1))
    archive.scan("--exclude", "hold").sql("UPDATE sources SET options = NULL")
    assert "could take in" in archive.run("run", code=2).stderr
    archive.scan().sql("UPDATE sources SET options = NULL")
    assert "Checked 2 files" in archive.run("run").stdout


def test_its_options_can_stand_in_the_settings(archive, monkeypatch):
    monkeypatch.chdir(archive.root)
    archive.add("scan.pdf", scanned_pdf())
    settings = 'output = "out"\nreplace = true\nbackup = "backup"\nfirst = "archive/scan.pdf"\nlog = "log"'
    (archive.root / "ocrtriage.toml").write_text(settings)
    archive.run("run", "archive", "--no-replace")
    archive.run("run")
    archive.run("restore", "--yes")
    (archive.folder / "scan.pdf").rename(archive.folder / "moved.pdf")
    archive.scan().run("ocr")
    assert logged(archive) == [
        ("written", "out/scan.pdf"),
        ("replaced", "archive/scan.pdf"),
        ("restored", "archive/scan.pdf"),
        ("moved_here", "out/moved.pdf"),
    ]
    assert stat.S_IMODE((archive.root / "log").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--replace"], "needs --backup"),
        (["--replace", "--backup", "archive/in"], "must lie apart"),
        (["--mirror"], "needs --output"),
        (["--until", "6am"], "such as 06:00"),
        (["--cloud", "google"], "--max-cost"),
        (["--first", "archive/typo"], "does not exist"),
        (["--first", "."], "none of the sources"),
        (["--log", "archive/scan.pdf"], "is not a log"),
        (["--watch", "--log", "archive/log"], "which is watched"),
    ],
)
def test_a_wrong_option_is_refused_before_any_page_is_read(archive, monkeypatch, words, message):
    monkeypatch.chdir(archive.root)
    path = archive.add("scan.pdf", content := scanned_pdf())
    assert message in archive.run("run", "archive", *words, code=2).stderr
    assert path.read_bytes() == content
    assert not archive.catalog.exists() or archive.sql("SELECT id FROM ocr_results") == []


def test_a_backup_that_goes_away_holds_up_no_reading(archive, in_place, one_at_a_time):
    for word in WORDS[:2]:
        archive.add(f"{word}.pdf", scanned_pdf(word))

    def unmount(progress):
        if progress.stage.startswith("OCR") and any(in_place[-1].iterdir()):
            shutil.move(next(in_place[-1].iterdir()), archive.root)

    report = library(archive, progress=unmount).run(archive.folder, replace=True, backup=in_place[-1])
    assert (report.pages_read, report.files_replaced, report.faults) == (2, 1, 1)
    assert "earlier backups are not there" in last_runs(archive)["run"].error


def test_forget_erases_a_fault_and_its_name(archive):
    path = archive.add("zanzibar.pdf", locked_pdf("secret"))
    archive.add("other.pdf", text_pdf())
    archive.run("run", archive.folder, "--first", path, code=1)
    archive.run("forget", path, "--yes")
    assert not archive.catalog_holds("zanzibar")


def test_a_killed_or_failed_command_is_on_record(archive):
    archive.add("scan.pdf", scanned_pdf())
    archive.scan().run("ocr", "--language", "xyz", code=1)
    assert (last_runs(archive)["ocr"].state, "xyz" in last_runs(archive)["ocr"].error) == ("failed", True)
    killed = "import os, sys, ocrtriage; ocrtriage.Archive(sys.argv[1], progress=lambda _: os._exit(9)).ocr()"
    assert archive.cli.python("-c", killed, archive.catalog).wait() == 9
    states = set()
    library(archive, progress=lambda _: states.add(last_runs(archive)["ocr"].state)).run()
    assert states == {"interrupted"}
