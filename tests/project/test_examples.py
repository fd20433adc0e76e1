"""Runs every example in the README and the docs, in the state that the tutorial leaves."""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from support.containers import mailed

from ocrtriage import load_settings

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

# `make test` is what runs this, and two commands run until they are stopped.
PRELUDE = f"""
set -euo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
make() {{
  if [ "$1" = test ]; then set -- -n "$@"; fi
  OCRTRIAGE_CATALOG=$PWD/ocrtriage-catalog command make -s -C '{ROOT}' -o install BIN='{BIN}' "$@"
}}
ocrtriage() {{
  case $1 in
    review | worker)
      '{BIN}/ocrtriage' "$@" >"$1.log" 2>&1 &
      until grep -qsE 'to review|is ready' "$1.log"; do kill -0 $!; sleep 0.05; done ;;
    *) command ocrtriage "$@" ;;
  esac
}}
"""


def examples(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def shell(script):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OCRTRIAGE_")}
    done = subprocess.run(
        ["bash", "-c", PRELUDE + script],
        env={**inherited, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "OCRTRIAGE_OCR_DPI": "200"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def console(text):
    command, expected = text.removeprefix("$ ").split("\n", 1)
    output = shell(f"{command} 2>&1 || [ $? = 1 ]")  # a fault's line must be in the example
    assert doctest.OutputChecker().check_output(expected, output, LOOSELY), output


def session(text, names):
    test = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    assert doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed == 0
    names.update(test.globs)


def settings(text):
    Path("ocrtriage.toml").write_text(text)
    assert load_settings().catalog in text


def run(blocks):
    names = {}
    runners = {
        "sh": shell,
        "console": console,
        "cron": lambda text: shell(text.split(maxsplit=5)[5]),
        "python": lambda text: exec(text, names),
        "pycon": lambda text: session(text, names),
        "toml": settings,
        "json": lambda text: [json.loads(line) for line in text.splitlines()],
    }
    for language, text in blocks:
        runners[language](text)


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder in which the tutorial was followed. `saved` beside it is a copy."""
    folder = tmp_path_factory.mktemp("examples") / "work"
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/activate").touch()
    (folder / "tests").symlink_to(ROOT / "tests")
    with chdir(folder):
        run(examples(TUTORIAL))
    shutil.copytree(folder, folder.with_name("saved"), symlinks=True)
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p) and p != TUTORIAL], ids=lambda p: p.stem)
def test_a_page_s_examples_run(page, tutorial, request):
    shutil.rmtree(tutorial)
    shutil.copytree(tutorial.with_name("saved"), tutorial, symlinks=True)
    whole, stand_ins = page.read_text("utf-8"), {"/path/to/archive": f"{tutorial}/archive"}
    if broker := re.search(r"OCRTRIAGE_BROKER=(\S+)", whole):
        stand_ins[broker[1]] = request.getfixturevalue("redis").url
    if server := "localhost:9200" in whole and request.getfixturevalue("opensearch"):
        stand_ins["localhost:9200"] = f"127.0.0.1:{server.port}"
    named = re.compile("|".join(map(re.escape, stand_ins)))
    blocks = [(language, named.sub(lambda m: stand_ins[m[0]], text)) for language, text in examples(page)]
    with chdir(tutorial):
        run(blocks)
        if server:
            follow_a_day(server, blocks[-1])


def follow_a_day(server, sync):
    def paths_with(word):
        server.get("/ocrtriage/_refresh")
        hits = server.get(f"/ocrtriage/_search?q={word}")["hits"]["hits"]
        return [Path(path).name for hit in hits for path in hit["_source"]["paths"]]

    assert paths_with("Mirfal") == ["scan_bates_stamp.pdf"]
    Path("archive/scan_bates_stamp.pdf").unlink()
    Path("archive/new.eml").write_bytes(mailed(subject="2026-01-01", body="The boathouse"))
    run([sync])
    assert (paths_with("Mirfal"), paths_with("boathouse")) == ([], ["new.eml"])
    assert Path("pages.ndjson").read_text().count('{"index":') == 1
