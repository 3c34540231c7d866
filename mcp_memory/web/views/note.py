"""One note, with all that a decision on it needs."""

from mcp_memory.curator import Curator
from mcp_memory.replies import data, notes
from mcp_memory.replies.data import Json
from mcp_memory.text.characters import spelled_out, visible
from mcp_memory.web.views import note_body
from mcp_memory.web.views.query import Query


def note(curator: Curator, given: Query) -> Json:
    dossier = curator.dossier(given.get("id", ""))
    entry = dossier.record.entry
    return data.note(entry) | {
        "title": spelled_out(entry.note.title),
        **note_body.body(curator, dossier),
        "editable": {"title": visible(entry.note.title), "body": visible(entry.body)},
        "state": dossier.record.standing,
        "version": dossier.version,
        "path": dossier.path,
        "history": notes.history(dossier, curator.confirmations(entry.id)),
    }
