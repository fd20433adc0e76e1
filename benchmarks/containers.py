"""CPU time and peak memory for each kind of container, at N members and at ten times as many.

    python benchmarks/containers.py [KIND...] [--members N] [--attachment-kb KB]

The tests' own writers make the files. So the RAR is stored, since no free program compresses one, and the
PST is neither compressed nor encoded. No OST is made. Linux or macOS.

A scan and first search, with 4 KB members, took these CPU seconds and megabytes for 500 and 5,000 members:
tar.gz 3.4 and 18 s, 60 and 84 MB; 7z 3.7 and 10 s, 66 and 104 MB; RAR 1.9 and 11 s, 61 and 81 MB; two mboxes
that overlap 3.1 and 22 s, 58 and 60 MB; PST 5.7 and 47 s, 59 and 65 MB. A 2 GB PST (--members 200
--attachment-kb 1000) took 192 s and 76 MB.
"""

import argparse
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from scaling.measure import COMMAND, python
from support.archives import rarred, seven_zipped, tarred
from support.containers import mailed, zipped
from support.outlook import outlook_message, tnef, write_pst

MESSAGES_A_FOLDER = 250
WORDS = ["lease", "harbour", "invoice", "minutes", "board", "quince", "payment", "notice", "term", "deed"]
# A child's peak starts at its parent's size, so the files are made by another process than the commands.
MAKE = f"""
sys.path.insert(0, {str(Path(__file__).parent)!r})
import containers
containers.KINDS[sys.argv[1]](containers.Path(sys.argv[2]), *map(int, sys.argv[3:]))
"""


def text(number):
    return f"Paper {number}\n" + " ".join(random.Random(number).choices(WORDS, k=600))


def archive(pack, folder, members, _kilobytes):
    (folder / "papers").write_bytes(pack(*((f"{n}.txt", text(n).encode()) for n in range(members))))


def winmail(*members):
    return tnef(outlook_message("Papers", "See these.", *members))


def pst(folder, members, kilobytes):
    def message(number):
        sound = [("call.mp3", b"ID3" + random.Random(number).randbytes(1000 * kilobytes))]
        return outlook_message(f"Paper {number}", text(number), *(sound if kilobytes else ()))

    with (folder / "mail.pst").open("wb") as file:
        starts = range(0, members, MESSAGES_A_FOLDER)
        write_pst(file, {str(at): map(message, range(at, members)[:MESSAGES_A_FOLDER]) for at in starts})


def two_mailboxes(folder, members, _kilobytes):
    """Like an inbox and its backup: every second message of one is in the other too."""
    mails = [b"From - Sat Apr 12 15:59:28 2025\n" + mailed(body=text(n)) + b"\n" for n in range(members)]
    (folder / "a.mbox").write_bytes(b"".join(mails[::2]))
    (folder / "b.mbox").write_bytes(b"".join(mails))


KINDS = {
    "zip": partial(archive, zipped),
    "tar": partial(archive, tarred),
    "tar.gz": partial(archive, partial(tarred, packing="gz")),
    "7z": partial(archive, seven_zipped),
    "rar": partial(archive, rarred),
    "tnef": partial(archive, winmail),
    "pst": pst,
    "mboxes": two_mailboxes,
}


def measure(kind, members, options):
    with tempfile.TemporaryDirectory() as root:
        (folder := Path(root, "files")).mkdir()
        python(MAKE, kind, folder, members, options.attachment_kb)
        files, catalog = sorted(folder.iterdir()), ("--catalog", Path(root, "catalog"))
        steps = {"scan": ("scan", folder, *catalog), "search": ("search", str(members - 1), *catalog)}
        if options.markdown:
            steps["export"] = ("export", Path(root, "out"), "--format=markdown", *catalog)
            steps["extract"] = ("extract", files[-1], "--format=markdown")
        costs = {name: python(COMMAND, *arguments) for name, arguments in steps.items()}
        if f"Paper {members - 1}" not in costs["search"].output:
            raise SystemExit(f"The last member was not found:\n{costs['search'].output}")
        size = sum(file.stat().st_size for file in files) / 1e6
    times = ", ".join(f"{name} {cost.cpu:5.1f}" for name, cost in costs.items())
    peak = max(max(cost.own_mb, cost.worker_mb) for cost in costs.values())
    print(f"{kind:7}{members:7,} members {size:7,.1f} MB   CPU s: {times}   largest process: {peak:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"default: {', '.join(KINDS)}")
    parser.add_argument("--members", type=int, default=500)
    parser.add_argument("--attachment-kb", type=int, default=0, help="for each message of the PST")
    parser.add_argument("--markdown", action="store_true", help="also export Markdown, and extract it")
    options = parser.parse_args()
    for kind in options.kinds or KINDS:
        for members in (options.members, 10 * options.members):
            measure(kind, members, options)


if __name__ == "__main__":
    main()
