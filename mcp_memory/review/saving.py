"""Writing a changed note to each place that should have it, without losing a version that nobody has seen."""

import contextlib
import glob
import os
from collections.abc import Iterator
from datetime import UTC

from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Refusal
from mcp_memory.index.selection import Record
from mcp_memory.notes import decision, reading
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.digests import basis_digest
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.record import Note, Place
from mcp_memory.notes.renewals import with_renewed_fields
from mcp_memory.repo.repo import Repo
from mcp_memory.review import records
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace


class Saved(NamedTuple):
    path: str
    remarks: list[str]


@contextlib.contextmanager
def deciding(workspace: Workspace, note_id: str, seen: str | None = None) -> Iterator[tuple[Record, Note]]:
    """The note's record, and the note as it is kept. `seen` is the version that a person was shown."""
    with workspace.writing():
        record = records.by_id(workspace, note_id)
        for copy in record.copies:
            workspace.store.check_changeable(copy.place, copy.path)
        entry = record.entry
        note = as_kept(workspace, record)
        if seen is not None and seen != workspace.store.version(entry.place, entry.path):
            raise Refusal(f"{note_id} changed after it was shown. Read it again, then decide.")
        yield record, note


def as_kept(workspace: Workspace, record: Record) -> Note:
    """The index holds it with addresses redacted, which must not be written back."""
    place, path = record.entry.place, record.entry.path
    return workspace.store.renewed(place, path, workspace.store.read(place, path))


def paths_of(record: Record) -> dict[Place, str]:
    return {copy.place: copy.path for copy in (*record.copies, record.entry)}


def is_committed(workspace: Workspace, record: Record) -> bool:
    entry = record.entry
    return entry.place == Place.TRACKED and not _is_uncommitted(workspace, {entry.place: entry.path})


def save_renewal(workspace: Workspace, record: Record, note: Note, made: DecisionRecord) -> Saved:
    """A committed note gets a record, since two branches that both changed its file would conflict."""
    entry = record.entry
    written = workspace.store.read(entry.place, entry.path)
    path = workspace.store.add_renewal(entry.path, written, note, made)
    # This is for the local copy, and for a status that was stale, which every branch changes alike.
    remarks = save(workspace, record, note).remarks
    if workspace.repo.tree.ignored([path]):
        remarks.append("git ignores this file. Change .gitignore, or add it with `git add -f`.")
    else:
        remarks.append("This record is a new file: add it to your commit.")
    return Saved(path, remarks)


def save(workspace: Workspace, record: Record, note: Note, share: bool = False) -> Saved:
    """With `share`, to the working tree too. Call it while `deciding`."""
    return save_to(workspace, record, note, paths_after(workspace, record, note, share))


def save_to(
    workspace: Workspace, record: Record, note: Note, after: dict[Place, str], earlier: bytes | None = None
) -> Saved:
    """Afterwards the note's files are those of `after`. `earlier` is a file to put back exactly, if that is safe."""
    store = workspace.store
    notes = {Place.LOCAL: note, Place.TRACKED: _for_the_working_tree(workspace, record, note, earlier)}
    data = {place: _content(workspace, record, notes[place], earlier) for place in notes}
    before = paths_of(record)
    is_leaving_the_tree = Place.TRACKED in before.keys() - after.keys()
    if is_leaving_the_tree:
        store.decisions.keep_shared(note.id)
    remarks = _set_aside_unseen(workspace, record, before)
    # The working tree comes first, since its copy wins; and nothing is removed before all is written.
    for place, path in after.items():
        if before.get(place, path) != path:
            store.move(place, before[place], path)
        store.write(place, path, data[place])
    if Place.TRACKED in after:
        _overrule_old_renewals(workspace, after[Place.TRACKED], notes[Place.TRACKED], note)
    for place in before.keys() - after.keys():
        store.remove(place, before[place])
    if is_leaving_the_tree:
        store.remove_history(note.id)
    place, path = next(iter(after.items()))
    return Saved(workspace.folders.shown(place, path), remarks)


def _content(workspace: Workspace, record: Record, note: Note, earlier: bytes | None) -> bytes:
    place, path = record.entry.place, record.entry.path
    exact = earlier and workspace.store.earlier_content(place, path, earlier, note)
    return exact or workspace.store.rewritten(place, path, note)


