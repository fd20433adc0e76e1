"""One archive from its first scan until most of it is deleted, with real OCR and real audits."""

import html
import json
import os
import re
import shutil
from typing import NamedTuple

import pytest
from pikepdf import Name
from support import scans
from support.archive import Archive
from support.containers import mailed, scanned_image, scanned_pdf
from support.recorded import use_recorded_readings
from support.reports import report
from support.small_pdfs import locked_pdf, put

from ocrtriage.archive.replacing import replace

STATES = ("scanned", "half read", "read", "audited", "missed", "replaced", "mostly deleted")


class State(NamedTuple):
    status: dict
    text: str
    metrics: dict
    page: str

    def part(self, key):
        """The HTML of the report's section, or summary, with this id."""
        return re.search(
            rf'(?s) id="{key}".*?>(.*?)</{"div" if key == "summary" else "section"}>', self.page
        )[1]

    def said(self, key):
        return words(self.part(key))

    def rows(self, key):
        return [words(row) for row in re.findall(r"(?s)<tr.*?</tr>", self.part(key)) if "<td" in row]

    def listed(self, title):
        """The files under one heading of "What needs attention"."""
        (article,) = (text for text in self.part("exceptions").split("<article>") if f"<h3>{title}" in text)
        return list(map(words, re.findall(r"<li>.*?</li>", article)))

    @property
    def first_screen(self):
        return words(re.search(r"(?s)<header>.*</header>", self.page)[0])

    @property
    def causes(self):
        return {cause["cause"]: cause for cause in self.status["end_state"]["not_searchable"]}


def words(markup):
    return " ".join(html.unescape(re.sub("<.*?>", " ", markup)).split())


def fill(archive):
    for name in ("Clients/Acme/2019/lease.pdf", "Clients/Birch/lease.pdf"):
        archive.add(name, scanned_pdf())
    archive.add("Clients/Acme/2019/mirrored.pdf", scans.illegible())
    archive.add("Clients/Birch/busy.pdf", scanned_pdf("warehouse"))
    archive.add("Letters/notes.pdf", scans.digital(*(f"The tenant paid bill {n} in full" for n in range(5))))
    archive.add("Letters/locked.pdf", locked_pdf("sesame"))
    archive.add("Post/fax.png", scanned_image("boathouse"))
    archive.add("Post/mail.eml", mailed(("deed.pdf", scanned_pdf("courthouse"))))
    torn = scans.joined(scans.scan(), scans.scan())
    torn.pages[1].Contents = torn.make_stream(b"not deflated", Filter=Name.FlateDecode)
    archive.add("Post/torn.pdf", torn, compress_streams=False)


def plant_a_miss(archive, scan):
    """Add a scan, and leave the catalog as a detector that overlooked it would."""
    path = archive.add("Letters/overlooked.pdf", scanned_pdf("greenhouse"))
    scan()
    ((key,),) = archive.sql("SELECT analysis FROM files WHERE uri = ?", bytes(path))
    archive.sql(
        "UPDATE pages SET reason = 'text', detected_reason = 'text', needs_ocr = 0 WHERE analysis = ?", key
    )
    archive.sql("UPDATE tallies SET reason = 'text' WHERE analysis = ?", key)
    archive.sql(
        "UPDATE analyses SET verdict = 'SKIP', ocr_page_count = 0, pages_needing_ocr = '[]' WHERE id = ?", key
    )
    return path


