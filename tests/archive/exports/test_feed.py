"""An index that follows `--since` ends up as a full export is."""

import json
import os
import random
import shutil
import threading

import pyarrow.parquet
import pytest
from support import layouts
from support.containers import mailed, message, scanned_pdf, zipped
from support.small_pdfs import locked_pdf, put_many, text_pdf

import ocrtriage
from ocrtriage.archive.exports.rows import FIELDS

pytestmark = pytest.mark.usefixtures("recorded_readings")

PAGES, BULK = ("--pages", "--text"), ("--format=bulk",)


def token(archive):
    return json.loads(archive.run("status", "--json").stdout)["change_token"]


def export(archive, *flags, code=0):
    return list(map(json.loads, archive.run("export", "-", *flags, code=code).stdout.splitlines()))


def changes(archive, since, *flags, code=0):
    records = export(archive, "--since", since, *flags, code=code)
    return sorted((r["change"], str(r["path"]).removeprefix(f"{archive.folder}/")) for r in records)


def applied(index, lines):
    """`judged_at` moves with each classification, which is no change."""
    lines = iter(lines)
    for line in lines:
        if "delete" in line:
            index.pop(line["delete"]["_id"], None)
        elif "index" in line:
            index[line["index"]["_id"]] = next(lines)
        elif line.pop("change", None) == "deleted":
            index.pop(line["id"], None)
        else:
            index[line["id"]] = line | {"judged_at": None}
    return index


class Follower:
    def __init__(self, archive, *flags):
        self.archive, self.flags, self.index, self.token = archive, flags, {}, None

    def sync(self, code=0):
        since, self.token = ("--since", self.token) if self.token else (), token(self.archive)
        applied(self.index, export(self.archive, *self.flags, *since, code=code))

    def check(self):
        self.sync()
        assert self.index == applied({}, export(self.archive, *self.flags))


def test_a_page_has_its_text_and_what_its_file_and_its_mail_say(archive):
    with layouts.text_pages("Lease") as pdf:
        pdf.docinfo["/Title"], pdf.docinfo["/CreationDate"] = "Harbour lease", "D:20240506070809+02'00'"
        lease = archive.add("lease.pdf", pdf).read_bytes()
    mail = message(("papers.zip", zipped(("lease.pdf", lease))), body="Our agree-\nment is attached.")
    mail["Bcc"], mail["Date"] = "auditor@example.org", "Tue, 07 May 2024 10:00:00 +0000"
    archive.add("mail.eml", mail.as_bytes())
    archive.add("scan.pdf", scanned_pdf())
    alone, body, attached, scan = records = export(archive.scan(), *PAGES, "--markdown")
    assert (alone["title"], alone["date"]) == ("Harbour lease", "2024-05-06T07:08:09+02:00")
    assert (alone["container"], alone["mail"], alone["warning"], alone["language"]) == (
        None,
        None,
        None,
        "eng",
    )
    assert alone["markdown"].startswith("# Lease") and alone["text"].startswith("Lease")
    assert (body["title"], body["media_type"]) == ("Papers", "message/rfc822")
    assert "Our agreement is" in body["text"] and "Our agreement is" in body["markdown"]
    assert (body["mail"]["from"], body["mail"]["bcc"]) == ("clerk@example.org", ["auditor@example.org"])
    assert attached["container"] == f"{archive.folder}/mail.eml!/papers.zip"
    assert (attached["mail"], attached["title"], attached["text"]) == (
        body["mail"],
        alone["title"],
        alone["text"],
    )
    assert scan["ocr_outcome"] == "waiting" and "needs OCR" in scan["warning"]
    assert len({record["id"] for record in records}) == 4 and alone.keys() <= FIELDS

    archive.run("export", archive.root / "pages.parquet", "--pages", "--markdown")
    assert pyarrow.parquet.read_table(archive.root / "pages.parquet").to_pylist() == records
    [document] = [
        line for line in export(archive, *BULK, "--markdown") if line.get("sha256") == body["sha256"]
    ]
    shared = "text", "markdown", "title", "date", "media_type", "container", "mail"
    assert [document[name] for name in shared] == [body[name] for name in shared]


