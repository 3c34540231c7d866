"""Taking back the last decision on a note. The undo is itself recorded, and nothing leaves the history."""

from collections.abc import Sequence

from mcp_memory.errors import Refusal
from mcp_memory.index.selection import Record
from mcp_memory.notes import decision, decision_file
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.record import Note, Place, Setter, Status
from mcp_memory.review import promote, recording, records, reversal, saving
from mcp_memory.review.recording import Rewrite
from mcp_memory.review.results import DONE_BY, Decided, Done
from mcp_memory.review.saving import Saved, as_kept, deciding
from mcp_memory.workspace import Workspace

_VERB_OF = {Status.REJECTED: Verb.REJECT, Status.ARCHIVED: Verb.ARCHIVE}


def undoable(workspace: Workspace, note_id: str) -> Done | None:
    last = _last_decision(workspace, records.by_id(workspace, note_id))
    if last is None:
        return None
    return DONE_BY[last.verb]


def undo(workspace: Workspace, note_id: str, seen: str | None = None) -> Decided:
    with deciding(workspace, note_id, seen):
        finished = recording.finish_interrupted(workspace, note_id)
        record = records.by_id(workspace, note_id)
        if finished and finished.verb == Verb.UNDO:
            path = workspace.folders.shown(record.entry.place, record.entry.path)
            return Decided(note_id, Done.UNDONE, path, ["An undo that was cut short is now finished."])
        last = _last_decision(workspace, record)
        if last is None:
            raise Refusal(f'"{record.entry.note.title}" ({note_id}) has no decision to take back.')
        return _undo(workspace, record, last)


def _undo(workspace: Workspace, record: Record, last: DecisionRecord) -> Decided:
    """The note itself comes last, so that running the command again finishes one that was killed."""
    rewrite = reversal.without(workspace, record, last)
    retired = [other for other in _retired_by(workspace, record) if not other.is_current]
    was_committed = saving.is_committed(workspace, record)
    remarks = [_taken_back(last)]
    if last.verb == Verb.PROMOTE:
        remarks += promote.take_back(workspace, record.entry.note, rewrite.rule)
    others, about_others = _undo_what_went_along(workspace, record, last)
    saved = _carry_out(workspace, record, last, rewrite)
    now = records.by_id(workspace, record.entry.id)
    remarks += _about(workspace, record, now, was_committed) + saved.remarks + about_others
    for other in retired:
        if records.by_id(workspace, other.entry.id).is_current and other.entry.id not in others:
            remarks.append(f'"{other.entry.note.title}", which it replaced, is back.')
    return Decided(record.entry.id, Done.UNDONE, saved.path, remarks, others)


def _taken_back(last: DecisionRecord) -> str:
    what = last.verb.noun
    if last.edited_fields:
        what += f" of its {', '.join(last.edited_fields)}"
    if last.by:
        what += f" by {last.by}"
    return f"That takes back the {what}."


def _last_decision(workspace: Workspace, record: Record) -> DecisionRecord | None:
    """The note's own file has the last word, since an earlier release or an editor leaves no record."""
    note = record.entry.note
    in_force = decision.in_force(workspace.store.decisions.history(note, record.entry.place))
    if note.status in _VERB_OF and not note.has_status_from(Setter.SUCCESSOR) and not _explain(in_force, note):
        return _unrecorded_retirement(workspace, note)
    if note.approved and (not in_force or in_force[-1].is_approved is False):
        approvals = [each for each in in_force if each.verb == Verb.APPROVE]
        return approvals[-1] if approvals else decision.approval_of(note)
    if record.entry.place == Place.LOCAL and not note.approved:
        # The local store also has what other branches did to their copies, which are still approved.
        in_force = [each for each in in_force if not each.is_approved]
    return in_force[-1] if in_force else None


def _explain(in_force: Sequence[DecisionRecord], note: Note) -> bool:
    """After a merge, the last decision may not know of the one that set the status."""
    setters = [each for each in in_force if "status" in each.changed]
    return any(each.status == note.status for each in (*in_force[-1:], *setters[-1:]))


