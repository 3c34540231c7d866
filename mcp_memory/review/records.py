"""Notes as a person sees them: all of them, whatever their scope, status or privacy."""

from mcp_memory.errors import Refusal
from mcp_memory.index.selection import Record, twin_problem
from mcp_memory.notes.record import Place
from mcp_memory.review.results import NoteList
from mcp_memory.search.visibility import Audience
from mcp_memory.workspace import Workspace


def everything(workspace: Workspace) -> NoteList:
    selection = workspace.index.notes()
    records = selection.records(workspace.today)
    records.sort(key=lambda record: (record.entry.note.day, record.entry.id), reverse=True)
    problems = [entry.problem for entry in selection.problems]
    problems += [twin_problem(twin, workspace.folders.shown(twin.place, twin.path)) for twin in selection.twins()]
    return NoteList(records, sorted(problems))


def chosen(workspace: Workspace, retired_too: bool, status: str | None, kind: str | None, words: str) -> NoteList:
    """Without `retired_too` or a status, only those that agents get or that wait in quarantine."""

    def is_wanted(record: Record) -> bool:
        note = record.entry.note
        if kind and note.kind != kind:
            return False
        if words and not _holds_all(record, words):
            return False
        if status:
            return note.status == status
        return retired_too or record.is_current or record.is_in_quarantine

    found = everything(workspace)
    return found._replace(records=list(filter(is_wanted, found.records)))


def _holds_all(record: Record, words: str) -> bool:
    note = record.entry.note
    text = f"{note.id} {note.text} {note.scope}".casefold()
    return all(word in text for word in words.casefold().split())


def is_withheld(workspace: Workspace, record: Record) -> bool:
    """Whether its privacy keeps it from agents, unless a server is started with a wider limit."""
    audiences = (Audience(), Audience(workspace.config.max_privacy))
    return not all(audience.may_read(record.privacy) for audience in audiences)


def is_for_agents(workspace: Workspace, record: Record) -> bool:
    """Whether an agent that works in its scope gets it."""
    return record.is_current and not record.entry.note.closes and not is_withheld(workspace, record)


def committed(workspace: Workspace) -> list[Record]:
    """The working tree's notes as a clone would see them: no local note replaces or retires one."""
    selection = workspace.index.notes().keeping(lambda entry: entry.place == Place.TRACKED)
    return sorted(selection.records(workspace.today), key=lambda record: record.entry.path)


def unknown(note_id: str) -> Refusal:
    return Refusal(f"There is no note {note_id!r}. `mcp-memory list --all` shows the ids.")


def by_id(workspace: Workspace, note_id: str) -> Record:
    found = maybe(workspace, note_id)
    if found is None:
        raise unknown(note_id)
    return found


def maybe(workspace: Workspace, note_id: str) -> Record | None:
    """Raises `Refusal` for a journal entry, and for a note whose file is broken."""
    selection = workspace.index.note(note_id, even_if_deleted=True)
    records = selection.records(workspace.today)
    if not records and selection.problems:
        raise Refusal(str(selection.problems[0].problem))
    if not records:
        return None
    if records[0].entry.is_logged:
        raise Refusal(f"{note_id} is a journal entry, which needs no decision. Only `forget` applies to it.")
    return records[0]
