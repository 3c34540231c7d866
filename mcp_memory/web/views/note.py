"""One note, with all that a decision on it needs."""

from mcp_memory.curator import Curator
from mcp_memory.index.selection import Record
from mcp_memory.notes.record import Note
from mcp_memory.replies import data, notes
from mcp_memory.replies.data import Json
from mcp_memory.review.results import Offer
from mcp_memory.text.characters import spelled_out, visible
from mcp_memory.web.views import note_body
from mcp_memory.web.views.messages import readable
from mcp_memory.web.views.query import Query


def note(curator: Curator, given: Query) -> Json:
    """`group` has the ids of its other wordings, which only the queue knows."""
    note_id = given.get("id", "")
    with curator.one_look():
        offer = curator.offer(note_id)
        dossier = curator.dossier(note_id)
        entry = dossier.record.entry
        return data.note(entry) | {
            "title": spelled_out(entry.note.title),
            **note_body.body(curator, dossier, given.get("group", "").split()),
            **_freshness(dossier.record, dossier.version, offer),
            "editable": _editable(entry.note),
            "offer": _offer(curator, offer),
            "path": dossier.path,
            "history": readable(curator, notes.history(dossier, curator.confirmations(entry.id))),
        }


def freshness(curator: Curator, given: Query) -> Json:
    """Just enough to tell whether the note on display has changed."""
    note_id = given.get("id", "")
    with curator.one_look():
        record, version = curator.versioned(note_id)
        return _freshness(record, version, curator.offer(note_id))


def _freshness(record: Record, version: str, offer: Offer) -> Json:
    return {"state": record.standing, "version": version, "code_version": offer.code_version}


def _editable(note: Note) -> Json:
    return {"title": visible(note.title), "body": visible(note.body), "symptom": visible(note.symptom or "")}


def _offer(curator: Curator, offer: Offer) -> Json:
    return offer._asdict() | {"needs": readable(curator, offer.needs), "obstacles": readable(curator, offer.obstacles)}
