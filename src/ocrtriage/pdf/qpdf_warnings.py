"""What qpdf's warnings say about a file. It reads objects when they are asked for, and warns then."""

import re
from collections.abc import Iterable

# Mistakes of the writer, after which everything is still there.
_HARMLESS = re.compile(
    "duplicated key|stream keyword|reported number of objects|xref|startxref|file is damaged|reconstruct"
    "|recover(ed)? stream length|expected endstream|Length key|expected endobj|object has offset 0"
    "|empty object treated as null|extraneous whitespace|name with stray"
)
_REPAIR = re.compile("file is damaged|reconstruct")
_OBJECT = re.compile(r"\(object (\d+) (\d+)")


def reports_repair(warnings: Iterable[str]) -> bool:
    """Whether qpdf had to rebuild the cross-reference table."""
    return any(map(_REPAIR.search, warnings))


def reports_loss(warnings: Iterable[str]) -> bool:
    """Whether any warning means that data was lost."""
    return not all(_HARMLESS.search(warning) or "expected n n obj" in warning.lower() for warning in warnings)


def damaged_objects(warnings: Iterable[str]) -> set[tuple[int, int]]:
    losses = (_OBJECT.search(warning) for warning in warnings if reports_loss([warning]))
    return {(int(found[1]), int(found[2])) for found in losses if found}
