"""Measure the batch: growth, rescans, parallel speed-up, brokers, overhead and memory.

Run it from a checkout after `make test`, which installs the brokers. Linux or macOS.

    .venv/bin/python benchmarks/scale.py [PART...] [--corpus FOLDER]
"""

import argparse
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))  # the same servers and generated PDFs as in the tests

from scaling import brokers, one_machine  # noqa: E402

PARTS = {
    "growth": one_machine.growth,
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
    parser.add_argument("--depth", type=int, default=3, choices=(2, 3))
    parser.add_argument(
        "--repeat", type=int, default=3, help="of so many runs on the corpus, the best counts"
    )
    options = parser.parse_args()
    options.corpus = options.corpus.resolve()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or PARTS:
        print(f"{name}: {PARTS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="ocrtriage-benchmark-") as folder:
            for line in PARTS[name](options, Path(folder)):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
