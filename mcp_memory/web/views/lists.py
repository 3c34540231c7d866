"""The lists of the Review and Notes tabs."""

from collections import Counter

from mcp_memory.curator import Curator
from mcp_memory.index.entries import NoteEntry
from mcp_memory.replies.data import Json
from mcp_memory.review.results import QueueItem
from mcp_memory.text.characters import spelled_out
from mcp_memory.web.views.query import Query, number

_PAGE = 50
_QUEUE_ROWS = 200
_SOURCES_SHOWN = 5


def queue(curator: Curator, _: Query) -> Json:
    with curator.one_look():
        items = curator.queue()
        return {"total": len(items), "items": [_queue_row(curator, item) for item in items[:_QUEUE_ROWS]]}


def _queue_row(curator: Curator, item: QueueItem) -> Json:
    return _row(item.entry, item.reasons) | {
        "rescope": item.rescope,
        "sources": [f"{entry.note.day}: {entry.note.title}" for entry in item.sources[-_SOURCES_SHOWN:]],
        "group": [_related(other.entry) | {"version": other.version} for other in item.group],
        "guard": curator.drafted_guard(item),
    }


def all_notes(curator: Curator, given: Query) -> Json:
    found, problems = curator.notes(words=given.get("words", ""))
    chosen = [record for record in found if given.get("state") in (None, "", record.standing)]
    shown = chosen[: number(given, "count", _PAGE)]
    return {
        "total": len(chosen),
        "items": [_row(record.entry, [record.standing, record.entry.note.day]) for record in shown],
        "states": Counter(record.standing for record in found),
        "problems": list(map(str, problems)),
    }


def _row(entry: NoteEntry, reasons: list[str]) -> Json:
    return {"id": entry.id, "title": spelled_out(entry.note.title), "scope": entry.note.scope, "reasons": reasons}


def _related(entry: NoteEntry) -> Json:
    return {"id": entry.id, "day": entry.note.day, "text": spelled_out(entry.note.text)}
