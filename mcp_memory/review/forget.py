"""The only operation that erases. If it is cut short, running it again finishes the work."""

import os
from pathlib import Path

from mcp_memory.disk import files
from mcp_memory.errors import Refusal
from mcp_memory.index.entries import whole_text
from mcp_memory.index.selection import Selection
from mcp_memory.notes import import_ledger, kept_text
from mcp_memory.notes.counts import Count, Counts, Topic
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.history import DECISIONS_FOLDER, HISTORY_FOLDER
from mcp_memory.notes.ids import is_id
from mcp_memory.notes.record import Place
from mcp_memory.review.records import unknown
from mcp_memory.review.results import Decided, Done
from mcp_memory.review.saving import copies_in_other_worktrees
from mcp_memory.review.tidy import summary_path
from mcp_memory.workspace import Workspace


def has_traces(workspace: Workspace, note_id: str) -> bool:
    if not is_id(note_id):
        return False
    found = workspace.index.note(note_id, even_if_deleted=True)
    has_files = found.notes or found.problems or workspace.store.leftovers(note_id)
    has_records = workspace.store.records(note_id)
    return bool(has_files or has_records) or os.path.exists(_marker(workspace, note_id))


def forget(workspace: Workspace, note_id: str) -> Decided:
    """Erase a note's files, even ones that cannot be read, and every cache that holds its text."""
    if not has_traces(workspace, note_id):
        raise unknown(note_id)
    with workspace.store.locked():
        found = workspace.index.note(note_id, even_if_deleted=True)
        for place, path in _files_of(found):
            workspace.store.check_changeable(place, path)
        drawing_on_it = {entry.id for entry in workspace.index.notes().notes if note_id in entry.note.links}
        marker = _marker(workspace, note_id)
        files.write_atomic(marker, b"")
        # An embedding is found by its text, so it must go while that is still known.
        workspace.index.purge_embeddings(list(map(whole_text, found.notes)))
        faults = _erase_counts(workspace, note_id, found)
        paths = _erase_files(workspace, note_id, found)
        faults += _purge_caches(workspace, note_id)
        if not faults:
            files.remove(marker)
    remarks = copies_in_other_worktrees(workspace.repo, note_id)
    remarks += [f"{other} draws on it, and may quote it." for other in sorted(drawing_on_it)]
    if any(path.startswith((TRACKED_FOLDER, HISTORY_FOLDER, DECISIONS_FOLDER)) for path in paths):
        remarks.append("If it was ever committed, git's history still has it, as do other branches and clones.")
    if faults:
        raise Refusal("\n".join([f"{note_id} is erased, but its words may remain in a cache.", *faults, *remarks]))
    erased = ", ".join(paths) or "its files were already gone"
    return Decided(note_id, Done.FORGOT, erased, ["Its text is gone from the caches too.", *remarks])


def _marker(workspace: Workspace, note_id: str) -> str:
    """It stands for as long as the work is unfinished."""
    return os.path.join(workspace.repo.local_dir, "forgetting", note_id)


def _files_of(found: Selection) -> list[tuple[Place, str]]:
    sound = [(entry.place, entry.path) for entry in found.notes]
    return sound + [(entry.note.place, entry.note.path) for entry in found.problems if entry.note]


def _erase_counts(workspace: Workspace, note_id: str, found: Selection) -> list[str]:
    """Returns a line if they could not be cleared. Where the note's words are not known, all kept text goes."""
    is_an_echo = kept_text.echoes([entry.note for entry in found.notes])

    def is_a_trace(count: Count) -> bool:
        if count.topic in (Topic.ERROR, Topic.QUESTION):
            return not found.notes or note_id in count.subject or is_an_echo(count.subject)
        return count.subject == note_id

    counts = Counts(workspace.repo)
    try:
        counts.erase(is_a_trace)
    except OSError as error:
        return [f"{counts.folder} ({error.strerror}): {files.remedy(error)}, then delete it."]
    return []


def _erase_files(workspace: Workspace, note_id: str, found: Selection) -> list[str]:
    store = workspace.store
    for leftover in store.leftovers(note_id) + store.scratch_files():
        files.remove(leftover)
    store.decisions.erase_local(note_id)
    record_folders = store.remove_history(note_id)
    shown = []
    for place, path in _files_of(found):
        if place == Place.JOURNAL:
            _keep_from_coming_back(workspace, note_id)
            store.unlog(path, note_id)
            shown.append(f"journal/{path}")
        else:
            store.remove(place, path)
            shown.append(workspace.folders.shown(place, path))
    return shown + [f"{folder}/" for folder in record_folders]


def _keep_from_coming_back(workspace: Workspace, note_id: str) -> None:
    """An import of conversations that was cut short would write it again."""
    if import_ledger.has_conversations(workspace.repo):
        with import_ledger.opened(workspace.repo) as ledger:
            ledger.forget(note_id)


def _purge_caches(workspace: Workspace, note_id: str) -> list[str]:
    """Returns a line for each place that could not be cleared."""
    kept = workspace.index.purge(note_id)
    summary = summary_path(workspace.repo)
    try:
        Path(summary).unlink(missing_ok=True)
    except OSError as error:
        kept[summary] = error
    return [f"{place} ({error.strerror}): {files.remedy(error)}, then delete it." for place, error in kept.items()]
