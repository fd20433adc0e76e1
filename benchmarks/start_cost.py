"""The CPU time of `ocrtriage extract` from the shell, with its children, as a ratio to another checkout's.

python benchmarks/start_cost.py OTHER_CHECKOUT [PDF...] [--runs N]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import pikepdf

ROOT = Path(__file__).parents[1]


def cpu_seconds(checkout, path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "ocrtriage", "extract", path],
        env=os.environ | {"PYTHONPATH": str(checkout / "src"), "PYTHONDONTWRITEBYTECODE": ""},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("files", nargs="*", type=Path, help="by default, one plain page")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, pikepdf.open(ROOT / "tests/cases/digital_plain.pdf") as pdf:
        del pdf.pages[1:]
        pdf.save(plain := Path(folder, "one_page.pdf"))
        for path in options.files or [plain]:
            runs = [[cpu_seconds(tree, path) for tree in (options.other, ROOT)] for _ in range(options.runs)]
            theirs, ours = (1000 * median(column) for column in zip(*runs, strict=True))
            print(f"{path.name}: the other {theirs:.0f} ms, ours {ours:.0f}: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
