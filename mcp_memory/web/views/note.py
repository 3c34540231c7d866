"""One note, with all that a decision on it needs."""

from mcp_memory.curator import Curator
from mcp_memory.index.entries import NoteEntry
from mcp_memory.replies import data, notes
from mcp_memory.replies.data import Json
from mcp_memory.text.characters import spelled_out, visible
from mcp_memory.web.views.query import Query


def note(curator: Curator, given: Query) -> Json:
    dossier = curator.dossier(given.get("id", ""))
    entry = dossier.record.entry
    return data.note(entry) | {
        "title": spelled_out(entry.note.title),
        "symptom": spelled_out(entry.note.symptom or ""),
        "content": spelled_out(entry.body),
        "editable": {"title": visible(entry.note.title), "body": visible(entry.body)},
        "state": dossier.record.standing,
        "version": dossier.version,
        "path": dossier.path,
        "code": [code._asdict() | {"change": code.change and code.change._asdict()} for code in dossier.code],
        "related": list(map(_related, dossier.related)),
        "history": notes.history(dossier.record, curator.confirmations(entry.id)),
    }


def _related(entry: NoteEntry) -> Json:
    return {"id": entry.id, "day": entry.note.day, "text": spelled_out(entry.note.text)}
