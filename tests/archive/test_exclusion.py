"""No command reads, copies or changes what the user left out."""

import errno
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support.containers import locked_zip, scanned_pdf, zipped
from support.small_pdfs import put, text_pdf

import ocrtriage
from ocrtriage.archive.exclusion import Exclusions, open_catalog
from ocrtriage.archive.scan.listing import Lister
from ocrtriage.catalog import exclusions
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.labels import answered_pages
from ocrtriage.compat.pdf2md import main as pdf2md
from ocrtriage.errors import UsageError
from ocrtriage.settings import Settings, load_settings
from ocrtriage.sources import folders
from ocrtriage.sources.selection import Selection

pytestmark = pytest.mark.usefixtures("recorded_readings")

VARIABLE = "OCRTRIAGE_EXCLUDE"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def status(archive):
    return archive.cli.status("--catalog", archive.catalog)


def listed(archive, *flags):
    rows = map(json.loads, archive.run("export", "-", *flags).stdout.splitlines())
    return sorted(row["path"].removeprefix(f"{archive.folder}/") for row in rows)


def add_texts(archive, *names):
    return [archive.add(name, text_pdf(number)) for number, name in enumerate(names)]


def is_excluded(archive, path, **settings):
    with Catalog(archive.catalog) as catalog:
        return Exclusions(Settings(**settings), catalog).is_excluded(bytes(path))


@pytest.fixture(params=["flag", "setting"])
def leave_out(request, archive, monkeypatch):
    """With a scan's flag, or with the setting and no scan."""
    if request.param == "flag":
        return lambda glob: archive.scan("--exclude", glob)
    return lambda glob: monkeypatch.setenv(VARIABLE, glob)


@pytest.mark.skipif(sys.platform != "linux", reason="it traces system calls")
def test_no_command_opens_an_excluded_file(archive, leave_out):
    twin = scanned_pdf("boathouse")
    archive.add("LegalHold/own.pdf", scanned_pdf("courthouse"))
    archive.add("LegalHold/twin.pdf", twin)
    archive.add("LegalHold/mail.zip", zipped(("inner.pdf", text_pdf(5))))
    archive.add("open/twin.pdf", twin)
    add_texts(archive, "LegalHold/text.pdf", "open/text.pdf")
    held = contents(archive.folder / "LegalHold")
    archive.scan()
    leave_out("LegalHold")
    commands = [
        ["ocr", "--dry-run"],
        ["ocr", "--output", "mirror", "--mirror"],
        ["search", "--rebuild", "lease"],
        ["audit"],
        ["export", "pages.jsonl", "--pages", "--text", "--markdown"],
        ["status", "--html", "report.html"],
        ["replace", "--backup", "backup", "--yes"],
    ]
    script = (
        f"from ocrtriage.cli.main import main\nfor words in {commands}: main(words, standalone_mode=False)"
    )
    tracer = ["strace", "-f", "--seccomp-bpf", "-e", "trace=open,openat", "-s", "999", "-o", "trace"]
    environment = os.environ | {"OCRTRIAGE_CATALOG": str(archive.catalog)}
    subprocess.run([*tracer, sys.executable, "-c", script], cwd=archive.root, env=environment, check=True)

    trace = (archive.root / "trace").read_text()
    assert "archive/open/twin.pdf" in trace and "archive/LegalHold" not in trace
    assert contents(archive.folder / "LegalHold") == held
    assert (archive.folder / "open/twin.pdf").read_bytes() != twin
    assert sorted(contents(archive.root / "mirror")) == ["open/text.pdf", "open/twin.pdf"]
    assert "LegalHold/" not in (archive.root / "pages.jsonl").read_text()
    assert archive.find("boathouse") == [("open/twin.pdf", 1)]
    assert not archive.catalog_holds("courthouse")
    after = status(archive)
    assert [after["totals"][count] for count in ("files", "excluded", "waiting")] == [2, 5, 0]
    assert (after["copies"]["unmirrored"], after["audit"]["population"]) == (0, 1)


@pytest.mark.parametrize(
    "command",
    [["status"], ["status", "--changes"], ["search", "lease"], ["audit"], ["calibrate"], ["review"], ["ocr"]],
    ids=" ".join,
)
def test_the_setting_holds_in_whichever_command_comes_first(archive, monkeypatch, command):
    add_texts(archive, "LegalHold/a.pdf")
    archive.scan()
    monkeypatch.setenv(VARIABLE, "LegalHold")
    monkeypatch.setattr("ocrtriage.web.review.server.listening", None)  # with a page, it would serve for ever
    archive.run(*command)
    assert archive.sql("SELECT count(*) FROM files") == [(0,)]