@pytest.mark.parametrize("flags", [(), PAGES])
def test_only_what_changed_comes(archive, flags, monkeypatch):
    for name, number in {"kept": 0, "moved": 0, "deleted": 1, "changed": 2, "touched": 3}.items():
        archive.add(name + ".pdf", text_pdf(number))
    archive.add("box.zip", zipped(("old.pdf", text_pdf(4))))
    since = token(archive.scan())
    export(archive, *flags)
    archive.run("search", "lease")
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    assert changes(archive.scan(), since, *flags) == [] and token(archive) == since

    archive.add("added.pdf", text_pdf(5))
    archive.add("changed.pdf", text_pdf(6))
    archive.add("box.zip", zipped(("old.pdf", text_pdf(4)), ("new.pdf", text_pdf(7))))
    (archive.folder / "moved.pdf").rename(archive.folder / "there.pdf")
    (archive.folder / "deleted.pdf").unlink()
    os.utime(archive.folder / "touched.pdf", (1, 1))
    assert [change for change in changes(archive.scan(), since, *flags) if change[1] != "box.zip"] == [
        ("added", "added.pdf"),
        ("added", "box.zip!/new.pdf"),
        ("changed", "changed.pdf"),
        ("deleted", "deleted.pdf"),
        ("deleted", "moved.pdf"),
        ("moved", "there.pdf"),
    ]
    assert changes(archive, token(archive), *flags) == []
    for name in ("a.csv", "a.csv", "a.parquet"):
        assert (
            "Wrote 6 pages" in archive.run("export", archive.root / name, "--pages", "--since", since).stderr
        )


def test_what_is_newly_read_copied_or_unlocked_comes(archive):
    archive.add("scan.pdf", scanned_pdf())
    archive.add("locked.pdf", locked_pdf("tide"))
    (archive.root / "passwords").write_text("tide\n")
    unlock = "--password-file", archive.root / "passwords"
    follower = Follower(archive.scan(*unlock), *PAGES, "--markdown")
    follower.check()
    for command, name in (
        (["ocr"], "scan.pdf"),
        (["ocr", "--output", archive.root / "copies"], "scan.pdf"),
        (["replace", "--backup", archive.root / "backup", "--yes"], "scan.pdf"),
        (["restore", "--yes"], "scan.pdf"),
        (["search", "lease", "--store-protected-text", *unlock], "locked.pdf"),
    ):
        archive.run(*command)
        assert changes(archive, follower.token, *follower.flags, *unlock) == [("changed", name)]
        follower.check()
    locked, scan = sorted(follower.index.values(), key=lambda record: record["path"])
    assert "Lease" in locked["markdown"] and "lighthouse" in scan["markdown"]


def test_a_file_that_an_export_could_not_read_comes_again_once(archive):
    path = archive.add("a.pdf", text_pdf())
    archive.scan()
    path.rename(archive.root / "away")
    assert export(archive, *PAGES, code=1)[0]["text"] is None
    since = token(archive)
    (archive.root / "away").rename(path)
    archive.run("search", "lease")
    assert "Lease" in export(archive, *PAGES, "--since", since)[0]["text"]
    assert changes(archive, token(archive), *PAGES) == []


def test_a_file_that_waited_for_a_scan_comes_although_it_has_not_changed(archive):
    def stop(progress):
        if progress.stage == "Classifying":
            raise InterruptedError

    path = archive.add("a.pdf", text_pdf())
    since = token(archive.scan())
    os.utime(path, (1, 1))
    with pytest.raises(InterruptedError):
        ocrtriage.Archive(archive.catalog).scan(archive.folder, progress=stop)
    assert export(archive) == export(archive, *BULK, "--since", since) == []
    since = token(archive)
    assert changes(archive.scan(), since) == [("changed", "a.pdf")]


