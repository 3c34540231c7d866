"""Working out what a note would be without one decision. Nothing here writes."""

import contextlib
from collections.abc import Iterator
from typing import Any

from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Refusal, Unreadable
from mcp_memory.index.selection import Record
from mcp_memory.notes import reading
from mcp_memory.notes.decision import STATED_FIELDS, DecisionRecord, Verb
from mcp_memory.notes.digests import approval_digest
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.record import Note, Origin, Place, Setter, Source, Status
from mcp_memory.notes.renewals import with_renewed_fields
from mcp_memory.notes.undo_data import Snapshot
from mcp_memory.review import saving
from mcp_memory.review.recording import Rewrite
from mcp_memory.review.results import Changes
from mcp_memory.workspace import Workspace

_STATUS_FIELDS = ("status", "reason", "status_by")
# A later change to one of these stops the undo. A later change to any other field just stays.
_SUBSTANCE: dict[Verb, tuple[str, ...]] = {Verb.EDIT: Changes._fields, Verb.RENEW: ("evidence",)}


def without(workspace: Workspace, record: Record, made: DecisionRecord) -> Rewrite:
    """Raises `Refusal` where that would lose a later change."""
    kept = workspace.store.decisions.kept(record.entry.id, made.name)
    snapshot = kept.snapshot if kept else None
    now = saving.as_kept(workspace, record)
    if made.verb == Verb.EDIT and made.changed and not snapshot:
        snapshot = _edit_from_git(workspace, record, made, now)
    before, after = _sides(workspace, record, made, now, snapshot)
    note = _reverted(now, before, after, made)
    if note.privacy.strictness < now.privacy.strictness and now.text != after.text:
        raise Refusal(
            f'The text of "{now.title}" has changed since it was made {now.privacy}, and undo would show it to more '
            f"readers. If you want that, run `edit {now.id} --privacy {note.privacy}`."
        )
    paths = _paths(workspace, record, made, note, snapshot)
    if snapshot is None:
        return Rewrite(note, paths=paths)
    return Rewrite(note, paths=paths, file=snapshot.file, rule=snapshot.rule)


def _sides(
    workspace: Workspace, record: Record, made: DecisionRecord, now: Note, snapshot: Snapshot | None
) -> tuple[Note, Note]:
    """The note just before the decision and just after, as far as that is known."""
    if snapshot:
        before, after = snapshot.before, snapshot.after
    else:
        before, after = _as_stated(record, made, now), now._replace(status=made.status or now.status)
    if made.verb == Verb.RENEW:
        # A merge may have brought other renewals, which must stay.
        if rest := workspace.store.without_renewal(record.entry.place, record.entry.path, made.name):
            return with_renewed_fields(before, rest), with_renewed_fields(after, now)
        if not snapshot:
            raise _not_kept(now, "renewal")
    return before, after


def _as_stated(record: Record, made: DecisionRecord, now: Note) -> Note:
    if made.status is not None:
        stated: dict[str, Any] = {name: made.was.get(name) for name in made.changed if name in STATED_FIELDS}
        return now._replace(**stated | {"status": made.was.get("status", made.status)})
    if made.verb == Verb.RENEW:
        return now
    is_vouched_for = now.source.origin == Origin.PERSON
    if made.verb == Verb.APPROVE:
        now = now._replace(approved=None)
    elif record.entry.is_reviewed:
        is_vouched_for = True
    if is_vouched_for:
        return now.with_status(Status.ACTIVE)
    return now.with_status(Status.CANDIDATE)


def _edit_from_git(workspace: Workspace, record: Record, made: DecisionRecord, now: Note) -> Snapshot:
    """A record holds no words, so a teammate's edit is taken back from git's history."""
    if made.edited[1:] != (approval_digest(now),):
        raise _changed_since(now, made, "text")
    paths = saving.paths_of(record)
    stated = _as_stated(record, made, now)
    for data, written in _committed_versions(workspace, record):
        for version in (workspace.store.renewed(Place.TRACKED, record.entry.path, written), written):
            if approval_digest(version) == made.edited[0]:
                before = stated._replace(**{name: getattr(version, name) for name in (*Changes._fields, "anchors")})
                return Snapshot(before, now, data, paths, paths)
    raise _not_kept(now, "edit")


