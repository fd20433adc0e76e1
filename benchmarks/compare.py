"""Score ocrtriage and its peers on a labelled folder, and time them in the same run.

    pip install --group peers
    python benchmarks/compare.py FOLDER [DETECTOR...] [--chart OUT.png] [--wrong] [--half odd|even]

FOLDER has a labels.jsonl, with a row for each file: `file`, and the lists of pages `needs_ocr` and
`no_ocr`. Other pages are not scored. The detectors take turns on each file, in this process.
"""

import argparse
import json
import logging
import resource
import time
from bisect import bisect
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

from comparison.detectors import DEFAULT, DETECTORS, Detector


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass
class Score:
    missed: list[str] = field(default_factory=list)
    needless: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    flagged: int = 0

    def add(self, detect: Detector, folder: Path, label: dict) -> None:
        start = cpu_seconds()
        try:
            flagged = detect(str(folder / label["file"]))
        except ImportError:
            raise
        except Exception:  # a refusal sends no page to OCR
            flagged = set()
        self.seconds.append(cpu_seconds() - start)
        self.flagged += len(flagged)
        self.missed += [f"{label['file']}:{page}" for page in label["needs_ocr"] if page not in flagged]
        self.needless += [f"{label['file']}:{page}" for page in label["no_ocr"] if page in flagged]

    def figures(self) -> dict[str, float]:
        return {
            "missed": len(self.missed),
            "needless": len(self.needless),
            "flagged": self.flagged,
            "mean_ms": round(1000 * fmean(self.seconds), 1),
            "median_ms": round(1000 * median(self.seconds), 1),
        }


def show_confidence(folder: Path, labels: list[dict], depth: int) -> None:
    """How often ocrtriage is wrong, or its page could go either way, by its own score."""
    import ocrtriage

    edges = (0.7, 0.9, 0.96)
    bands = [[0, 0, 0] for _ in range(len(edges) + 1)]
    for label in labels:
        for page in ocrtriage.inspect(folder / label["file"], depth=depth, isolate=False).pages:
            counts = bands[bisect(edges, page.confidence)]
            either = page.number in label.get("either", ())
            counts[0] += either or page.number in label["needs_ocr"] + label["no_ocr"]
            counts[1] += page.number in label["no_ocr" if page.needs_ocr else "needs_ocr"]
            counts[2] += either
    print(f"\n| Confidence from, depth {depth} | Pages | Wrong | Either way |\n|---|--:|--:|--:|")
    for edge, counts in zip((0.5, *edges), bands, strict=True):
        print(f"| {edge} |", " | ".join(map(str, counts)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("detectors", nargs="*", metavar="DETECTOR", help=", ".join(DETECTORS))
    parser.add_argument(
        "--half", choices=("odd", "even"), help="only these rows of the labels, counted from 1"
    )
    parser.add_argument("--wrong", action="store_true", help="list the pages judged wrongly")
    parser.add_argument(
        "--confidence", action="store_true", help="count ocrtriage's errors by its confidence"
    )
    parser.add_argument("--chart", type=Path, metavar="OUT")
    args = parser.parse_args()
    if unknown := set(args.detectors) - set(DETECTORS):
        parser.error(f"no such detector: {', '.join(sorted(unknown))}")
    logging.disable()
    lines = (args.folder / "labels.jsonl").read_text(encoding="utf-8-sig").splitlines()
    labels = [json.loads(line) for line in lines if line.strip()]
    labels = labels[args.half == "even" :: 2] if args.half else labels
    scores = {name: Score() for name in args.detectors or DEFAULT}
    for name in scores:  # untimed, so that imports don't count
        Score().add(DETECTORS[name], args.folder, labels[0])
    for label in labels:
        for name, score in scores.items():
            score.add(DETECTORS[name], args.folder, label)

    needs, needs_not = (sum(len(label[key]) for label in labels) for key in ("needs_ocr", "no_ocr"))
    print(f"{len(labels)} files; {needs} pages need OCR, and {needs_not} don't.\n")
    print("| Detector | Missed | Needless | All flagged | Mean ms | Median ms |\n|---|--:|--:|--:|--:|--:|")
    for name, score in scores.items():
        print(f"| {name} |", " | ".join(map(str, score.figures().values())), "|")
    for name, score in scores.items() if args.wrong else ():
        print(f"\n{name} missed:", *score.missed, f"\n{name} flagged needlessly:", *score.needless)
    for depth in (3, 2) if args.confidence else ():
        show_confidence(args.folder, labels, depth)
    if args.chart:
        from comparison.chart import draw

        draw({name: score.figures() for name, score in scores.items()}, args.chart)


if __name__ == "__main__":
    main()
