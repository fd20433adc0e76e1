"""Errors that a user can act on. Each carries the exit code of the command that it ends."""

from ocrtriage.installation import install_command

DISK_FULL = "A disk is full. Free some space, and run the same command to go on."


class OcrtriageError(Exception):
    """Something could not be finished. The message names the cause."""

    exit_code = 1


class UsageError(OcrtriageError):
    """The call itself is wrong: a flag, a setting or an input file."""

    exit_code = 2


class BusyError(OcrtriageError):
    """Another process is doing the same work on this catalog."""


class MissingExtraError(OcrtriageError):
    """A feature needs packages that are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the {extra} extra. Install it: {install_command(extra)}")


class StoppedError(BaseException):
    """Ends long work early, on a deadline or a request. `except Exception` does not catch it."""


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