def _unrecorded_retirement(workspace: Workspace, note: Note) -> DecisionRecord:
    if note.status == Status.ARCHIVED and (note.reason or "").startswith(promote.REASON):
        return decision.unrecorded(Verb.PROMOTE, None, workspace.today)
    return decision.unrecorded(_VERB_OF[note.status], None, workspace.today)


def _carry_out(workspace: Workspace, record: Record, last: DecisionRecord, rewrite: Rewrite) -> Saved:
    entry = record.entry
    remarks = []
    if last.verb == Verb.EDIT and rewrite.note.text != as_kept(workspace, record).text:
        remarks.append(f"The edited text is kept in {workspace.store.set_aside(entry.place, entry.path, entry.id)}.")
    made = saving.signed(workspace, entry.id, Verb.UNDO, last.along_with)._replace(undoes=last.name)
    saved = recording.decide(workspace, record, made, rewrite._replace(rule=None))
    return Saved(saved.path, remarks + saved.remarks)


def _retired_by(workspace: Workspace, record: Record) -> list[Record]:
    found = []
    for other_id in record.entry.note.retires:
        found += workspace.index.note(other_id).records(workspace.today)
    return [other for other in found if not other.entry.is_logged]


def _undo_what_went_along(workspace: Workspace, record: Record, last: DecisionRecord) -> tuple[list[str], list[str]]:
    """Returns the ids of those notes, and remarks. One that has been decided on since is left as it is."""
    ids = []
    remarks = []
    for other, made in _went_along(workspace, record, last):
        title = other.entry.note.title
        try:
            with deciding(workspace, other.entry.id) as (other, _):
                rewrite = reversal.without(workspace, other, made)
                _carry_out(workspace, other, made, rewrite)
        except Refusal as refusal:
            remarks.append(str(refusal))
            continue
        ids.append(other.entry.id)
        remarks.append(f'"{title}" is back.' if rewrite.note.status.is_live else f'"{title}" is archived again.')
    return ids, remarks


def _went_along(workspace: Workspace, record: Record, last: DecisionRecord) -> list[tuple[Record, DecisionRecord]]:
    """A decision archives other notes, or brings back those that the note had replaced."""
    log = workspace.store.decisions
    cut_short = log.unfinished_ids()
    found = []
    for other in records.everything(workspace).records:
        entry = other.entry
        if entry.is_logged or entry.id == record.entry.id:
            continue
        if entry.id in cut_short and _is_unfinished_along(workspace, entry.id, last):
            recording.finish_interrupted(workspace, entry.id)
        if entry.note.status == Status.ARCHIVED or entry.id in record.entry.note.supersedes:
            made = _last_decision(workspace, other)
            if made and made.along_with == last.name:
                found.append((other, made))
    return found


def _is_unfinished_along(workspace: Workspace, note_id: str, last: DecisionRecord) -> bool:
    kept = workspace.store.decisions.unfinished(note_id)
    made = kept and decision_file.parse(kept.name, kept.record)
    return bool(made and made.along_with == last.name)


def _about(workspace: Workspace, before: Record, now: Record, was_committed: bool) -> list[str]:
    remarks = [f"It is now {now.standing}."]
    if now.privacy != before.privacy:
        remarks.append(f"Its privacy is {now.privacy} again, and no longer {before.privacy}.")
    if before.entry.place != Place.TRACKED and now.entry.place == Place.TRACKED:
        remarks.append("It is back in the working tree, where your next commit may include it.")
    if before.entry.place == Place.TRACKED and now.entry.place != Place.TRACKED:
        if was_committed:
            remarks.append("It has left the working tree. Commit its removal; git's history still has it.")
        else:
            remarks.append("It has left the working tree.")
        remarks += saving.copies_in_other_worktrees(workspace.repo, now.entry.id)
    return remarks
