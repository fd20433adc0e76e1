"""Kill `replace` and `restore` at random moments, and check by hash that no original is lost.

    python benchmarks/replace_kills.py FOLDER WORK [--kills 100] [--seed 1]

FOLDER is only read. WORK gets a copy of it, a catalog and a backup. The same WORK again spares the OCR.
"""

import argparse
import hashlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

REPLACE, RESTORE = ("replace", "--backup", "originals", "--yes"), ("restore", "--yes")


def start(work, words):
    command = [sys.executable, "-m", "ocrtriage", *words]
    return subprocess.Popen(
        command, cwd=work, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def run(work, *words):
    if start(work, words).wait():
        sys.exit(f"ocrtriage {' '.join(words)} failed.")


def state(folder):
    return {
        path.relative_to(folder): (
            hashlib.sha256(path.read_bytes()).hexdigest(),
            (status := path.stat()).st_mtime_ns,
            status.st_mode,
        )
        for path in folder.rglob("*")
        if path.is_file()
    }


def replacements(work):
    with closing(sqlite3.connect(work / "ocrtriage-catalog/catalog.sqlite")) as db:
        return db.execute("SELECT digest, part NOT NULL FROM replacements").fetchall()


def kill_at_random(work, words, chance):
    """Returns False if the command ended first. Half of the kills are aimed at an exchange."""
    process, aimed = start(work, words), chance.random() < 0.5
    deadline = time.monotonic() + chance.uniform(0, 3 if words is REPLACE else 0.3)
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.002)
    while aimed and process.poll() is None and not any(under_way for _, under_way in replacements(work)):
        time.sleep(0.001)
    time.sleep(chance.uniform(0, 0.005))
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    if (code := process.wait()) > 0:
        sys.exit(f"ocrtriage {words[0]} failed.")
    return code < 0


def faults(work, originals):
    """Paths that hold neither their original, nor a whole copy whose original is in the backup."""
    now, copies = state(work / "archive"), {digest for digest, _ in replacements(work)}
    backed_up = {digest for digest, *_ in state(work / "originals").values()}
    for path, (digest, *attributes) in originals.items():
        found, *kept = now.get(path, (None,))
        if kept != attributes or not (found == digest or (found in copies and digest in backed_up)):
            yield path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    work, chance = given.work, random.Random(given.seed)
    if not (work / "archive").exists():
        shutil.copytree(given.folder, work / "archive", copy_function=shutil.copyfile)
    run(work, "scan", "archive")
    run(work, "ocr")
    originals = state(work / "archive")
    kills, broken, exchanged, words = Counter(), set(), set(), REPLACE
    while kills["replace"] + kills["restore"] < given.kills:
        has_had_its_half = kills[words[0]] * 2 >= given.kills
        if has_had_its_half:
            run(work, *words)
        if not has_had_its_half and kill_at_random(work, words, chance):
            kills.update({words[0]: 1, "during an exchange": any(part for _, part in replacements(work))})
        else:
            words = RESTORE if words is REPLACE else REPLACE
        broken.update(faults(work, originals))
        exchanged.update(
            path for path, _ in state(work / "archive").items() - originals.items() if path in originals
        )
        if chance.random() < 0.1:
            run(work, "scan", "archive")
    run(work, *RESTORE)
    final, source = state(work / "archive"), state(given.folder)
    back = sum(path in final and final[path][0] == digest for path, (digest, *_) in source.items())
    print(f"Kills: {dict(kills)}. Files that were replaced at some time: {len(exchanged)}.")
    print(f"Paths that ever lacked a whole file, its date or its mode: {len(broken)}.")
    print(
        f"Originals back, by hash: {back} of {len(source)}."
        f" Other files left: {len(final.keys() - source.keys())}."
    )
    sys.exit(bool(broken) or final != originals or back < len(source))


if __name__ == "__main__":
    main()
