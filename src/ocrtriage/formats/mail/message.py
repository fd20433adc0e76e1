"""A message, whichever format it came in."""

import base64
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.inside import Contents, Inside, TextPage
from ocrtriage.formats.parts import Part, damage_refused
from ocrtriage.model.properties import MailFields, Properties
from ocrtriage.model.results import Verdict

KEPT_ELSEWHERE, DAMAGED = "message/external-body", "message/partial"


class Message(NamedTuple):
    fields: MailFields
    body: str
    parts: list[Part]
    html: str = ""
    """The body as HTML, or empty if it has none."""

    def inside(self) -> Inside:
        """The message as its attachments and one page of text: its header lines, and then its body."""
        heading = "\n".join(f"{name}: {value}" for name, value in _heading(self.fields))
        top = "".join(f"<p>{escape(line)}</p>" for line in heading.split("\n"))
        page = TextPage(f"{heading}\n\n{self.body}".strip(), top + self.html if self.html else None)
        properties = Properties(title=self.fields.subject, date=self.fields.date, mail=self.fields)
        return Inside(self.parts, lambda: Contents([page], properties))

    def as_mime(self) -> bytes:
        """Write the message as MIME, for one that has no bytes of its own.

        Its hash comes from these bytes, so they are not left to `email`, whose line folding differs between
        Python versions.
        """
        headers = [*_heading(self.fields), ("Message-ID", self.fields.message_id or "")]
        top = "".join(f"{name}: {' '.join(value.split())}\n" for name, value in headers if value)
        top += 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="-part-"\n'
        entities = [_entity("text/plain; charset=utf-8", self.body.encode()), *map(_attached, self.parts)]
        return b"\n---part-\n".join([top.encode(), *entities]) + b"\n---part---\n"


def _heading(fields: MailFields) -> list[tuple[str, str]]:
    lines = {
        "From": fields.sender,
        "To": ", ".join(fields.to),
        "Cc": ", ".join(fields.cc),
        "Bcc": ", ".join(fields.bcc),
        "Date": fields.date,
        "Subject": fields.subject,
    }
    return [(name, value) for name, value in lines.items() if value]


def _attached(part: Part) -> bytes:
    """Encode a part as a MIME attachment. One that cannot be read becomes an empty stand-in."""
    name = f"\nContent-Disposition: attachment; filename*=utf-8''{quote(part.name, '', errors='replace')}"
    try:
        with damage_refused("the member"), part.open() as stream:
            return _entity("application/octet-stream" + name, stream.read())
    except RefusalError as refusal:
        stand_in = DAMAGED if refusal.result.verdict is Verdict.CORRUPT else KEPT_ELSEWHERE
        return _entity(stand_in + name, b"")


def _entity(content_type: str, data: bytes) -> bytes:
    headers = f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n"
    return headers.encode() + base64.encodebytes(data)
