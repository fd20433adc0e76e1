"""The parts of a document that is a ZIP inside."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from ocrtriage.formats.parts import Part


class Relationship(NamedTuple):
    id: str
    kind: str
    """The last word of its type, in lower case."""
    target: str
    """The name of the part that it points to."""


class Package(dict[str, Part]):
    """A document's parts by their names, which references may spell in another case."""

    def __init__(self, parts: Iterable[Part]) -> None:
        super().__init__((part.name, part) for part in parts)
        self._spellings = {unquote(name).lower(): name for name in self}

    def relationships(self, name: str) -> Iterator[Relationship]:
        """Yield the relationships in one `.rels` part that lead to another part."""
        if not (rels := self._spellings.get(unquote(name).lower())):
            return
        folder = posixpath.dirname(posixpath.dirname(rels))
        for link in ElementTree.fromstring(self[rels].read()):
            path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/")))
            if target := self._spellings.get(unquote(path).lstrip("/").lower()):
                yield Relationship(
                    link.get("Id", ""), link.get("Type", "").rpartition("/")[2].lower(), target
                )

    def rewritten(self, change: Callable[[str, bytes], bytes]) -> bytes:
        """Build a ZIP for a text extractor: each XML part is `change(name, data)`, and others are empty."""
        with ZipFile(copy := BytesIO(), "w") as archive:
            for name in sorted(self, key="mimetype".__ne__):
                is_text = name == "mimetype" or name.lower().endswith((".xml", ".rels", ".vml", ".rdf"))
                archive.writestr(name, change(name, self[name].read()) if is_text else b"")
        return copy.getvalue()
