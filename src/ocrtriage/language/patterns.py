"""Regular expressions that are compiled on first use. A class of all ideographs takes milliseconds."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = getattr(re.compile(self._source), name)
        return found


def lazy_pattern(source: str) -> re.Pattern[str]:
    """Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _LazyPattern(source))
