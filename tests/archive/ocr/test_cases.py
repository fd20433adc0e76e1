"""From scan to search and copies, on one of the sample archive's files for each reason to OCR."""

import json

# A file's flagged page, and words that only its picture gives.
HEADINGS = {
    "scan_bates_stamp": (4, "Weekly Question Cottage"),
    "font_private_use": (2, "Brief Archive Account"),
    "font_wrong_letters_table": (1, "Item Date Rate"),
    "outlines_page": (2, "Careful Supplier Permit"),
    "scan_layer_misread": (1, "Final Company Museum"),
    "scan_layer_garbage": (2, "Quiet Estimate Canal"),
    "owner_password_scan": (1, "Weekly Auditor Factory"),
}


def test_every_kind_of_page_becomes_searchable_and_its_copy_is_skip(archive):
    def found():
        return {
            name
            for name, (page, heading) in HEADINGS.items()
            if (f"{name}.pdf", page) in archive.find("--phrase", heading)
        }

    archive.add_cases(*HEADINGS)
    originals = {path: path.read_bytes() for path in archive.folder.iterdir()}
    archive.scan()
    assert found() == set()

    archive.run("ocr", "--output", out := archive.root / "out")
    assert found() == set(HEADINGS)
    rows = archive.run("scan", out, "--jsonl").stdout.splitlines()
    assert [json.loads(row)["verdict"] for row in rows] == ["SKIP"] * len(HEADINGS)
    assert {path: path.read_bytes() for path in archive.folder.iterdir()} == originals
