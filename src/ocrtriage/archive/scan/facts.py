"""A scan's counts in words, for the terminal and the report."""

from ocrtriage.catalog.runs import Counts
from ocrtriage.model.locations import NoticeKind
from ocrtriage.wording import counted

_NOTICE_NOUNS = {
    NoticeKind.CATALOG: ("catalog folder", None),
    NoticeKind.MAC_METADATA: ("macOS metadata file", None),
    NoticeKind.SPECIAL_FILE: ("pipe, socket or device", "pipes, sockets or devices"),
    NoticeKind.BROKEN_LINK: ("broken link", None),
    NoticeKind.FOLDER_LINK: ("looping or repeated folder link", None),
    NoticeKind.FOLDER_MARKER: ("S3 folder marker", None),
    NoticeKind.VANISHED: ("entry that vanished", "entries that vanished"),
    NoticeKind.REPEATED: ("file listed twice", "files listed twice"),
    NoticeKind.EXCLUDED: ("entry that a glob left out", "entries that a glob left out"),
    NoticeKind.UNLISTED: ("place that could not be listed", "places that could not be listed"),
    NoticeKind.BAD_ROW: ("bad manifest row", None),
}
Fact = tuple[str, str]


def run_facts(counts: Counts) -> list[Fact]:
    changes = {name: getattr(counts, name) for name in ("new", "changed", "moved", "deleted", "unchanged")}
    facts = [
        ("Changes", ", ".join(f"{count:,} {name}" for name, count in changes.items() if count) or "none")
    ]
    if counts.read != counts.listed or counts.unchanged:
        facts.append(
            (
                "Read",
                f"{counted(counts.read, 'file')}, of which {counts.judged:,} had to be classified"
                if counts.read
                else "no file",
            )
        )
    for label, faults in (("Ignored", False), ("Not listed", True)):
        kinds = [kind for kind in counts.notices if kind.is_fault == faults]
        for index, kind in enumerate(kinds):
            facts.append(("" if index else label, counted(counts.notices[kind], *_NOTICE_NOUNS[kind])))
    return facts
