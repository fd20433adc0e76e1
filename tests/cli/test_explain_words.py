"""`explain` on a page whose evidence names its wrong words."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from support.pages import Pages
from support.reviewing import placed_lines, set_evidence

from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import Reason

TEXT = ["Rainfall, by catchment; see the notes below.", "Cathedral Peak 1516 (C80) 50"]


def with_a_wrong_word(archive):
    path = archive.add("table.pdf", bytes(Pages().text(TEXT)))
    box = placed_lines(path)[1].words[3].box
    set_evidence(archive.scan(), path.name, Reason.GARBLED_TEXT, Evidence(chars=60, wrong_words=(box,)))
    return path, box


def listed_lines(archive, path):
    return archive.run("explain", path).stdout.partition("in their lines (a sample):\n")[2].splitlines()


def test_its_line_is_listed_with_the_word_marked(archive):
    path, _ = with_a_wrong_word(archive)
    assert listed_lines(archive, path) == ["  Cathedral Peak 1516 >>(C80)<< 50"]


def test_the_words_that_the_detector_refutes_are_marked_and_no_others(archive):
    path = archive.add("garbled.pdf", bytes(Pages().text(extracts=lambda char: char.replace("d", "ð"))))
    marked = re.findall(">>(.*?)<<", "\n".join(listed_lines(archive, path)))
    assert len(marked) >= 3
    assert all("ð" in word for word in " ".join(marked).split())


def test_the_image_marks_that_word_and_nothing_else_and_json_stays_json(archive):
    path, box = with_a_wrong_word(archive)
    done = archive.run("explain", path, "--json", "--image", out := archive.root / "out.png")
    assert json.loads(done.stdout)["pages"][0]["evidence"]["wrong_words"] == [list(box)]
    assert "orange: words that were found to extract wrongly" in done.stderr
    with Image.open(out) as image:
        rows, columns = np.nonzero(np.ptp(np.asarray(image), axis=2) > 10)
        coloured = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (image.size * 2)
    assert coloured == pytest.approx(box, abs=0.01)
