import pytest

from ocrtriage.catalog.open_pages import FileCounts
from ocrtriage.sources.source import Source
from ocrtriage.web.report.folders import FOLDERS_SHOWN, SOURCES_SHOWN, by_source, total

LOOSE = "Files named singly or in a manifest"
FILE = FileCounts(files=1, pages=2)


@pytest.mark.parametrize(
    ("sources", "uris", "table"),
    [
        (["/srv"], ["/srv/2020/a.pdf", "/srv/2021/x/b.pdf"], {"/srv": ["2020", "2021"]}),
        (["/srv"], ["/srv/a.pdf"], {"/srv": []}),
        (["/"], ["/a.pdf", "/srv/a.pdf"], {"/": ["Not in a subfolder", "srv"]}),
        (["/a/x", "/a/xy"], ["/a/x/1/a.pdf", "/a/xy/2/a.pdf"], {"/a/x": ["1"], "/a/xy": ["2"]}),
        (
            ["s3://one", "s3://two/p/"],
            ["s3://one/q/a", "s3://two/p/b"],
            {"s3://one": ["q"], "s3://two/p": []},
        ),
        (["/srv/a.pdf", "/srv/b.pdf"], ["/srv/a.pdf", "/srv/b.pdf"], {LOOSE: ["/srv"]}),
        (["/m.jsonl"], ["/srv/1/x/a.pdf", "/srv/2/b.pdf"], {LOOSE: ["/srv/1", "/srv/2"]}),
        (["/m.jsonl"], ["/srv/a.pdf", "s3://bucket/c.pdf"], {LOOSE: ["/srv", "s3://bucket"]}),
    ],
)
def test_each_source_has_its_top_level_folders(sources, uris, table):
    rows = by_source([(uri.encode(), FILE) for uri in uris], [Source(name.encode()) for name in sources])
    assert {row.name: [folder.name for folder in row.folders] for row in rows} == table


def test_a_small_folder_with_the_work_does_not_vanish_among_large_ones():
    files = [(b"/srv/%d/a.pdf" % number, FileCounts(1, 0, 500, 9, 0)) for number in range(100)]
    (source,) = by_source([*files, (b"/srv/fax/a.pdf", FileCounts(1, 0, 8, 8, 8))], [Source(b"/srv")])
    assert (source.folders[0].name, source.folders[-1].name) == (
        "fax",
        f"{101 - FOLDERS_SHOWN} other folders",
    )
    assert total(folder.counts for folder in source.folders) == source.counts == (101, 0, 50_008, 908, 8)


def test_deeper_folders_get_rows_only_where_they_hold_work():
    def tree(rows):
        return {row.name: tree(row.folders) for row in rows}

    work = {
        "/s/a/x/1/": 3,
        "/s/a/x/2/deep/": 5,
        "/s/a/y/": 0,
        "/s/a/z/": 1,
        "/s/b/": 2,
        "/s/b/c/": 0,
        "/s/": 1,
    }
    files = [(f"{folder}f.pdf".encode(), FileCounts(1, 0, 9, 9, pages)) for folder, pages in work.items()]
    below_a = {"x": {"2/deep": {}, "1": {}}, "z": {}}
    assert tree(by_source(files, [Source(b"/s")])) == {
        "/s": {"a": below_a, "b": {}, "Not in a subfolder": {}}
    }
    loose = tree(by_source(files, []))[LOOSE]
    assert loose == {"/s/a": below_a, "/s/b": {}, "/s": {}}


def test_the_least_of_many_sources_share_a_row():
    names = [b"/%d" % number for number in range(SOURCES_SHOWN + 2)]
    rows = by_source([(name + b"/a.pdf", FILE) for name in names], map(Source, names))
    assert (rows[-1].name, total(row.counts for row in rows).files) == ("2 other sources", len(names))
