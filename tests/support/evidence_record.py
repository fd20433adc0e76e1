"""What the detector finds in the sample archive, tied to `identity.REVISION`. Run it to record that."""

import hashlib
import json
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.detect import identity

RECORD = Path(__file__).parents[1] / "detect" / "evidence.json"
COMMAND = "`PYTHONPATH=tests python -m support.evidence_record`"
RAISE = (
    "Catalogs would keep their stale verdicts. If the change is meant, raise REVISION in"
    f" src/ocrtriage/detect/identity.py, then run {COMMAND}."
)


@cache
def renderer():
    """What the pixels depend on, to the last grey level."""
    libraries = [f"{name}=={version(name)}" for name in ("pillow", "pypdfium2")]
    return {"libraries": libraries, "machine": f"{sys.platform} {platform.machine()}"}


def key(name, depth):
    """A sample file that is made anew is another file."""
    return f"{name} {_hash((CASES / name).read_bytes())[:8]} depth {depth}"


def digest(result):
    whole = [result.verdict, result.page_count, result.damaged, [_stable(page) for page in result.pages]]
    return _hash(msgspec.json.encode(whole, order="sorted"))[:16]


def _stable(page):
    """Without what the networks counted, which differs between data files and between processors."""
    evidence = msgspec.to_builtins(page.evidence)
    pixels = evidence.get("pixels", {})
    for name in ("layer_words", "layer_words_found", "layer_words_unsure"):
        pixels.pop(name, None)
    read = "covered_letters" in pixels or "fonts" in evidence
    evidence.pop("wrong_words", None)
    if "fonts" in evidence:  # what was found in them counts, and not how much
        evidence["fonts"] = sorted(evidence["fonts"])
    return [page.reason, page.layer, None if read else page.confidence, evidence]


def _hash(data):
    return hashlib.sha256(data).hexdigest()


@cache
def load():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def check(name, depth, result):
    record = load()
    assert record["revision"] == identity.REVISION, f"The record is of another revision. Run {COMMAND}."
    recorded = record["digests"].get(key(name, depth))
    assert recorded, f"{name} is a new sample file. Run {COMMAND}."
    if depth == 3 and record["renderer"] != renderer():
        return  # here the labels check the verdicts, and depth 2 all the evidence that needs no pixels
    assert digest(result) == recorded, f"The evidence for {name} has changed. {RAISE}"


def refreshed(record, revision, digests):
    """Under the same revision, digests are only ever added."""
    if revision > record["revision"]:
        return {"revision": revision, "digests": digests}
    if revision < record["revision"]:
        sys.exit(f"REVISION must not fall below {record['revision']}.")
    if changed := [name for name, found in digests.items() if record["digests"].get(name, found) != found]:
        sys.exit(f"The evidence has changed for {', '.join(changed)}. {RAISE}")
    return {"revision": revision, "digests": record["digests"] | digests}


def main():
    labels = (CASES / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    digests = {
        key(name, depth): digest(ocrtriage.inspect(CASES / name, depth=depth, isolate=False))
        for name in (json.loads(line)["file"] for line in labels)
        for depth in (2, 3)
    }
    record = refreshed(load(), identity.REVISION, digests) | {"renderer": renderer()}
    RECORD.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
