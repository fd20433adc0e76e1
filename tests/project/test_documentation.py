"""A command, option, setting or export format that the manual does not know fails here."""

import pkgutil
import re
from pathlib import Path

import click
import pytest

from ocrtriage.archive.exports.export import FORMATS
from ocrtriage.cli.main import main
from ocrtriage.settings import Settings

ROOT = Path(__file__).parents[2]
DOCS = {page.name: page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_a_command_has_help_and_documentation(name):
    command = main.get_command(click.Context(main), name)
    assert "Example" in command.help
    assert f"ocrtriage {name}" in command.help
    pages = "\n".join(text for text in DOCS.values() if f"ocrtriage {name}" in text)
    assert pages
    options = [option for option in command.params if isinstance(option, click.Option)]
    assert [option.name for option in options if not option.help] == []
    flags = [max(option.opts, key=len) for option in options]
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", pages + DOCS["settings.md"])] == []


def test_every_setting_is_documented():
    manual = "\n".join(DOCS.values())
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in manual] == []


def test_every_export_format_is_documented():
    assert [name for name in FORMATS if f"`{name}`" not in DOCS["exports.md"]] == []


def test_every_function_that_the_architecture_names_exists():
    packages = "|".join(path.name for path in (ROOT / "src/ocrtriage").iterdir() if path.is_dir())
    names = re.findall(rf"`((?:{packages})(?:\.\w+){{2,}})`", DOCS["architecture.md"])
    assert len(names) > 25
    assert all(callable(pkgutil.resolve_name(f"ocrtriage.{name}")) for name in names)


def test_every_link_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
