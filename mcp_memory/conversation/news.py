"""What the person is told in passing. None of it goes to the model."""

import contextlib
import os
import re

from mcp_memory.conversation.state import Conversation
from mcp_memory.disk import files
from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.record import Kind, Status
from mcp_memory.search.visibility import Viewer
from mcp_memory.text.characters import one_line, visible
from mcp_memory.text.plurals import counted
from mcp_memory.workspace import Workspace

_TITLE_CHARS = 80
_SAVED = r"Saved (n-[a-z0-9]{10})"
_HIDDEN_BY_THE_SERVER = "searches will not show it"  # its limit on privacy may be stricter than a hook's


def of_waiting(workspace: Workspace) -> str:
    """Once a day, whichever conversation or worktree starts first."""
    marker = os.path.join(workspace.repo.local_dir, "reminded", workspace.today)
    if os.path.exists(marker) or not workspace.repo.may_keep_caches:
        return ""
    records = workspace.index.undecided().records(workspace.today)
    notes = [record.entry.note for record in records if record.is_current or record.is_in_quarantine]
    waiting = sum(note.kind != Kind.TASK for note in notes)
    if not waiting or not _is_first_to_make(marker):
        return ""
    return f"mcp-memory: {counted(waiting, 'proposal')} waiting for you. Run `mcp-memory review`."


def _is_first_to_make(marker: str) -> bool:
    folder, today = os.path.split(marker)
    try:
        os.makedirs(folder, exist_ok=True)
        open(marker, "xb").close()
    except OSError:
        return False
    for day in set(files.names_in(folder)) - {today}:
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(folder, day))
    return True


def of_saved(workspace: Workspace, viewer: Viewer, conversation: Conversation, receipt: str) -> str:
    """Nothing for a duplicate, a journal entry or a proposal that was refused."""
    saved = []
    for note_id in re.findall(_SAVED, receipt):
        entries = workspace.index.note(note_id).notes
        if entries and conversation.note_event(f"saved {note_id}"):
            saved.append(entries[0])
    if not saved:
        return ""
    first = saved[0]
    if len(saved) > 1:
        return f"mcp-memory: saved {len(saved)} notes."
    if first.note.status == Status.QUARANTINED:
        return "mcp-memory: saved a note in quarantine. No agent gets it until you have looked."
    if first.note.closes:
        return "mcp-memory: saved a request to close a note."
    if viewer.scope_of_note(first.id) is None or _HIDDEN_BY_THE_SERVER in receipt:
        return f"mcp-memory: saved a {first.note.privacy} note."
    return f"mcp-memory: saved the note {_title(first)}."


def of_recalled(notes: list[NoteEntry]) -> str:
    """These have passed the visibility filter."""
    first, *others = notes
    more = f" and {len(others)} more" if others else ""
    return f"mcp-memory: this error recalled the note {_title(first)}{more}."


def _title(entry: NoteEntry) -> str:
    return f"“{one_line(visible(entry.note.title), _TITLE_CHARS)}”"
