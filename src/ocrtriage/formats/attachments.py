"""The files that a PDF embeds: a portfolio's, attached ones, and those pinned to a page."""

from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedReader, BytesIO, RawIOBase
from typing import IO, Any

from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream, String
from zlib_ng import zlib_ng as zlib

from ocrtriage.formats.parts import Part


def attached_parts(pdf: Pdf, pages: Iterable[Object]) -> list[Part]:
    """A part for each file that the PDF embeds or attaches to one of `pages`. A shared stream gives one."""
    parts: dict[tuple[int, int], Part] = {}
    for specification in _specifications(pdf.Root, pages):
        files = specification.get("/EF") if isinstance(specification, Dictionary) else None
        if isinstance(specification, Dictionary) and isinstance(files, Dictionary):
            names = (specification.get(key) for key in ("/UF", "/F"))
            name = next((_text(name) for name in names if isinstance(name, String)), "")
            stream = next(
                (found for key in ("/UF", "/F") if isinstance(found := files.get(key), Stream)), None
            )
            key = stream.objgen if stream is not None else (-len(parts), -1)
            parts.setdefault(key, Part(name or "attachment", partial(_open, stream)))
    return list(parts.values())


def _text(name: String) -> str:
    try:
        return str(name)
    except UnicodeError:
        return bytes(name).decode("latin-1")


def _open(stream: Stream | None) -> IO[bytes]:
    """Open an embedded file's decoded data. Raises ValueError if it has no stream."""
    if stream is None:
        raise ValueError("its data is missing")
    coding = stream.get("/Filter")
    if (_items(coding) or [coding]) == [Name.FlateDecode] and "/DecodeParms" not in stream:
        return BufferedReader(_Inflating(stream.read_raw_bytes()))
    return BytesIO(stream.read_bytes())


class _Inflating(RawIOBase):
    """Inflates a stream only as far as it is read, since a PDF need not say how large an attachment is."""

    def __init__(self, deflated: bytes) -> None:
        self._source, self._inflater = BytesIO(deflated), zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            deflated = self._inflater.unconsumed_tail or self._source.read(1 << 16)
            if (data := self._inflater.decompress(deflated, len(buffer))) or not deflated:
                buffer[: len(data)] = data
                return len(data)
        return 0


def _specifications(root: Object, pages: Iterable[Object]) -> Iterator[object]:
    """Yield the file specifications in the name tree, the associated files and the pages' annotations."""
    if "/Names" in root and isinstance(names := root.get("/Names"), Dictionary):
        yield from _leaves(names.get("/EmbeddedFiles"))
    if "/AF" in root:
        yield from _items(root.get("/AF"))
    for page in pages:
        if "/Annots" in page:
            for annotation in _items(page.get("/Annots")):
                if isinstance(annotation, Dictionary) and "/FS" in annotation:
                    yield annotation.get("/FS")


def _leaves(tree: object) -> Iterator[object]:
    """Yield a name tree's keys and values. qpdf's own walk drops entries that repeat or are out of order."""
    nodes, seen = [tree], set()
    while nodes:
        node = nodes.pop()
        if isinstance(node, Dictionary) and not (node.is_indirect and node.objgen in seen):
            seen.add(node.objgen)
            yield from _items(node.get("/Names"))
            nodes += reversed(_items(node.get("/Kids")))


def _items(array: object) -> list[object]:
    return list(array) if isinstance(array, Array) else []
