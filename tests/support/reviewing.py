"""Giving answers, and serving the review page, without a person."""

import os
import re
import time

from msgspec.structs import replace

from ocrtriage.catalog.analyses import load_result, stamp_of, store_result
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, store_label
from ocrtriage.jobs.placed_text import place_lines
from ocrtriage.model.labels import Answer, Label
from ocrtriage.model.results import PageResult
from ocrtriage.model.verdicts import verdict_for
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text


def answer(archive, answers):
    """`answers` maps a file's name and a page to an answer."""
    hashes = dict(archive.sql("SELECT uri, sha256 FROM files"))
    with Catalog(archive.catalog) as catalog, catalog.transaction():
        for (name, page), given in answers.items():
            key = PageKey(hashes[bytes(archive.folder / name)], page)
            store_label(catalog, key, Label(Answer(given), time.time()))


def answers(archive):
    """By the file's name, where each has at most one."""
    rows = archive.sql("SELECT uri, answer FROM labels JOIN files USING (sha256)")
    return {os.fsdecode(uri).rpartition("/")[2]: given for uri, given in rows}


def flagged(archive):
    """Each file's pages that need OCR, as an export gives them."""
    rows = archive.cli.rows("--catalog", archive.catalog)
    return {path.removeprefix("archive/"): row["pages_needing_ocr"] for path, row in rows.items()}


def serve(archive, *arguments):
    """The process of `ocrtriage review`, and the address that it printed."""
    process = archive.start("review", *arguments)
    process.wait_for("http://")
    return process, re.search(r"http://\S+/", process.output)[0]


def placed_lines(path):
    """The first page's lines, with their words' boxes."""
    with path.open("rb") as file, PdfiumDocument(file, ()) as document, open_canvas(document, 1) as canvas:
        return place_lines(native_text(document, 1).split("\n"), canvas)


def set_evidence(archive, name, reason, evidence):
    """As if the detector had found this on a file of one page."""
    sha256 = dict(archive.sql("SELECT uri, sha256 FROM files"))[bytes(archive.folder / name)]
    with Catalog(archive.catalog) as catalog, catalog.transaction():
        stamp, result = stamp_of(catalog, sha256), load_result(catalog, sha256)
        page = PageResult(1, reason, 0.8, 3, evidence)
        result = replace(result, pages=(page,), verdict=verdict_for([reason], damaged=False))
        store_result(catalog, result, stamp.fingerprint, stamp.run)
    return sha256