def test_a_forgotten_file_is_deleted_without_its_name(archive):
    path = archive.add("confidential.eml", mailed(subject="Takeover"))
    follower = Follower(archive.scan(), *PAGES, "--markdown")
    follower.check()
    assert archive.find("confidential") and archive.catalog_holds("Takeover")
    archive.run("forget", path, "--yes")
    assert not archive.catalog_holds("confidential") and not archive.catalog_holds("Takeover")
    assert archive.sql("SELECT * FROM markdown") == []
    assert changes(archive, follower.token, *PAGES) == [("deleted", "None")]
    follower.check()
    assert follower.index == {}


def _upset(archive, chance):
    def content():
        pdf = text_pdf(chance.randrange(4), chance.randint(1, 3))
        mail = mailed(("a.pdf", text_pdf(9)), subject=f"Papers {chance.randrange(2)}")
        return chance.choice(
            [pdf, pdf, mail, zipped(("a.pdf", pdf), ("b.eml", mail)), b"%PDF-1.4 ruined", b"\0\1"]
        )

    place = archive.folder / chance.choice("xy") / chance.choice("abc")
    files = sorted(path for path in archive.folder.glob("*/*"))
    step = chance.choice(["write", "write", "move", "delete", "forget"]) if files else "write"
    place.parent.mkdir(exist_ok=True)
    if step == "write":
        place.write_bytes(content())
    elif step == "move":
        chance.choice(files).replace(place)
    elif step == "delete":
        chance.choice(files).unlink()
    else:
        archive.scan("--accept-missing").run("forget", chance.choice(files), "--yes")


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("FEED_SEEDS", 2))))
def test_followers_stay_right_whatever_happens(archive, seed):
    chance = random.Random(seed)
    archive.add("anchor.pdf", text_pdf())
    followers = [Follower(archive.scan(), *flags) for flags in ((), PAGES, BULK)]
    for _ in range(8):
        for _ in range(3):
            _upset(archive, chance)
        archive.scan("--accept-missing")
        for follower in chance.sample(followers, 2):
            follower.check()


def test_a_folder_that_was_moved_away_from_its_source_is_deleted_there(archive):
    archive.add("a.pdf", text_pdf())
    followers = [Follower(archive.scan(), *flags) for flags in (PAGES, BULK)]
    for moved in (False, True):
        if moved:
            archive.run("scan", shutil.move(archive.folder, archive.root / "elsewhere"), code=0)
        for follower in followers:
            follower.check()
    assert [record["path"] for record in followers[0].index.values()] == [f"{archive.root}/elsewhere/a.pdf"]


def test_nothing_is_lost_while_a_scan_runs(archive):
    put_many(archive.folder, 100)
    follower = Follower(archive.scan(), "--pages")
    put_many(archive.folder, 200, pages=2, first=50)
    for path in archive.folder.glob("*/00000*"):
        os.utime(path, (1, 1))
    scan = threading.Thread(target=ocrtriage.Archive(archive.catalog).scan, args=[archive.folder])
    scan.start()
    while scan.is_alive():
        follower.sync()
    follower.check()
    assert len(follower.index) == 450


def test_wrong_tokens_and_options_are_refused(archive):
    name, clock = token(archive.scan()).split("-")
    for flags, why in (
        (["--since", ""], "not a change token"),
        (["--since", "2024-05-06"], "not a change token"),
        (["--since", f"{'0' * 8}-{clock}"], "another catalog's"),
        (["--since", f"{name}-{int(clock) + 1}"], "newer than the catalog"),
        (["--since", f"{name}-{clock}", "--verdict=SKIP"], "--verdict"),
        (["--text"], "Add --pages"),
        (["--format=csv", "--pages", "--markdown"], "does not apply"),
    ):
        assert why in archive.run("export", "-", *flags, code=2).stderr
