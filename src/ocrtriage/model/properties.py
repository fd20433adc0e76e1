"""What a file says about itself. These are its words, and as protected as its text."""

from msgspec import Struct, field


class MailFields(Struct, frozen=True, kw_only=True):
    """An address is `Name <user@host>`, or whichever of the two the mail has."""

    sender: str | None = field(default=None, name="from")
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    bcc: tuple[str, ...] = ()
    subject: str | None = None
    date: str | None = None
    """When it was sent, in ISO 8601."""
    message_id: str | None = None


class Properties(Struct, frozen=True, kw_only=True):
    title: str | None = None
    """A mail's is its subject."""
    date: str | None = None
    """When it was made or sent, in ISO 8601, with an offset if the file gives one."""
    mail: MailFields | None = None