def test_an_answered_page_is_not_calibrated_from_an_excluded_path(archive, leave_out):
    add_texts(archive, "LegalHold/a.pdf", "LegalHold/b.pdf")
    twin = archive.add("twin.pdf", text_pdf(0))
    archive.scan().sql("INSERT INTO labels (sha256, page, answer) SELECT sha256, 1, 'no_ocr' FROM analyses")
    leave_out("LegalHold")
    with open_catalog(load_settings({"catalog": str(archive.catalog)})) as catalog:
        places = [places_of(catalog, page.key.sha256) for page in answered_pages(catalog)]
    assert [[at.uri for at in each] for each in places] == [[bytes(twin)]]


def test_a_command_that_names_an_excluded_file_refuses_it(archive, leave_out):
    bundle = archive.add("LegalHold/mail.zip", zipped(("inner.pdf", text_pdf())))
    archive.scan()
    leave_out("LegalHold")
    unlisted = archive.add("LegalHold/new.pdf", text_pdf(1))
    for command in (
        ["explain", bundle],
        ["explain", f"{bundle}!/inner.pdf"],
        ["explain", unlisted],
        ["extract", unlisted],
        ["replace", "--backup", archive.root / "backup", bundle.parent],
    ):
        assert "is excluded" in archive.run(*command, code=2).stderr
    archive.run("explain", archive.add("other.pdf", text_pdf(2)))


def test_the_setting_holds_in_python_and_without_a_catalog(archive, monkeypatch, capsys):
    held, _ = add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    settings = Settings(exclude="LegalHold")
    for call in (ocrtriage.extract, ocrtriage.inspect):
        with pytest.raises(UsageError, match="is excluded"):
            call(held, settings=settings)
    archive.scan()
    library = ocrtriage.Archive(archive.catalog, settings=settings, passwords=["x"])
    assert [Path(page.path).name for page in library.pages(text=True)] == ["b.pdf"]
    assert library.scan(held.parent, held).totals.files == 0
    monkeypatch.setenv(VARIABLE, "LegalHold")
    assert pdf2md([str(held)]) == 1
    assert "is excluded" in capsys.readouterr().err


