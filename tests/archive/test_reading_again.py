"""Containers are opened once for all their members, and what an earlier release misread is read again."""

import json
from importlib.resources import files
from itertools import groupby

import pytest
from support.archives import tarred
from support.containers import locked_zip, mailed, scanned_pdf

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import READING_ORDER, places_of

pytestmark = pytest.mark.usefixtures("recorded_readings")


def test_contents_come_container_by_container(archive):
    mails = [b"From \n" + mailed(("a.txt", b"Note %d" % n), body=f"Paper {n}") for n in range(8)]
    archive.add("b.mbox", b"".join(mails))
    archive.scan().add("a.mbox", b"".join(mails[::2]))
    with Catalog(archive.scan().catalog) as catalog:
        query = f"SELECT sha256 FROM analyses a WHERE page_count ORDER BY {READING_ORDER.format('a.id')}"
        places = [places_of(catalog, sha256)[0] for (sha256,) in catalog.db.execute(query).fetchall()]
    assert (len(places), len(list(groupby(place.uri for place in places)))) == (16, 2)


def as_if_upgraded(archive):
    """The statements with which the catalog's migration marks what was read before it."""
    [script] = (path for path in files("ocrtriage.catalog.migrations").iterdir() if path.name[:4] == "0011")
    for statement in script.read_text().split(";\n"):
        if "'outdated:' || fingerprint" in statement or "'outdated:') || fingerprint" in statement:
            archive.sql(statement)


def open_causes(archive):
    status = json.loads(archive.run("status", "--json").stdout)
    return {cause["cause"]: cause["files"] for cause in status["end_state"]["not_searchable"]}


def test_misread_files_are_named_until_a_scan_reads_them_again(archive):
    archive.add("note.txt", b"The quince")
    archive.add("box.tar", tarred(("mail.eml", mailed(("a.pdf", scanned_pdf("granary"))))))
    archive.scan().run("ocr", "--output", archive.root / "copies", "--language=eng")
    assert archive.find("quince") == [("note.txt", 1)]
    archive.sql("UPDATE page_texts SET own = 'garbage' WHERE own LIKE '%quince%'")
    as_if_upgraded(archive)

    assert "2 files that an earlier release may have misread" in archive.run("search", "quince").stdout
    assert open_causes(archive) == {"outdated": 2}
    assert "The quince" in archive.scan().run("search", "quince").stdout
    assert open_causes(archive) == {}
    assert archive.find("granary") == [("box.tar!/mail.eml!/a.pdf", 1)]
    assert (
        "1 already up to date"
        in archive.run("ocr", "--output", archive.root / "copies", "--language=eng").stdout
    )


def test_a_locked_container_keeps_its_members_until_its_password_is_given(archive):
    archive.add("a.zip", locked_zip("secret", ("note.txt", b"The quince")))
    (passwords := archive.root / "passwords").write_text("secret")
    as_if_upgraded(archive.scan("--password-file", passwords))
    assert open_causes(archive.scan()) == {"outdated": 1, "protected": 1}
    assert open_causes(archive.scan("--password-file", passwords)) == {"protected": 1}
