"""What a first scan costs with this checkout, as a ratio to another checkout of ocrtriage.

git worktree add ../before COMMIT && (cd ../before && python setup.py -q build_ext -i)
python benchmarks/against_commit.py ../before FOLDER
"""

import argparse
import tempfile
from pathlib import Path

from scaling.measure import COMMAND, least, python


def cpu_seconds(checkout, folder):
    """Workers take their search path from the command's."""
    code = f"sys.path.insert(0, {str(checkout.resolve() / 'src')!r})\n{COMMAND}"
    with tempfile.TemporaryDirectory() as catalog:
        return python(code, "scan", folder, "--jobs", 1, "--catalog", catalog).cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="the other checkout, built in place")
    parser.add_argument("folder", help="the files to scan")
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()
    if not (options.other / "src/ocrtriage").is_dir():
        parser.error(f"{options.other} is not a checkout of ocrtriage")
    other, this = least(
        options,
        lambda: cpu_seconds(options.other, options.folder),
        lambda: cpu_seconds(Path(__file__).parents[1], options.folder),
    )
    print(f"CPU s, least of {options.repeat}: other {other:.2f}, this {this:.2f}, ratio {this / other:.3f}")


if __name__ == "__main__":
    main()
