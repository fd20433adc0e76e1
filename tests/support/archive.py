"""A folder of files and its catalog, driven through the command line."""

import json
import sqlite3
from contextlib import closing

from support.command import Command
from support.small_pdfs import CASES


class Archive:
    def __init__(self, root):
        self.root, self.folder, self.catalog = root, root / "archive", root / "catalog"
        self.folder.mkdir()
        self.cli = Command(root)

    def add(self, name, content, **save_options):
        """`content` is bytes or an open pikepdf document."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            content.save(path, **save_options)
        return path

    def add_cases(self, *names):
        for name in names:
            self.add(f"{name}.pdf", (CASES / f"{name}.pdf").read_bytes())

    def run(self, command, *arguments, code=0):
        return self.cli(command, "--catalog", self.catalog, *arguments, code=code)

    def start(self, command, *arguments):
        """In a process of its own."""
        return self.cli.start(command, "--catalog", self.catalog, *arguments)

    def scan(self, *arguments):
        self.run("scan", self.folder, *arguments)
        return self

    def find(self, *arguments):
        """The names and pages that a search gives."""
        hits = map(json.loads, self.run("search", "--jsonl", "--limit=0", *arguments).stdout.splitlines())
        return sorted((hit["path"].removeprefix(f"{self.folder}/"), hit["page"]) for hit in hits)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.catalog / "catalog.sqlite")) as db, db:
            rows = db.execute(statement, values).fetchall()
            if db.total_changes and db.execute("SELECT 1 FROM pragma_table_info('summary')").fetchone():
                db.executescript("DELETE FROM summary; UPDATE feed SET is_current = 0")  # as any command does
            return rows

    def catalog_holds(self, word):
        return any(word.encode() in path.read_bytes() for path in self.catalog.rglob("*") if path.is_file())
