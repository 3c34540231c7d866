"""The places at which a diff says that two texts differ."""

import re

from mcp_memory.tuples import NamedTuple

_HEADER = r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Hunk(NamedTuple):
    """Line numbers, from 1. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def parse(diff: str) -> list[Hunk]:
    """For a diff of one file, without context."""
    return [Hunk(_lines(*numbers[:2]), _lines(*numbers[2:])) for numbers in re.findall(_HEADER, diff)]


def _lines(start: str, count: str) -> range:
    if count == "0":
        return range(int(start) + 1, int(start) + 1)
    return range(int(start), int(start) + int(count or 1))
