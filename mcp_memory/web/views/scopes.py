"""The Scopes tab: the folders, and what an agent gets for a path."""

from mcp_memory.curator import Curator
from mcp_memory.memory import Memory
from mcp_memory.replies import data
from mcp_memory.replies.data import Json
from mcp_memory.web.views.query import Query, number


def folders(curator: Curator, _: Query) -> Json:
    return {"folders": data.records(curator.folder_map())}


def lookup(curator: Curator, memory: Memory, given: Query) -> Json:
    path = given.get("path") or "."
    reply = memory.search(path, given.get("query", ""), offset=number(given, "offset", 0))
    found = curator.explain(path)
    return {
        "reply": reply.text,
        "next_offset": reply.data()["next_offset"],
        "why": [item._asdict() | {"notes": len(item.notes)} for item in found.rules + found.notes],
        "problems": list(map(str, found.problems)),
    }
