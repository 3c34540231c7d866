"""The Scopes tab: the folders, and what an agent gets for a path."""

import re

from mcp_memory.curator import Curator
from mcp_memory.memory import Memory
from mcp_memory.replies import data
from mcp_memory.replies.data import Json
from mcp_memory.web.views.query import Query, number

_LABEL = re.compile(r"(?m)^\[([^\n]+?)\](?= |$)")
_LINES = re.compile(r":\d+(?:-\d+)?$")
_WHOLE_CHARS = 10_000_000


def folders(curator: Curator, _: Query) -> Json:
    return {"folders": [load._asdict() | {"rules": data.records(load.rules)} for load in curator.folder_map()]}


def lookup(curator: Curator, memory: Memory, given: Query) -> Json:
    path = given.get("path") or "."
    reply = memory.search(path, given.get("query", ""), offset=number(given, "offset", 0))
    result = reply.data()
    found = curator.explain(path)
    return {
        "folder": str(found.target) if found.target.is_folder else None,
        "reply": _pieces(reply.text, result["hits"] + result["closest"]),
        "next_offset": result["next_offset"],
        "why": [item._asdict() | {"notes": len(item.notes)} for item in found.rules + found.notes],
        "problems": list(map(str, found.problems)),
    }


def whole(memory: Memory, given: Query) -> Json:
    """What `memory_get` gives for a label in a reply."""
    reply = memory.get(given.get("id", ""), given.get("path") or ".", max_chars=_WHOLE_CHARS)
    return {"text": reply.text}


def _pieces(text: str, hits: list[Json]) -> list[Json]:
    """A reply's text, with each hit's id apart from the rest. Neighbouring passages share one, so go by the file."""
    names = {hit.get("path", hit["id"]) for hit in hits}
    pieces = []
    position = 0
    for label in _LABEL.finditer(text):
        if _LINES.sub("", label[1]) in names:
            pieces.append({"text": text[position : label.start(1)], "is_id": False})
            pieces.append({"text": label[1], "is_id": True})
            position = label.end(1)
    return [*pieces, {"text": text[position:], "is_id": False}]