def test_copies_and_text_outlast_an_exclusion(archive, leave_out, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")  # so what counted as deleted would be erased at once
    archive.add("LegalHold/a.pdf", scanned_pdf())
    archive.add("LegalHold/b.zip", zipped(("inner.pdf", scanned_pdf())))
    archive.add("LegalHold/c.bin", b"\0\1" * 50)
    elsewhere = put(archive.root / "other/d.pdf", text_pdf())
    mirror = archive.root / "mirror"
    archive.scan().run("ocr", "--output", mirror, "--mirror")
    archive.run("scan", elsewhere.parent)
    archive.run("ocr")
    before = contents(mirror)
    assert len(before) == 5

    leave_out("LegalHold")
    archive.run("ocr", "--prune")
    archive.run("scan", elsewhere.parent)
    assert contents(mirror) == before
    assert not any(status(archive)["copies"].values())
    search = archive.run("search", "lighthouse")
    assert "4 files that a scan once listed and a glob now excludes" in search.stdout

    monkeypatch.delenv(VARIABLE, raising=False)
    assert "No page was read" in archive.scan().run("ocr").stdout
    assert archive.find("lighthouse") == [("LegalHold/a.pdf", 1), ("LegalHold/b.zip!/inner.pdf", 1)]


def test_a_copy_stays_when_the_only_other_original_lies_in_a_locked_file(archive):
    passwords = "--password-file", put(archive.root / "passwords", b"secret")
    archive.add("LegalHold/a.pdf", scanned_pdf())
    archive.add("locked.zip", locked_zip("secret", ("a.pdf", scanned_pdf())))
    archive.scan(*passwords).run("ocr", "--output", archive.root / "out", *passwords)
    archive.scan("--exclude", "LegalHold", *passwords).run("ocr", "--prune")
    assert list(contents(archive.root / "out")) == ["LegalHold/a.pdf"]


def test_only_a_scan_lifts_the_setting(archive, monkeypatch):
    add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    archive.scan()
    for _ in range(2):  # the second time, the catalog has seen this glob before
        monkeypatch.setenv(VARIABLE, "LegalHold")
        assert listed(archive) == ["b.pdf"]
        monkeypatch.delenv(VARIABLE)
        assert listed(archive) == ["b.pdf"]
        assert "leave out 1 excluded file" in archive.run("status").stdout.replace("\n", " ")
        assert listed(archive.scan()) == ["LegalHold/a.pdf", "b.pdf"]
        assert status(archive)["last_run"]["counts"]["read"] == 0


def test_a_glob_of_the_setting_is_applied_once(archive, monkeypatch):
    add_texts(archive, "LegalHold/a.pdf")
    monkeypatch.setenv(VARIABLE, "LegalHold")
    archive.scan().scan()
    monkeypatch.setattr(exclusions, "included_files", None)
    assert status(archive)["last_run"]["counts"]["notices"] == {"excluded": 1}


def test_the_setting_is_applied_again_after_a_scan_that_ran_meanwhile(archive):
    add_texts(archive, "LegalHold/a.pdf", "LegalHold/b.pdf")
    strict = ocrtriage.Archive(archive.catalog, settings=Settings(exclude=["a.pdf"]))
    stricter = ocrtriage.Archive(archive.catalog, settings=Settings(exclude=["b.pdf"]))

    def meanwhile(progress):
        if not progress.done and not progress.files:
            (strict if progress.stage == "Listing" else stricter).status()

    ocrtriage.Archive(archive.catalog, settings=Settings(jobs=1)).scan(archive.folder, progress=meanwhile)
    assert listed(archive) == ["LegalHold/a.pdf"]  # the result of the other came after its exclusion
    assert list(strict.files()) == []


def test_a_scan_s_globs_hold_although_it_is_cut_short(archive, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    add_texts(archive, *(f"LegalHold/{number}.pdf" for number in range(5)), "b.pdf")
    archive.scan()
    monkeypatch.setattr(exclusions, "_URIS_AT_ONCE", 2)
    monkeypatch.setattr(Lister, "take", interrupt)
    archive.run("scan", archive.folder, "--exclude", "LegalHold", code=1)
    assert listed(archive) == ["b.pdf"]


def test_the_latest_scan_that_could_list_a_file_decides(archive):
    held, _ = add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    unlisted, alias = held.with_name("new.pdf"), archive.root / "alias"
    alias.symlink_to(archive.folder)
    archive.scan("--exclude", "LegalHold")
    assert all(is_excluded(archive, path) for path in (held, unlisted, alias / "LegalHold/a.pdf"))
    assert not any(is_excluded(archive, path) for path in (alias / "b.pdf", archive.root / "LegalHold/a.pdf"))
    archive.run("scan", held.parent)
    assert not any(is_excluded(archive, path) for path in (held, unlisted))
    assert is_excluded(archive, held, exclude=["archive/Legal*"])
    assert listed(archive) == ["LegalHold/a.pdf", "b.pdf"]


def test_a_manifest_s_scan_excludes_too(archive):
    _, new, _ = add_texts(archive, "LegalHold/a.pdf", "LegalHold/new.pdf", "b.pdf")
    manifest = archive.add("list.jsonl", b'{"path": "LegalHold/a.pdf"}\n{"path": "b.pdf"}\n')
    archive.run("scan", manifest)
    manifest.write_bytes(manifest.read_bytes() + b'{"path": "LegalHold/new.pdf"}\n')
    archive.run("scan", manifest, "--exclude", "LegalHold")
    assert listed(archive) == ["b.pdf"]
    assert is_excluded(archive, new)


def test_a_link_is_no_way_into_an_excluded_folder(archive, leave_out):
    held, _ = add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    (archive.folder / "shortcut.pdf").symlink_to(held)
    (archive.folder / "door").symlink_to(put(archive.root / "far/LegalHold/c.pdf", text_pdf(9)).parent)
    assert len(listed(archive.scan())) == 4
    leave_out("LegalHold")
    assert listed(archive) == ["b.pdf"]


def test_a_scan_opens_no_excluded_file_and_needs_no_way_into_its_folder(archive, monkeypatch):
    add_texts(archive, "LegalHold/a.pdf", "drafts/._b.pdf", "deleted.pdf", "drafts/deleted.pdf")
    archive.scan()
    for path in archive.folder.rglob("deleted.pdf"):
        path.unlink()
    scandir = os.scandir

    def refusing(path):
        if os.fsdecode(path).endswith("LegalHold"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    monkeypatch.setattr(folders, "_could_be_pdf", None)
    after = status(archive.scan("--exclude", "LegalHold", "--exclude", "drafts"))
    counts = after["last_run"]["counts"]
    assert (counts["notices"], counts["deleted"], after["totals"]["excluded"]) == ({"excluded": 2}, 2, 2)
    archive.run("scan", archive.folder, "--include", "*.tif", code=1)  # it may hold one


def test_an_index_is_told_to_drop_an_excluded_file_and_to_take_it_back(archive, leave_out, monkeypatch):
    def changes(token, *flags):
        return list(map(json.loads, archive.run("export", "-", "--since", token, *flags).stdout.splitlines()))

    held, _ = add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    token = status(archive.scan())["change_token"]
    leave_out("LegalHold")
    assert [(row["change"], row["path"]) for row in changes(token)] == [("deleted", str(held))]
    assert [list(line) for line in changes(token, "--format=bulk")] == [["delete"]]
    token = status(archive)["change_token"]
    monkeypatch.delenv(VARIABLE, raising=False)
    archive.scan()
    assert [(row["change"], row["path"]) for row in changes(token)] == [("added", str(held))]


def test_an_audit_says_nothing_of_files_that_come_back(archive):
    add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    archive.scan().scan("--exclude", "LegalHold").run("audit")
    assert not status(archive.scan("--exclude", "LegalHold"))["audit"]["outdated"]
    assert status(archive.scan())["audit"]["outdated"]


def test_an_excluded_file_can_be_forgotten(archive, leave_out):
    held, _ = add_texts(archive, "LegalHold/a.pdf", "b.pdf")
    archive.scan().find("lease")
    leave_out("LegalHold")
    assert status(archive)["totals"]["excluded"] == 1 and archive.catalog_holds("Lease number 0")
    archive.run("forget", held, "--yes")
    assert status(archive)["totals"]["excluded"] == 0 and not archive.catalog_holds("Lease number 0")


@pytest.mark.parametrize("trace", ["notice", "options"])
def test_what_an_earlier_release_s_scan_left_out_is_excluded(archive, trace):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/format_11.tar.xz") as tar:
        tar.extractall(archive.root, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    [(uri,)] = archive.sql("SELECT uri FROM files WHERE CAST(uri AS TEXT) LIKE '%/sub/second.pdf'")
    archive.sql("UPDATE locations SET seen_run = 0 WHERE uri = ?", uri)
    if trace == "notice":
        archive.sql("INSERT INTO notices SELECT max(id), 'excluded', ?, '' FROM runs", uri)
    else:  # notices last for only so many runs
        archive.sql("UPDATE sources SET options = json_set(options, '$[1]', json_array('sub'))")
    [(files,)] = archive.sql("SELECT count(*) FROM files")
    totals = status(archive)["totals"]
    assert (totals["excluded"], totals["files"]) == (1, files - 1)


def test_an_exclusion_is_read_in_each_way_that_it_may_be_meant(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "alias").symlink_to(tmp_path / "real")
    for glob in ("Hold [2020]", "~/real", f"{tmp_path}/alias/Hold*"):
        assert not Selection(setting=[glob]).takes(bytes(tmp_path / "real/Hold [2020]/a.pdf"), b"/")
        assert Selection(setting=[glob]).takes(bytes(tmp_path / "other/a.pdf"), b"/")


@pytest.mark.parametrize(
    ("variable", "globs"),
    [("", ()), ("[Dd]rafts", ("[Dd]rafts",)), ("s3://b/k", ("s3://b/k",)), ('["a, b", "c"]', ("a, b", "c"))],
)
def test_the_variable_adds_to_the_file(cli, monkeypatch, variable, globs):
    put("ocrtriage.toml", b'exclude = ["LegalHold"]')
    monkeypatch.setenv(VARIABLE, variable)
    assert load_settings().exclude == ("LegalHold", *globs)


@pytest.mark.parametrize("variable", ["a,b", "a;b", "/a:/b", '["a"', '["a", 1]', '[""]'])
def test_a_variable_that_would_match_nothing_is_refused(cli, monkeypatch, variable):
    monkeypatch.setenv(VARIABLE, variable)
    with pytest.raises(UsageError, match=f"{VARIABLE} is not valid"):
        load_settings()
