"""Pages, as a command line names them."""


class PageRanges:
    """A set of page numbers, parsed from text such as `1,3,5-10`. `option` is named if that is wrong."""

    def __init__(self, text: str, option: str) -> None:
        self._ranges = []
        for part in text.split(","):
            ends = [end.strip() for end in part.split("-", 1)]
            if not all(map(str.isdecimal, ends)) or not 1 <= int(ends[0]) <= int(ends[-1]):
                raise ValueError(f"{option} takes pages from 1 up, such as 1,3,5-10, and not {part!r}")
            self._ranges.append(range(int(ends[0]), int(ends[-1]) + 1))

    def __contains__(self, page: object) -> bool:
        return any(page in pages for pages in self._ranges)
