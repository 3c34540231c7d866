"""A place where a guard's pattern matches."""

from collections import Counter
from collections.abc import Callable

from mcp_memory.tuples import NamedTuple


class Undecided(Exception):
    """The text could not be searched. The message completes "The guard cannot check it, since ..."."""


class Find(NamedTuple):
    lines: range  # from 0
    line: int  # the one to quote
    essence: str  # its text without layout

    def meets(self, changed: range) -> bool:
        """An empty range lies between two lines."""
        return changed.start < self.lines.stop and self.lines.start < changed.stop


def essence_of(text: str) -> str:
    return "".join(text.split())


def without(finds: list[Find], others: list[Find], alike_in: Callable[[Find], object]) -> list[Find]:
    """Each of `others` cancels one find that is like it."""
    spare = Counter(map(alike_in, others))
    left = []
    for find in finds:
        spare[alike_in(find)] -= 1
        if spare[alike_in(find)] < 0:
            left.append(find)
    return left
