"""What ocrtriage finds in a file's bytes."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import ocrtriage
from ocrtriage.document.opening import OpenFile
from ocrtriage.document.unpacking import Unpacker
from ocrtriage.formats.content import spool


def look(data, passwords=(), **settings):
    """As a file, since `inspect` takes bare bytes to claim that they are a PDF."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "file")).write_bytes(data)
        return ocrtriage.inspect(
            path, isolate=False, passwords=passwords, settings=ocrtriage.Settings(**settings)
        )


def held(result):
    return {member.name: member.result.verdict for member in result.members}


def opened(data):
    return OpenFile(spool(BytesIO(data)), named_pdf=False)


def words(data, page=1):
    return opened(data).text_page(page).text


def member(data, *names, passwords=()):
    unpacker = Unpacker(BytesIO(data), passwords)
    try:
        return unpacker.content([name.encode() for name in names], lambda: None).file.read()
    finally:
        unpacker.close()
