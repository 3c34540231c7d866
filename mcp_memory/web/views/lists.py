"""The lists of the Review and Notes tabs."""

from collections import Counter

from mcp_memory.curator import Curator
from mcp_memory.index.entries import NoteEntry
from mcp_memory.replies.data import Json
from mcp_memory.review.results import QueueItem, Wording
from mcp_memory.text.characters import spelled_out
from mcp_memory.web.views.messages import readable
from mcp_memory.web.views.query import Query, number

_PAGE = 50
_SOURCES_SHOWN = 5


def queue(curator: Curator, given: Query) -> Json:
    """One row stands for each group, but for the notes named in `apart`."""
    with curator.one_look():
        items = curator.queue()
        apart = set(given.get("apart", "").split())
        stops = curator.folded([_without(item, apart) for item in items], lead=given.get("note", ""))
        count = _row_count(given, [item.entry.id for item in stops])
        rows = [_queue_row(curator, item) for item in stops[:count]]
        return {"total": len(stops), "waiting": len(curator.folded(items)), "items": rows}


def _without(item: QueueItem, apart: set[str]) -> QueueItem:
    if item.entry.id in apart:
        return item._replace(group=())
    return item._replace(group=[other for other in item.group if other.entry.id not in apart])


def _queue_row(curator: Curator, item: QueueItem) -> Json:
    return _row(item.entry, readable(curator, item.reasons)) | {
        "merits": readable(curator, item.merits),
        "sources": [spelled_out(f"{entry.note.day}: {entry.note.title}") for entry in item.sources[-_SOURCES_SHOWN:]],
        "group": [_wording(other, item.entry) for other in item.group],
        "guard": curator.drafted_guard(item),
    }


def all_notes(curator: Curator, given: Query) -> Json:
    found, problems = curator.notes(words=given.get("words", ""))
    chosen = [record for record in found if given.get("state") in (None, "", record.standing)]
    count = _row_count(given, [record.entry.id for record in chosen])
    return {
        "total": len(chosen),
        "items": [_row(record.entry, [record.standing, record.entry.note.day]) for record in chosen[:count]],
        "states": Counter(record.standing for record in found),
        "problems": list(map(str, problems)),
    }


def _row_count(given: Query, ids: list[str]) -> int:
    """As many as were asked for, or enough whole pages to hold the note that is open."""
    count = number(given, "count", _PAGE)
    note_id = given.get("note", "")
    if note_id not in ids:
        return count
    pages = ids.index(note_id) // _PAGE + 1
    return max(count, pages * _PAGE)


def _row(entry: NoteEntry, reasons: list[str]) -> Json:
    return {"id": entry.id, "title": spelled_out(entry.note.title), "scope": entry.note.scope, "reasons": reasons}


def _wording(wording: Wording, lead: NoteEntry) -> Json:
    note = wording.entry.note
    return {
        "id": note.id,
        "version": wording.version,
        "title": spelled_out(note.title),
        "may_correct": note.is_marked_as_conflicting(lead.note),
    }
