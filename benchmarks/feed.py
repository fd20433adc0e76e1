"""What `export --since` and an unchanged folder export take, beside a full export in the same run.

python benchmarks/feed.py [--files N]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from scaling.measure import ocrtriage, status

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.small_pdfs import put_many, text_pdf


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=10_000)
    count = parser.parse_args().files
    with tempfile.TemporaryDirectory() as name:
        archive, catalog, out = (Path(name, part) for part in ("archive", "catalog", "out"))

        def run(*arguments):
            return ocrtriage(*arguments, "--catalog", catalog)

        put_many(archive, count)
        run("scan", archive)
        token = status(catalog)["change_token"]
        for flags in (["--format=markdown"], ["--format=sidecars", "--text"]):
            compare(f"{flags[0]}, unchanged", run("export", out, *flags), run("export", out, *flags))

        (archive / "added.pdf").write_bytes(text_pdf(count))
        (archive / "000/000000.pdf").rename(archive / "moved.pdf")
        (archive / "000/000001.pdf").unlink()
        run("scan", archive)
        for flags in (["--pages", "--text"], ["--pages", "--markdown"], ["--format=bulk"]):
            changes = run("export", "-", *flags, "--since", token)
            compare(f"{' '.join(flags)} --since", run("export", "-", *flags), changes)
            print(
                "  " + ", ".join(filter(None, map(described, map(json.loads, changes.output.splitlines()))))
            )


def compare(what, full, part):
    print(f"{what}: {part.seconds:.2f} s, {part.seconds / full.seconds:.3f} of {full.seconds:.1f} s in full")


def described(line):
    if "change" in line:
        return f"{line['change']} {Path(line['path']).name}"
    return Path(line["paths"][0]).name if "paths" in line else "a deletion" * ("delete" in line)


if __name__ == "__main__":
    main()