def steps(archive, patch):
    """Take the archive through `STATES`, yielding once in each."""
    passwords, put_in_place = put(archive.root / "passwords", b"sesame"), replace.put_in_place

    def scan(*more):
        archive.scan("--password-file", passwords, *more)

    def refuse_one(*arguments, target, **options):
        if target.name == "busy.pdf":
            raise PermissionError(13, "Permission denied")
        put_in_place(*arguments, target=target, **options)

    fill(archive)
    yield scan()
    yield archive.run("ocr", archive.folder / "Clients")
    yield archive.run("ocr")
    yield archive.run("audit", "--sample", 2)
    overlooked = plant_a_miss(archive, scan)
    archive.run("audit")
    overlooked.rename(overlooked.with_name("renamed.pdf"))
    scan()
    yield archive.run("ocr")
    patch.setattr(replace, "put_in_place", refuse_one)
    archive.run("replace", "--backup", archive.root / "backup", "--yes", code=1)
    yield scan()
    for folder in ("Letters", "Post"):
        shutil.rmtree(archive.folder / folder)
    yield scan("--accept-missing")


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    archive, found = Archive(tmp_path_factory.mktemp("states")), {}
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("OCRTRIAGE_")]:
            patch.delenv(name)
        for name, value in {"JOBS": 1, "OCR_DPI": 200, "PRICE_PER_1000_PAGES": 100}.items():
            patch.setenv(f"OCRTRIAGE_{name}", str(value))
        use_recorded_readings(patch)
        for name, _ in zip(STATES, steps(archive, patch), strict=True):
            lines = archive.run("status", "--prometheus").stdout.splitlines()
            found[name] = State(
                json.loads(archive.run("status", "--json").stdout),
                archive.run("status").stdout,
                {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"},
                report(archive),
            )
            (archive.root / f"{name}.html").write_text(found[name].page)  # to look at, with --basetemp
    return found


def numbers(row):
    return [int(word) for word in row.split() if word.isdigit()]


@pytest.mark.parametrize("name", STATES)
def test_the_counts_agree_with_each_other(states, name):
    state = states[name]
    totals, ocr, cost, end = (state.status[key] for key in ("totals", "progress", "cost", "end_state"))
    pages, distinct = (
        {key: cause[kind] or 0 for key, cause in state.causes.items()} for kind in ("pages", "distinct_pages")
    )
    unsure = distinct.get("low_confidence", 0)
    assert state.status["ocr"]["pages"] == totals["distinct_pages_needing_ocr"]
    assert cost["left"]["pages"] == ocr["waiting"] == distinct.get("waiting", 0)
    assert ocr["pages"] == cost["needed"]["pages"] == ocr["verified"] + unsure + ocr["waiting"]
    assert cost["needed"]["pages"] + cost["saved"]["pages"] == totals["pages"]
    assert sum(numbers(state.said("cost").partition("counted once")[2])) == ocr["pages"]

    for_ocr, unsearchable = totals["pages_for_ocr"], totals["pages"] - end["searchable_pages"]
    assert for_ocr == end["verified_pages"] + sum(pages.values()) - pages.get("damaged", 0) - pages.get(
        "protected", 0
    )
    assert numbers(state.rows("folders")[-1]) == [totals["files"], 0, totals["pages"], for_ocr, unsearchable]
    assert sum(numbers(row)[-1] for row in state.rows("files")) == totals["files"]
    assert sum(numbers(row)[-1] for row in state.rows("pages")) == totals["pages"]
    assert sum(numbers(state.said("pages").partition("Skipped")[0])) == for_ocr
    assert (len(state.rows("doubtful")) if unsure else 0) == pages.get("low_confidence", 0)
    for cause in state.causes.values():
        assert cause["cause"] == "waiting" or len(state.listed(cause["description"])) == cause["files"]

    assert " ".join(state.text.split()).startswith(state.said("summary").partition(" See what")[0])
    assert state.metrics["ocrtriage_searchable_pages"] == end["searchable_pages"]
    assert sum(n for key, n in state.metrics.items() if "_unsearchable_pages" in key) == unsearchable
    assert sum(n for key, n in state.metrics.items() if "_ocr_pages" in key) == ocr["pages"]


def test_replace_makes_no_count_worse_and_an_image_and_its_pdf_count_once(states):
    before, after = states["missed"], states["replaced"]
    assert before.status["progress"]["verified"] == 6
    for part, keys in {
        "progress": ("pages", "verified", "low_confidence", "waiting"),
        "end_state": ("searchable_pages", "searchable_files", "verified_pages"),
        "totals": ("files", "pages", "pages_for_ocr", "duplicates"),
    }.items():
        assert [after.status[part][key] for key in keys] == [before.status[part][key] for key in keys]
    assert after.rows("folders") == before.rows("folders") and after.rows("cost") == before.rows("cost")
    assert after.status["totals"]["image_pdfs"] == 1 and "fax.png.pdf" not in after.page


def test_our_own_layers_are_not_called_earlier_ocr(states):
    state = states["replaced"]
    assert state.status["totals"]["reasons"]["good_ocr_layer"] > 0
    assert "earlier OCR" not in state.page + state.text
    assert "Has since been given OCR's text 5" in state.said("pages")


def test_a_doubted_layer_of_ours_stays_in_doubt_and_is_not_called_wrong(archive, recorded_readings):
    archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr")
    archive.sql("UPDATE ocr_results SET outcome = 'low_confidence'")
    archive.run("replace", "--backup", archive.root / "backup", "--yes")
    status = archive.cli.status("--catalog", archive.catalog)
    assert (status["totals"]["reasons"]["bad_ocr_layer"], status["progress"]["low_confidence"]) == (1, 1)
    assert [cause["cause"] for cause in status["end_state"]["not_searchable"]] == ["low_confidence"]
    assert "earlier OCR" not in report(archive) + archive.run("status").stdout


def test_doubtful_pages_are_listed_once_with_the_worst_first(archive, recorded_readings):
    for name, content in (
        ("a.png", scanned_image()),
        ("b.pdf", scanned_pdf("boathouse")),
        ("c.pdf", scanned_pdf()),
    ):
        archive.add(name, content)
    archive.scan().run("ocr")
    for name, confidence in (("a.png", 0.5), ("b.pdf", 0.25)):
        archive.sql(
            "UPDATE ocr_results SET outcome = 'low_confidence', doubt = 'unsure_words', confidence = ?"
            " WHERE sha256 = (SELECT sha256 FROM files WHERE uri = ?)",
            confidence,
            bytes(archive.folder / name),
        )
    archive.run("replace", "--backup", archive.root / "backup", "--yes")
    why = "More than one word in ten may be wrong"
    rows = State({}, "", {}, report(archive)).rows("doubtful")
    assert rows == [f"b.pdf page 1 {why} (confidence 25%)", f"a.png page 1 {why} (confidence 50%)"]


def test_files_that_were_not_replaced_are_named(states):
    state = states["replaced"]
    failed, in_a_mail = "Birch/busy.pdf: Permission denied", "mail.eml!/deed.pdf: it lies inside another file"
    assert failed in state.text and in_a_mail in state.text
    assert state.listed("Could not be replaced") == [f"Clients/{failed}".replace(":", "")]
    assert state.listed("Left alone") == [f"Post/{in_a_mail}".replace(":", ""), "Post/torn.pdf it is damaged"]
    assert "failed for 1 file. Other programs cannot search 2 files" in state.said("summary")
    assert state.metrics['ocrtriage_faulty_files{cause="replace_failed"}'] == 1
    assert [fault["cause"] for fault in states["mostly deleted"].status["faults"]] == ["replace_failed"]


def test_the_saving_and_the_cost_are_on_the_first_screen_before_and_after_the_work(states):
    for name, label in (("scanned", "Still to read with OCR"), ("read", "Read with OCR")):
        assert f"{label} 6 pages under a minute locally, or $0.60 in the cloud" in states[name].first_screen
        assert "OCR work saved 60% 9 pages: under a minute locally, or $0.90" in states[name].first_screen
        assert re.search(r"Saved +9 +under a minute +\$0.90", states[name].text)


def test_the_first_screen_has_the_audit_s_bound_and_its_misses(states):
    assert "Not known no audit has been run" in states["read"].first_screen
    assert "Up to 60% the audit found no misses in 2 pages checked" in states["audited"].first_screen
    assert "cannot rule out misses on up to 60% of the 5 skipped pages" in states["audited"].said("summary")
    assert "found 1 miss in 6 pages checked." in states["missed"].said("summary")


def test_a_miss_follows_its_file_and_deleting_the_sample_outdates_the_audit(states):
    assert states["missed"].listed("Skipped, but the audit found") == ["Letters/renamed.pdf page 1"]
    for name in ("missed", "replaced"):
        assert states[name].status["audit"]["misses"][0]["path"].endswith("/Letters/renamed.pdf")
        assert (
            states[name].status["audit"]["gone_pages"],
            states[name].metrics["ocrtriage_audit_stale"],
        ) == (0, 0)
    state = states["mostly deleted"]
    assert "Not known the audit is out of date" in state.first_screen
    assert "no longer has 6 of the 6 pages drawn" in state.said("audit")


def test_damaged_pages_are_named_and_are_not_work_for_ocr(states):
    for state in (states["scanned"], states["read"]):
        assert state.listed("Partly damaged") == ["Post/torn.pdf page 2"] and "torn.pdf: page 2" in state.text
        assert (state.status["progress"]["pages"], state.status["progress"]["damaged"]) == (6, 1)
    assert states["read"].said("summary").startswith("No page is waiting for OCR")


def test_files_whose_text_is_behind_a_password_are_named(states):
    assert states["read"].listed("Text behind a password") == ["Letters/locked.pdf"]
    assert "Letters/locked.pdf" in states["read"].text


def test_what_can_be_searched_stands_apart_from_what_cannot(states):
    state = states["scanned"]
    assert "Searchable now 40% 6 of 15 pages Still" in state.first_screen
    assert state.said("end-state") == "What can be searched now 6 of 15 pages, and 1 of 10 files in full."
    assert state.said("not-searchable").startswith("What cannot be searched yet Waiting for OCR 7 pages")


def test_folders_go_down_to_where_the_work_lies(states):
    rows = states["read"].rows("folders")
    assert rows[rows.index("Clients 4 0 4 4 1") + 1] == "of which in Acme/2019 2 0 2 2 1"
    assert not any("Birch" in row for row in rows)


@pytest.mark.parametrize("name", STATES)
def test_commands_and_thresholds_are_only_for_the_administrator(states, name):
    body, _, rest = states[name].page.partition("</head>")[2].partition('id="administrator"')
    assert not re.search(r"<code|<dl|\bcommand\b| --\w", body)
    assert 'class="command"' in rest and "text_chars" in rest


def test_every_command_s_runs_stand_beside_the_scans(states):
    state = states["replaced"]
    rows = state.rows("runs")
    assert "Scan of" in rows[0]
    assert rows[1].endswith("Replacement Ended with faults: 5 files replaced, 1 fault")
    assert rows[2].endswith("OCR run Finished: 1 page read")
    assert any(row.endswith("Audit Finished: 6 pages checked, 1 miss") for row in rows)
    assert {name: run["state"] for name, run in state.status["commands"].items()} == {
        **dict.fromkeys(("scan", "ocr", "audit"), "finished"),
        "replace": "incomplete",
    }
