"""Parsing a command line as pdf-inspector does. click is slow to load, and parses differently."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple


class BadUsageError(Exception):
    """The command line is wrong, or asks for help. The usage is printed, after the message if any."""


class Arguments(NamedTuple):
    files: list[str]
    options: dict[str, str]
    """A switch has an empty value."""
    ignored: list[str]

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def number(self, name: str, low: float, high: float) -> float | None:
        """An option's value as a number, or None if it was not given. Raises if it is out of range."""
        if name not in self.options:
            return None
        try:
            value = float(self.options[name])
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise ValueError(f"{name} takes a number from {low:g} to {high:g}")
        return value

    @property
    def sample(self) -> int | None:
        text = self.options.get("--sample-pages")
        if text is not None and not (text.isdecimal() and int(text)):
            raise ValueError("--sample-pages takes a whole number, 1 or more")
        return None if text is None else int(text)


def parse(
    words: Sequence[str], switches: Collection[str], valued: Collection[str], most_files: int
) -> Arguments:
    """Split a command line into files, known options and ignored ones. `valued` options take a value."""
    arguments, rest = Arguments([], {}, []), iter(words)
    for word in rest:
        if word == "--":
            arguments.files.extend(rest)
        elif word in ("-h", "--help"):
            raise BadUsageError
        elif word in switches:
            arguments.options[word] = ""
        elif word in valued:
            if (value := next(rest, None)) is None:
                raise BadUsageError(f"{word} needs a value")
            arguments.options[word] = value
        elif word.startswith("-") and word != "-":
            name, equals, _ = word.partition("=")  # the value may be a password
            arguments.ignored.append(f"{name}=..." if equals else name)
        else:
            arguments.files.append(word)
    if not arguments.files:
        raise BadUsageError("name a PDF file")
    if len(arguments.files) > most_files:
        raise BadUsageError("too many file names: it takes one PDF")
    return arguments
