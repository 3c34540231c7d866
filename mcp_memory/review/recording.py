"""Saving a decision together with its record.

The record is written to the local store first, as unfinished. If the process is killed, the next decision on the
note finishes it where the note shows that it took effect, and drops it otherwise.
"""

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import UserError
from mcp_memory.index.selection import Record
from mcp_memory.notes import decision, decision_file
from mcp_memory.notes.decision import STATED_FIELDS, DecisionRecord, Verb
from mcp_memory.notes.digests import approval_digest
from mcp_memory.notes.record import Note, Place
from mcp_memory.notes.undo_data import Kept, Snapshot
from mcp_memory.review import records, saving
from mcp_memory.review.saving import Saved, as_kept
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace


class Rewrite(NamedTuple):
    """What a decision makes of a note."""

    note: Note
    share: bool = False  # whether it goes to the working tree too
    paths: dict[Place, str] | None = None  # where it goes, if not where it usually would
    file: bytes | None = None  # an earlier file of the note, to put back byte for byte if that is safe
    rule: Patch | None = None


def decide(workspace: Workspace, record: Record, made: DecisionRecord, rewrite: Rewrite) -> Saved:
    """Call it while `deciding`."""
    note_id = record.entry.id
    if finished := finish_interrupted(workspace, note_id):
        record = records.by_id(workspace, note_id)
        if finished.verb == made.verb and as_kept(workspace, record) == rewrite.note:
            return Saved(workspace.folders.shown(record.entry.place, record.entry.path), [])
    log = workspace.store.decisions
    snapshot = _snapshot(workspace, record, rewrite)
    made = _described(made, snapshot)
    is_private = not (record.privacy.is_shareable and rewrite.note.privacy.is_shareable)
    kept = Kept(made.name, decision_file.render(made), is_private, snapshot)
    if Place.TRACKED in snapshot.paths_after:
        log.check_shareable(note_id)
    log.begin(note_id, kept)
    try:
        saved = _write(workspace, record, made, rewrite, snapshot.paths_after)
    except UserError:
        if not _has_taken_effect(workspace, records.by_id(workspace, note_id), snapshot):
            log.abandon(note_id)
        raise
    _enter(workspace, kept, snapshot)
    return saved


def _snapshot(workspace: Workspace, record: Record, rewrite: Rewrite) -> Snapshot:
    return Snapshot(
        before=as_kept(workspace, record),
        after=rewrite.note,
        file=workspace.store.content(record.entry.place, record.entry.path),
        paths_before=saving.paths_of(record),
        paths_after=rewrite.paths or saving.paths_after(workspace, record, rewrite.note, rewrite.share),
        rule=rewrite.rule,
    )


def _described(made: DecisionRecord, snapshot: Snapshot) -> DecisionRecord:
    before, after = snapshot.before, snapshot.after
    was_in_the_tree = Place.TRACKED in snapshot.paths_before
    changed = tuple(name for name in Note._fields if getattr(before, name) != getattr(after, name))
    was = {name: getattr(before, name) for name in STATED_FIELDS if name in changed and getattr(before, name)}
    if not was_in_the_tree:
        was.pop("reason", None)
    if "reason" in was:
        # It may have been written by hand, and a record stays in git after the note has dropped it.
        was["reason"] = decision_file.harmless(was["reason"])
    if was_in_the_tree and made.verb in (Verb.REJECT, Verb.ARCHIVE, Verb.PROMOTE):
        made = made._replace(reason=after.reason)
    if made.verb == Verb.EDIT:
        made = made._replace(edited=(approval_digest(before), approval_digest(after)))
    return made._replace(
        status=after.status,
        is_approved=bool(after.approved),
        changed=changed,
        was=was,
        added=Place.TRACKED in snapshot.paths_after and not was_in_the_tree,
    )


def _write(
    workspace: Workspace, record: Record, made: DecisionRecord, rewrite: Rewrite, paths: dict[Place, str]
) -> Saved:
    is_a_renewal = Verb.RENEW in (made.verb, made.undone_verb)
    if is_a_renewal and Place.TRACKED in paths and saving.is_committed(workspace, record):
        return saving.save_renewal(workspace, record, rewrite.note, made)
    return saving.save_to(workspace, record, rewrite.note, paths, rewrite.file)


def _enter(workspace: Workspace, kept: Kept, snapshot: Snapshot) -> None:
    """Put a decision that has taken effect in the history. It can be repeated."""
    log = workspace.store.decisions
    note_id = snapshot.after.id
    entered = [*_approval_about_to_be_lost(workspace, snapshot), kept]
    for earlier in entered[:-1]:
        log.keep(note_id, earlier)
    if Place.TRACKED in snapshot.paths_after:
        if Place.TRACKED not in snapshot.paths_before:
            log.share_earlier(note_id)
        for each in entered:
            log.share(note_id, each)
    elif Place.TRACKED in snapshot.paths_before:
        workspace.store.remove_history(note_id)
    log.finish(note_id, kept.name)


def _approval_about_to_be_lost(workspace: Workspace, snapshot: Snapshot) -> list[Kept]:
    """An earlier release's approval has no record, so it gets one once the note stops telling of it."""
    approval = decision.approval_of(snapshot.before)
    if approval is None or approval == decision.approval_of(snapshot.after):
        return []
    recorded = workspace.store.decisions.recorded(snapshot.before.id, Place.LOCAL)
    if any(made.verb == Verb.APPROVE and made.name != approval.name for made in recorded):
        return []
    return [Kept(approval.name, decision_file.render(approval), not snapshot.before.privacy.is_shareable)]


def finish_interrupted(workspace: Workspace, note_id: str) -> DecisionRecord | None:
    """Returns the decision that a killed process had made, if there is one. Call it while `deciding`."""
    log = workspace.store.decisions
    kept = log.unfinished(note_id)
    if kept is None or kept.snapshot is None:
        return None
    record = records.by_id(workspace, note_id)
    if not _has_taken_effect(workspace, record, kept.snapshot):
        log.abandon(note_id)
        return None
    saving.save_to(workspace, record, kept.snapshot.after, kept.snapshot.paths_after)
    _enter(workspace, kept, kept.snapshot)
    return decision_file.parse(kept.name, kept.record)


def _has_taken_effect(workspace: Workspace, record: Record, snapshot: Snapshot) -> bool:
    """Going by the copy that prevails. The other one may still lag behind."""
    return record.entry.place == next(iter(snapshot.paths_after)) and as_kept(workspace, record) == snapshot.after
