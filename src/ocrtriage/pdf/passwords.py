"""The order in which passwords are tried on a PDF, whichever library opens it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def try_passwords(open_with: Callable[[str], T | None], passwords: Sequence[str]) -> tuple[T, str] | None:
    """What was opened and the password that did it, which is "" if none was needed. None if all fail.

    `open_with` answers a wrong password with None.
    """
    for password in ("", *passwords):
        if (opened := open_with(password)) is not None:
            return opened, password
    return None
