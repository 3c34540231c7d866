"""The table of what the page may ask and do."""

from collections.abc import Callable
from functools import partial

from mcp_memory.curator import Curator
from mcp_memory.memory import Memory
from mcp_memory.replies.data import Json
from mcp_memory.web import decisions
from mcp_memory.web.views import cited_code, lists, note, scopes, stats
from mcp_memory.web.views.query import Query


class Api:
    def __init__(self, name: str, curator: Curator, memory: Memory) -> None:
        """`memory` shows what an agent would get."""
        self.name = name
        self.views: dict[str, Callable[[Query], Json]] = {
            "folders": partial(scopes.folders, curator),
            "lookup": partial(scopes.lookup, curator, memory),
            "whole": partial(scopes.whole, memory),
            "queue": partial(lists.queue, curator),
            "notes": partial(lists.all_notes, curator),
            "stats": partial(stats.charts, curator),
            "code": partial(cited_code.more, curator),
            "note": partial(note.note, curator),
            "freshness": partial(note.freshness, curator),
        }
        # Each takes the request's body, as JSON.
        self.actions: dict[str, Callable[[bytes], Json]] = {
            "decide": lambda body: decisions.decide(curator, decisions.Decision.model_validate_json(body)),
        }