def _committed_versions(workspace: Workspace, record: Record) -> Iterator[tuple[bytes, Note]]:
    """Each file with its note. A new title or scope moves the file, so it is also looked for by its id."""
    git = workspace.repo.git
    entry = record.entry
    contents = []
    with contextlib.suppress(GitFailed):
        blobs = git.versions_anywhere(f"{TRACKED_FOLDER}/{entry.path}", f"{TRACKED_FOLDER}/**/{entry.id}*")
        found = git.contents(blobs)
        contents = [found[blob] for blob in blobs if blob in found]
    for data in contents:
        with contextlib.suppress(Unreadable):
            version = reading.parse(files.decode(data), entry.path.rpartition("/")[2], lambda: entry.note.created)
            if version.id == entry.id:
                yield data, version


def _reverted(now: Note, before: Note, after: Note, made: DecisionRecord) -> Note:
    """Field by field, so that what was changed since, by hand or by a merge, stays."""
    if now.has_status_from(Setter.TIDY) and after.status.is_live and before.status != after.status:
        # That mark is nobody's decision, and `tidy` sets it again if its cause remains.
        now = now._replace(**{name: getattr(after, name) for name in _STATUS_FIELDS})
    earlier = {}
    for name in Note._fields:
        was, became, value = getattr(before, name), getattr(after, name), getattr(now, name)
        if was == became or value == was:
            continue
        if value == became or (name == "approved" and made.verb == Verb.APPROVE):
            earlier[name] = was
        elif name in _SUBSTANCE.get(made.verb, ("status",)):
            raise _changed_since(now, made, name)
    if "status" in earlier:
        earlier |= {name: getattr(before, name) for name in _STATUS_FIELDS}
    return now._replace(**earlier)


def _paths(
    workspace: Workspace, record: Record, made: DecisionRecord, note: Note, snapshot: Snapshot | None
) -> dict[Place, str]:
    present = saving.paths_of(record)
    earlier = snapshot.paths_before if snapshot else present
    was_taken_out = snapshot is not None and Place.TRACKED in earlier.keys() - snapshot.paths_after.keys()
    paths = saving.paths_after(workspace, record, note, share=was_taken_out)
    if Place.TRACKED in paths and _has_put_it_in_the_tree(workspace, record, made):
        paths = {Place.LOCAL: paths.get(Place.LOCAL, paths[Place.TRACKED])}
    elif Place.TRACKED in paths and made.verb == Verb.APPROVE and Place.LOCAL not in earlier:
        paths.pop(Place.LOCAL, None)
    if snapshot and (note.scope, note.title) == (snapshot.before.scope, snapshot.before.title):
        for place in paths.keys() & earlier.keys():
            was_moved = snapshot.paths_after.get(place) != earlier[place]
            if was_moved and not workspace.store.exists(place, earlier[place]):
                paths[place] = earlier[place]
    return paths


def _has_put_it_in_the_tree(workspace: Workspace, record: Record, made: DecisionRecord) -> bool:
    """With no record to say so, an approval did unless the note seems to have begun there."""
    if made.status is not None or made.verb != Verb.APPROVE:
        return made.added
    if record.entry.note.source == Source() or workspace.config.proposals == "repo":
        return False
    return all(version.approved for _, version in _committed_versions(workspace, record))


def _changed_since(note: Note, made: DecisionRecord, field: str) -> Refusal:
    return Refusal(
        f'The {field} of "{note.title}" has changed since that {made.verb.noun}, by hand or by a merge, and undo would '
        f"lose the change. Use `edit`, `restore`, `archive` or `reject` on {note.id} instead."
    )


def _not_kept(note: Note, what: str) -> Refusal:
    return Refusal(
        f'This clone does not have "{note.title}" as it was before that {what}. '
        f"Run `undo {note.id}` where the {what} was made, or change it with `edit`."
    )