def _for_the_working_tree(workspace: Workspace, record: Record, note: Note, earlier: bytes | None) -> Note:
    """Renewals stay in their records while they still apply. Otherwise the file takes over what they said."""
    if earlier:
        then = reading.parse(files.decode(earlier), record.entry.path.rpartition("/")[2], lambda: note.created)
        written = with_renewed_fields(note, then)
        if workspace.store.renewed(Place.TRACKED, record.entry.path, written) == note:
            return written
    kept = as_kept(workspace, record)
    if basis_digest(note) != basis_digest(kept) or note.evidence != kept.evidence:
        return note
    return with_renewed_fields(note, workspace.store.read(record.entry.place, record.entry.path))


def _overrule_old_renewals(workspace: Workspace, path: str, written: Note, wanted: Note) -> None:
    """A file that is changed back to an earlier version would otherwise get that version's renewals again."""
    read_back = workspace.store.renewed(Place.TRACKED, path, written)
    if written == wanted and basis_digest(read_back) != basis_digest(wanted):
        workspace.store.add_renewal(path, written, wanted, signed(workspace, wanted.id, Verb.EDIT))


def signed(workspace: Workspace, note_id: str, verb: Verb, along_with: str | None = None) -> DecisionRecord:
    """A decision that the user makes now."""
    log = workspace.store.decisions
    earlier = log.names(note_id)
    if unfinished := log.unfinished(note_id):
        earlier.append(unfinished.name)
    now = workspace.clock()
    name = decision.new_name(verb, now, earlier)
    at = f"{now.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return DecisionRecord(name, verb, user_name(workspace.repo), at, along_with=along_with)


def user_name(repo: Repo) -> str:
    with contextlib.suppress(GitFailed):
        if name := repo.git.user_name():
            return name
    return os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"


def paths_after(workspace: Workspace, record: Record, note: Note, share: bool) -> dict[Place, str]:
    """Where the changed note belongs. The copy that prevails comes first."""
    before = paths_of(record)
    places = []
    if note.privacy.is_shareable and (share or Place.TRACKED in before):
        places.append(Place.TRACKED)
    if Place.LOCAL in before or not note.privacy.is_shareable or (share and _is_uncommitted(workspace, before)):
        places.append(Place.LOCAL)
    old = record.entry
    is_named_by_title = old.id in old.path
    usual = workspace.store.path_for(note)
    if note.scope != old.note.scope or (note.title != old.note.title and is_named_by_title):
        return dict.fromkeys(places, usual)
    return {place: before.get(place, usual) for place in places}


def _is_uncommitted(workspace: Workspace, before: dict[Place, str]) -> bool:
    """A stash or a reset would then take its only copy."""
    try:
        return not workspace.repo.git.in_head([f"{TRACKED_FOLDER}/{before[Place.TRACKED]}"])
    except GitFailed:
        return bool(workspace.repo.git_dir)


def _substance(note: Note) -> tuple[object, ...]:
    """A rejection counts too, since nothing else records it."""
    return note.text, note.scope, note.status.is_barred


def _set_aside_unseen(workspace: Workspace, record: Record, before: dict[Place, str]) -> list[str]:
    """Another branch or a stash may have left a copy with other words than the one that was decided on."""
    seen = _substance(record.entry.note)
    unseen = [(copy.place, copy.path) for copy in record.copies if _substance(copy.note) != seen]
    unseen = [(place, path) for place, path in unseen if before[place] == path]
    unseen += [(broken.place, broken.path) for broken in record.relatives.broken_copies]
    remarks = []
    for place, path in unseen:
        kept = workspace.store.set_aside(place, path, record.entry.id)
        remarks.append(f"Its {place} copy was different, and is kept in {kept}.")
    return remarks


def copies_in_other_worktrees(repo: Repo, note_id: str) -> list[str]:
    """As remarks. Other worktrees hold other branches, which are not ours to change."""
    found = []
    with contextlib.suppress(GitFailed):
        for worktree in repo.git.worktrees():
            if os.path.realpath(worktree) == repo.top:
                continue
            folder = os.path.join(glob.escape(worktree), TRACKED_FOLDER)
            found += glob.glob(os.path.join(folder, "**", f"{note_id}*.md"), recursive=True)
    return [f"Another worktree still has a copy; do the same there: {path}" for path in found]
