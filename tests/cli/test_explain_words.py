"""`explain` on a page whose evidence names its wrong words."""

import json

import numpy as np
import pytest
from PIL import Image
from support.pages import Pages
from support.reviewing import placed_lines, set_evidence

from ocrtriage.model.evidence import Evidence, Pixels, WrongWord
from ocrtriage.model.results import Reason

TEXT = ["Rainfall, by catchment; see the notes below.", "Cathedral Peak 1516 (C80) 50"]


def with_a_wrong_word(archive, *texts):
    path = archive.add("table.pdf", bytes(Pages().text(TEXT)))
    word = WrongWord(placed_lines(path)[1].words[3].box, *texts)
    set_evidence(
        archive.scan(), path.name, Reason.GARBLED_TEXT, Evidence(chars=60, pixels=Pixels(wrong_words=(word,)))
    )
    return path, word


@pytest.mark.parametrize(
    ("texts", "notes"),
    [
        (("(C80)", "(+80)"), ['    "(+80)" extracts as "(C80)"']),
        (("\x1b[2J", ""), [r'    "\x1b[2J" is not what the page shows']),
        ((), []),
    ],
)
def test_its_line_is_listed_with_the_word_marked(archive, texts, notes):
    path, _ = with_a_wrong_word(archive, *texts)
    listed = archive.run("explain", path).stdout.partition("in their lines (a sample):\n")[2]
    assert listed.splitlines() == ["  Cathedral Peak 1516 >>(C80)<< 50", *notes]


def test_the_image_marks_that_word_and_nothing_else_and_json_stays_json(archive):
    path, word = with_a_wrong_word(archive, "(C80)", "(+80)")
    done = archive.run("explain", path, "--json", "--image", out := archive.root / "out.png")
    assert json.loads(done.stdout)["pages"][0]["evidence"]["pixels"]["wrong_words"][0]["reads_as"] == "(+80)"
    assert "orange: words that were found to extract wrongly" in done.stderr
    with Image.open(out) as image:
        rows, columns = np.nonzero(np.ptp(np.asarray(image), axis=2) > 10)
        coloured = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (image.size * 2)
    assert coloured == pytest.approx(word.box, abs=0.01)
