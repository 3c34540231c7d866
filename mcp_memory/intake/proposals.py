"""Taking in an agent's proposal."""

from mcp_memory.errors import NotSaved, Unreadable, WrongCall
from mcp_memory.index.entries import NoteEntry, rule_reference
from mcp_memory.intake import duplicates, journaling, narrowing
from mcp_memory.intake.admission import admit
from mcp_memory.intake.drafting import draft
from mcp_memory.intake.receipt import Outcome, Proposal, Receipt
from mcp_memory.notes.ids import is_id
from mcp_memory.notes.record import Kind, Note, Origin, Place, Setter, Status
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.scope import Target, covers, with_new_names
from mcp_memory.search import lookup
from mcp_memory.search.shown import View
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

MAX_WAITING = 500


def propose(workspace: Workspace, viewer: Viewer, target: Target, proposal: Proposal) -> Receipt:
    note, admission = admit(workspace.repo, draft(workspace, target, proposal))
    if note.kind == Kind.LOG:
        receipt = _log(workspace, viewer, target, note)
    else:
        note, whole_files = narrowing.narrowed(workspace.repo, note)
        receipt = take_in(workspace, viewer, target, note)
        if receipt.outcome == Outcome.SAVED:
            receipt = receipt._replace(whole_files=whole_files)
    if not viewer.audience.may_read(note.privacy):
        receipt = receipt._replace(hidden_as=note.privacy)
    return receipt._replace(admission=admission)


def _log(workspace: Workspace, viewer: Viewer, target: Target, note: Note) -> Receipt:
    note = journaling.with_echo_marked(workspace, viewer, viewer.at([target]), note)
    outcome = Outcome.QUARANTINED if note.status == Status.QUARANTINED else Outcome.LOGGED
    return Receipt(note.id, outcome, note.scope, journaling.log(workspace, note), Place.JOURNAL)


def take_in(workspace: Workspace, viewer: Viewer, target: Target, note: Note, dry_run: bool = False) -> Receipt:
    """For a note that has been admitted. `dry_run` is for one that retires no other."""
    with workspace.writing():
        viewer = viewer.including_inactive()
        return _Intake(workspace, viewer, viewer.at([target]), dry_run).take(note)


