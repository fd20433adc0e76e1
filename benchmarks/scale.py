"""Measure the batch: growth, rescans, parallel speed-up, brokers, overhead and memory.

Run it from a checkout after `make test`, which installs the brokers. Linux or macOS.

    .venv/bin/python benchmarks/scale.py [PART...] [--corpus FOLDER]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))  # the same servers and generated PDFs as in the tests

from scaling import brokers, growth, one_machine, unattended  # noqa: E402

PARTS = {
    "growth": growth.files,
    "mixed": growth.mixed,
    "mirror": growth.mirror,
    "night": unattended.night,
    "watch": unattended.watch,
    "arrivals": unattended.arrivals,
    "jobs": one_machine.jobs,
    "overhead": one_machine.overhead,
    "large": one_machine.large,
    "workers": brokers.workers,
    "verdicts": brokers.verdicts,
    "ceiling": brokers.ceiling,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:10}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--corpus", type=Path, default=ROOT / "tests/cases", help="a folder of real PDFs")
    parser.add_argument("--files", type=int, default=100_000, help="how many to generate")
    parser.add_argument("--kind", default="pdf", choices=("pdf", "txt"), help="of file; txt is quicker")
    parser.add_argument("--pages", type=int, default=3000, help="how many to read with OCR")
    parser.add_argument(
        "--jobs", type=int, help="workers, where a part does not set them; default: one a core"
    )
    parser.add_argument(
        "--folder", type=Path, help="work here, and keep the generated files for the next run"
    )
    parser.add_argument("--seconds", type=int, default=300, help="how long to watch")
    parser.add_argument("--depth", type=int, default=3, choices=(2, 3))
    parser.add_argument("--repeat", type=int, default=3, help="of so many short runs, the best counts")
    options = parser.parse_args()
    if options.jobs:
        os.environ["OCRTRIAGE_JOBS"] = str(options.jobs)
    options.corpus = options.corpus.resolve()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or PARTS:
        print(f"{name}: {PARTS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="ocrtriage-benchmark-") as temporary:
            folder = (options.folder or Path(temporary)).resolve() / name
            folder.mkdir(parents=True, exist_ok=True)
            for line in PARTS[name](options, folder):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
