"""Recognising a mail or a mailbox by its first bytes. Light to import."""

import re

_FIELD = rb"[!-9;-~]+[ \t]*:"
# What programs put before the headers: Apple Mail's length, Exchange's title, and a mailbox's separator.
_PREAMBLE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:\d+[ \t]*\r?\n)?"
    rb"(?:(?:Microsoft Mail Internet Headers Version .*|>*From (?!:).*)\n(?:\r?\n)*)*"
)
_HEADER_BLOCK = re.compile(rb"(?:%s.*\n(?:[ \t].*\n)*)+" % _FIELD)
_MAIL_HEADER = re.compile(
    rb"^(from|to|subject|date|received|message-id|mime-version|return-path|content-type(?=:\s*multipart/)):",
    re.IGNORECASE | re.MULTILINE,
)


def without_preamble(data: bytes) -> bytes:
    """Strip what programs put before a mail's headers. Line ends of CR alone become LF."""
    if b"\n" not in data:  # classic Mac OS ended a line with CR alone
        data = data.replace(b"\r", b"\n")
    preamble = _PREAMBLE.match(data)
    return data[preamble.end() :] if preamble else data


def is_mail(start: bytes) -> bool:
    block = _HEADER_BLOCK.match(without_preamble(start))
    names = {name.lower() for name in _MAIL_HEADER.findall(block[0])} if block else set()
    return len(names) >= 2 or bool(names & {b"mime-version", b"content-type"})


def is_mailbox(start: bytes) -> bool:
    return start.startswith(b"From ") and is_mail(start)
