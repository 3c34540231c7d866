"""An agent's choice of scope for imported proposals. Import can only guess one, since it cannot read for meaning."""

from collections.abc import Sequence

from mcp_memory.errors import NotSaved, Refusal, WrongCall
from mcp_memory.index.entries import NoteEntry
from mcp_memory.intake import admission, drafting
from mcp_memory.intake.receipt import Proposal, Rescoped
from mcp_memory.notes.ids import is_id
from mcp_memory.notes.record import Note, Privacy, Scoper
from mcp_memory.repo.repo import Repo
from mcp_memory.search.name_batch import NameBatch
from mcp_memory.search.visibility import Viewer
from mcp_memory.text.characters import one_line
from mcp_memory.workspace import Workspace

_REASON_CHARS = 200
_NOT_FOR_RESCOPING = ("symptom", "evidence", "supersedes", "closes", "violates", "expires")


def rescope(workspace: Workspace, viewer: Viewer, proposal: Proposal) -> Rescoped:
    """Every id is checked before any note is changed."""
    repo, store = workspace.repo, workspace.store
    note_ids = _ids(proposal)
    scope = _scope(repo, proposal.scope)
    reason = one_line(proposal.body, _REASON_CHARS)
    with workspace.writing():
        entries = [_entry(workspace, viewer, note_id) for note_id in note_ids]
        # The index holds a note with addresses redacted, which must not be written back.
        written = [store.read(entry.place, entry.path) for entry in entries]
        names = NameBatch(repo, [note.text for note in written])
        notes = [admission.with_anchors(repo, _with_scope(note, scope, reason), names) for note in written]
        for entry, note in zip(entries, notes, strict=True):
            _save(workspace, entry, note)
    confirmed = [note.id for note in written if set(note.scope) == set(scope)]
    return Rescoped([note_id for note_id in note_ids if note_id not in confirmed], confirmed, scope)


def _ids(proposal: Proposal) -> list[str]:
    if unused := [name for name in _NOT_FOR_RESCOPING if getattr(proposal, name)]:
        raise WrongCall(f"rescopes changes only scopes. Leave out {', '.join(unused)}.")
    if proposal.privacy != Privacy.TEAM:
        raise WrongCall("rescopes changes only scopes. Leave out privacy, and ask the user to run `edit --privacy`.")
    note_ids = list(dict.fromkeys(given.strip(" []") for given in proposal.rescopes))
    if not all(map(is_id, note_ids)):
        raise WrongCall('rescopes takes a list of note ids, such as ["n-7k2m9x4qab"].')
    return note_ids


def _scope(repo: Repo, given: Sequence[str] | None) -> tuple[str, ...]:
    if not given:
        raise WrongCall('With rescopes, give scope: paths from the root, or ["."] for the whole repository.')
    if len(given) > drafting.MAX_ENTRIES:
        raise WrongCall(f"scope has a limit of {drafting.MAX_ENTRIES} entries. Give fewer.")
    entries = drafting.scope_entries(repo, given)
    if unmatched := drafting.without_files(repo, entries):
        names = " or ".join(f'"{entry}"' for entry in unmatched)
        raise WrongCall(f"Nothing is changed: no file matches {names}. Give a list of paths from the root.")
    return entries


def _entry(workspace: Workspace, viewer: Viewer, note_id: str) -> NoteEntry:
    """It need not apply to the active file, since none of its text is told."""
    entry = None
    if viewer.scope_of_note(note_id):
        [record] = workspace.index.note(note_id).records(workspace.today)
        entry = record.entry
    if entry is None or not entry.is_a_waiting_import:
        raise Refusal(
            f"Nothing is changed: {note_id} is not an imported note that waits for review. "
            'Use ids from memory_search with source="imported".'
        )
    if entry.note.scope_by == Scoper.PERSON:
        raise Refusal(f"Nothing is changed: a person chose the scope of {note_id}. Leave that id out.")
    return entry


def _with_scope(note: Note, scope: tuple[str, ...], reason: str) -> Note:
    """The reason names the old scope, so that a reviewer can go back to it."""
    if set(note.scope) != set(scope):
        reason += f" (was: {', '.join(note.scope)})"
    moved = note._replace(scope=scope, scope_by=Scoper.AGENT, scope_reason=reason.strip() or None)
    screened = admission.screened(moved)
    if screened.suspicion:
        raise NotSaved(f"with this reason, the note would be quarantined: {screened.suspicion}. Word it plainly.")
    return moved._replace(scope_reason=screened.note.scope_reason)


def _save(workspace: Workspace, entry: NoteEntry, note: Note) -> None:
    """Written before it is moved, as a note in the wrong folder is still found."""
    store = workspace.store
    store.update(entry.place, entry.path, note)
    if store.path_for(note) != entry.path:
        store.move(entry.place, entry.path, store.path_for(note))
