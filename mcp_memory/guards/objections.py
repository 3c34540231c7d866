"""What `check` reports. It is plain data, and its field names are public JSON keys."""

from mcp_memory.tuples import NamedTuple


class Objection(NamedTuple):
    """A breach, or a place that a guard covers and could not check."""

    path: str
    line: int
    guard: str
    cause: str
    reason: str