class _Intake:
    def __init__(self, workspace: Workspace, viewer: Viewer, view: View, dry_run: bool) -> None:
        self._workspace = workspace
        self._viewer = viewer
        self._view = view
        self._dry_run = dry_run

    def take(self, note: Note) -> Receipt:
        old = self._to_retire(note)
        if note.violates:
            note = note._replace(violates=self._one_spelling(note.violates))
        if note.status == Status.QUARANTINED:
            return self._save(note)._replace(outcome=Outcome.QUARANTINED)
        if old and note.closes:
            return self._close(note, old)
        current = self._current_notes()
        self._refuse_what_people_have_settled(note, current)
        if not old and (known := duplicates.repeated_note(note, current)):
            return self._confirm(known, note)
        likes = duplicates.likes(self._workspace, note, current)
        note = note._replace(
            conflicts=tuple(like.id for like in likes if like.conflicts),
            likes=tuple(like.id for like in likes if not like.conflicts),
        )
        if old:
            return self._supersede(note, old)._replace(likes=likes)
        return self._save(note)._replace(likes=likes)

    def _current_notes(self) -> list[NoteEntry]:
        renames = self._workspace.index.renames()
        entries = [shown.entry for shown in self._view.notes if not shown.state]
        if not renames:
            return entries
        return [entry._replace(scope=with_new_names(entry.scope, renames)) for entry in entries]

    def _to_retire(self, note: Note) -> NoteEntry | None:
        if not note.retires:
            return None
        [old_id] = note.retires
        if not is_id(old_id):
            raise WrongCall("supersedes and closes take a note's id, such as n-7k2m9x4qab. Only people change rules.")
        old = lookup.note(self._viewer, self._view, old_id).entry
        if old.is_logged:
            raise WrongCall("A journal entry is a record, and cannot be replaced or closed. Log a new one.")
        return old

    def _one_spelling(self, violates: str) -> str:
        """Of the rule or note that was broken, so that violations of it can be counted."""
        violates = violates.strip().strip("[]")
        if is_id(violates):
            return lookup.note(self._viewer, self._view, violates).entry.id
        reference = lookup.parse_reference(violates, self._view)
        entry = lookup.section(self._workspace.repo, self._viewer, self._view, reference).shown.entry
        # One passage can hold several rules, so exact lines are kept.
        if reference.lines:
            return rule_reference(entry.file.path, *reference.lines)
        return entry.id

    def _refuse_what_people_have_settled(self, note: Note, current: list[NoteEntry]) -> None:
        if rule := duplicates.repeated_rule(note, [shown.entry for shown in self._view.rules]):
            raise NotSaved(f"the rule [{rule.id}] already says this, and agents get it.")
        rejected = duplicates.repeated_rejection(note, self._view.rejected())
        if rejected and not duplicates.repeated_note(note, current):
            raise NotSaved(f"a person rejected the same proposal. Reason: {rejected.note.reason or 'none given'}")

    def _confirm(self, known: NoteEntry, again: Note) -> Receipt:
        if again.source.origin != Origin.IMPORT:
            self._workspace.activity.confirmed(known.id, self._workspace.today)
            # A task that is recorded again is still open.
            is_later = known.note.expires and again.expires and again.expires > known.note.expires
            if is_later and known.is_a_local_proposal:
                self._update(known, self._as_written(known)._replace(expires=again.expires))
        return self._receipt_for(known, Outcome.DUPLICATE)

    def _supersede(self, note: Note, old: NoteEntry) -> Receipt:
        if not _may_retire(note, old):
            return self._save(note)._replace(disputed=old.id)
        # What the old proposal asked to replace is still in dispute.
        receipt = self._write(note._replace(supersedes=(old.id, *old.note.supersedes)))
        self._archive(old, f"superseded by {note.id}", Setter.SUCCESSOR)
        return receipt._replace(replaced=old.id)

    def _close(self, note: Note, old: NoteEntry) -> Receipt:
        if not _may_retire(note, old):
            return self._save(note._replace(expires=None))._replace(outcome=Outcome.DISPUTED, disputed=old.id)
        self._archive(old, f"closed: {note.body}")
        return self._receipt_for(old, Outcome.CLOSED)

    def _archive(self, old: NoteEntry, reason: str, by: Setter | None = None) -> None:
        archived = self._as_written(old).with_status(Status.ARCHIVED, reason, by)
        self._update(old, archived._replace(updated=self._workspace.today))

    def _as_written(self, entry: NoteEntry) -> Note:
        """The index holds it with addresses redacted, which must not be written back."""
        return self._workspace.store.read(entry.place, entry.path)

    def _update(self, entry: NoteEntry, note: Note) -> None:
        self._workspace.store.update(entry.place, entry.path, note)

    def _save(self, note: Note) -> Receipt:
        if self._workspace.index.waiting_count() >= MAX_WAITING:
            raise NotSaved(f"the limit of {MAX_WAITING} waiting proposals is reached. Ask a person to review them.")
        return self._write(note)

    def _write(self, note: Note) -> Receipt:
        store = self._workspace.store
        try:
            store.check(note)
        except Unreadable as error:
            raise WrongCall(f"Not saved: the note {error}.") from None
        place = self._place_for(note)
        path = store.path_for(note) if self._dry_run else store.add(place, note)
        return Receipt(note.id, Outcome.SAVED, note.scope, self._workspace.folders.shown(place, path), place)

    def _place_for(self, note: Note) -> Place:
        needs_a_look_first = note.status == Status.QUARANTINED or note.source.origin == Origin.IMPORT
        if self._workspace.config.proposals == "repo" and note.privacy.is_shareable and not needs_a_look_first:
            return Place.TRACKED
        return Place.LOCAL

    def _receipt_for(self, entry: NoteEntry, outcome: Outcome) -> Receipt:
        kept = self._workspace.folders.shown(entry.place, entry.path)
        return Receipt(entry.id, outcome, entry.note.scope, kept, entry.place)


def _may_retire(note: Note, old: NoteEntry) -> bool:
    """Only a local proposal that nobody has approved, and that lies within the caller's scope."""
    is_within = all(covers(note_scope(note.scope), pattern) for pattern in old.scope)
    # A more private note would hide the lesson, or put its own text where more can read it.
    is_as_open = note.privacy.is_shareable or note.privacy.strictness <= old.note.privacy.strictness
    return old.is_a_local_proposal and is_within and is_as_open
