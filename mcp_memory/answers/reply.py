"""An answer to a tool call or a prompt."""

from collections.abc import Callable, Sequence
from typing import Any

from mcp_memory.search.shown import Elsewhere
from mcp_memory.tuples import NamedTuple


class Reply(NamedTuple):
    text: str
    data: Callable[[], dict[str, Any]] = dict  # the same for scripts, built only when asked for
    recalled: Sequence[str] = ()  # the ids of the notes that it shows for what was asked
    listed: Sequence[str] = ()  # and of those that it shows unasked
    elsewhere: Sequence[Elsewhere] = ()  # the notes whose scopes it names
    is_unanswered: bool = False  # a question found no match, and no filter or unfinished index was the cause
