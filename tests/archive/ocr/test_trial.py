import pytest
from support.scans import as_file, scan

import ocrtriage
from ocrtriage.archive.ocr.estimate import spread_sample


def test_the_sample_is_spread_over_the_files_by_their_pages():
    assert spread_sample([2, 20, 1, 7], 6) == [[], [0, 5, 10, 15], [0], [4]]
    assert spread_sample([2, 1], 24) == [[0, 1], [0]]


@pytest.mark.parametrize("lacking", ["the file", "the language"])
def test_without_a_trial_the_usual_pace_stands(archive, lacking):
    path = archive.add("a.pdf", as_file(scan()).getvalue())
    settings = {"catalog": str(archive.scan().catalog)}
    if lacking == "the file":
        path.unlink()
    else:
        settings["language"] = "amh"
    local = ocrtriage.Archive(settings=ocrtriage.load_settings(settings)).estimate().tiers["local"]
    assert (local.pages, local.seconds) == (1, 2)
