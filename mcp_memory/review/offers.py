"""Which decisions would help a note. The page and the terminal offer no others."""

from collections.abc import Iterator

from mcp_memory.index.selection import Record, State
from mcp_memory.notes.record import Kind, Place, Status
from mcp_memory.review import citations, records, undo
from mcp_memory.review.needs import Needs
from mcp_memory.review.results import Choice, Offer
from mcp_memory.workspace import Workspace


def offer(workspace: Workspace, note_id: str) -> Offer:
    record = records.by_id(workspace, note_id)
    entry = record.entry
    needs = Needs(workspace, [entry])
    reasons = []
    if record.is_current or record.is_in_quarantine:
        reasons = [reason.words for reason in needs.reasons(entry)]
    wanted = list(_wanted(record, needs, workspace.today))
    undoable = undo.undoable(workspace, note_id)
    if undoable:
        wanted.append(Choice.UNDO)
    obstacles = {action: why for action, why in _obstacles(record, needs) if action in wanted}
    return Offer(
        actions=[action for action in wanted if action not in obstacles],
        needs=reasons,
        obstacles=list(obstacles.values()),
        code_version=citations.code_version(workspace.repo, needs.checks[note_id]),
        rescope=needs.rescope(entry),
        undoable=undoable,
    )


def _wanted(record: Record, needs: Needs, today: str) -> Iterator[Choice]:
    entry = record.entry
    note = entry.note
    if note.status == Status.QUARANTINED:
        yield from (Choice.REJECT, Choice.EDIT, Choice.RELEASE)
        return
    if record.state == State.DELETED:
        yield Choice.APPROVE
        return
    if not record.is_current:
        yield from (Choice.RESTORE, Choice.EDIT)
        return

    # An approval also lifts a stale status and sets the next review, but leaves the cited code as it was.
    is_due = note.status == Status.STALE or note.is_overdue(today)
    if not entry.is_reviewed:
        yield Choice.APPROVE
    if needs.checks[entry.id].label or needs.askers(entry) or (is_due and entry.is_reviewed):
        yield Choice.RENEW
    yield from (Choice.EDIT, Choice.REJECT, Choice.ARCHIVE)
    if not note.closes and (note.privacy.is_shareable or note.kind == Kind.PREFERENCE):
        yield Choice.PROMOTE


def _obstacles(record: Record, needs: Needs) -> Iterator[tuple[Choice, str]]:
    entry = record.entry
    if entry.place == Place.TRACKED and not entry.note.privacy.is_shareable:
        why = f"It is {entry.note.privacy} but lies in the working tree. Edit it, which moves it out, to approve it."
        yield Choice.APPROVE, why
        yield Choice.RELEASE, why
    if lost := citations.lost(needs.checks[entry.id]):
        command = f"`mcp-memory edit {entry.id} --evidence PATH:LINES`"
        yield Choice.RENEW, f"It cannot be renewed, since {lost[0]} is not in today's code. Cite it with {command}."
    if record.state in (State.SUPERSEDED, State.CLOSED):
        other = record.relatives.retirers[0].id
        yield Choice.RESTORE, f"It is {record.state} by {other}. Reject that note to bring this one back."
