"""Taking back the last decision on a note."""

from mcp_memory.errors import Refusal
from mcp_memory.notes.record import Status
from mcp_memory.review import records
from mcp_memory.review.results import Decided, Done
from mcp_memory.review.saving import deciding, save
from mcp_memory.workspace import Workspace


def undoable(workspace: Workspace, note_id: str) -> Done | None:
    note = records.by_id(workspace, note_id).entry.note
    if note.status in (Status.REJECTED, Status.ARCHIVED):
        return Done(note.status)
    return Done.APPROVED if note.approved else None


def undo(workspace: Workspace, note_id: str, seen: str | None = None) -> Decided:
    with deciding(workspace, note_id, seen) as (record, note):
        last = undoable(workspace, note_id)
        if last is None:
            raise Refusal(f"{note_id} has no decision to take back.")
        if last == Done.APPROVED:
            note = note._replace(approved=None)
        note = note.with_status(Status.ACTIVE if note.approved else Status.CANDIDATE)
        return Decided(note_id, Done.UNDONE, *save(workspace, record, note))
