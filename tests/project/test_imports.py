"""Every package that src imports, however lazily, is declared where a user's install gets it."""

import ast
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src" / "ocrtriage"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]

# The only modules, or folders of them, that may import an extra's packages.
USERS_OF_EXTRAS = {
    "s3": "sources/s3.py",
    "broker": "workers/broker/",
    "google": "ocr/engines/google.py",
    "rapidocr": "recognition/networks.py",
    "apple": "ocr/engines/apple.py",
    "tika": "formats/office/",
    "pst": "formats/mail/pst.py",
    "7z": "formats/archives/seven_zip.py",
    "rar": "formats/archives/rar.py",
    "heic": "formats/images/frames.py",
    "parquet": "archive/exports/",
}
# What the installed packages cannot tell: those of a shared namespace, and those for macOS.
PROVIDERS = {
    "google.api_core": "google-api-core",
    "google.auth": "google-auth",
    "google.cloud.documentai": "google-cloud-documentai",
    "objc": "pyobjc-core",
    "Vision": "pyobjc-framework-Vision",
}
installed = cache(packages_distributions)


def imports(code):
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level=0):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Call(ast.Name(function) | ast.Attribute(attr=function), [ast.Constant(str(name)), *_]):
                if function in ("import_module", "__import__"):
                    yield name


def providers(module):
    top = module.partition(".")[0]
    known = [name for prefix, name in PROVIDERS.items() if f"{module}.".startswith(f"{prefix}.")]
    return set(map(canonicalize_name, known or installed().get(top, [top])))


def undeclared(path, code):
    extras = [EXTRAS[extra] for extra, users in USERS_OF_EXTRAS.items() if path.startswith(users)]
    lines = [line for group in (PROJECT["dependencies"], *extras) for line in group]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    ours = {"ocrtriage", *sys.stdlib_module_names}
    return [
        name
        for name in imports(code)
        if name.partition(".")[0] not in ours and not providers(name) <= declared
    ]


def test_every_import_is_declared():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    found = {name: undeclared(name, path.read_text("utf-8")) for name, path in files.items()}
    assert len(found) > 100
    assert {name: modules for name, modules in found.items() if modules} == {}


def test_every_extra_has_its_users():
    assert USERS_OF_EXTRAS.keys() == EXTRAS.keys()
    assert [users for users in USERS_OF_EXTRAS.values() if not (SOURCE / users).exists()] == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("settings.py", "def lazy():\n    import hypothesis"),
        ("settings.py", "from itsdangerous import Signer"),
        ("settings.py", "importlib.import_module('pytest')"),
        ("settings.py", "import not_installed_at_all"),
        ("settings.py", "import boto3"),
        ("sources/s3.py", "import celery"),
        ("ocr/engines/google.py", "from google import protobuf"),
    ],
    ids=["for development", "a dependency's", "by name", "unknown", "an extra's", "another's", "namespace"],
)
def test_an_undeclared_import_is_found(path, code):
    assert undeclared(path, code)
