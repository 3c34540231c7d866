"""A person's decisions about a note. None of them commits, and none erases."""

from mcp_memory.errors import Refusal, WrongCall
from mcp_memory.index.selection import State
from mcp_memory.intake import admission, narrowing
from mcp_memory.intake.drafting import default_expiry, scope_entries
from mcp_memory.intake.receipt import WholeFile
from mcp_memory.notes.decision import Verb
from mcp_memory.notes.digests import approval_digest, review_state
from mcp_memory.notes.record import (
    Approval,
    Kind,
    Note,
    Origin,
    Place,
    Priority,
    Privacy,
    Review,
    Scoper,
    Setter,
    Status,
)
from mcp_memory.notes.renewals import with_renewed_fields
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.review import citations, records
from mcp_memory.review.recording import Rewrite, decide
from mcp_memory.review.results import Changes, Decided, Done
from mcp_memory.review.saving import as_kept, copies_in_other_worktrees, deciding, signed, user_name
from mcp_memory.search.evidence_check import check_evidence
from mcp_memory.text.characters import visible
from mcp_memory.workspace import Workspace


def approve(workspace: Workspace, note_id: str, seen: str | None = None) -> Decided:
    with deciding(workspace, note_id, seen) as (record, written):
        if not written.privacy.is_shareable and record.entry.place == Place.TRACKED:
            raise Refusal(
                f"{note_id} is {written.privacy} but lies in the working tree. Run `edit --privacy` on it first."
            )
        note = _cleaned(written)
        remarks = []
        if note != written:
            remarks.append("Invisible characters, addresses or home folders were taken out.")
        note = _signed(workspace, _made_lasting(workspace, note))
        saved = decide(workspace, record, signed(workspace, note_id, Verb.APPROVE), Rewrite(note, share=True))
    remarks += saved.remarks + _warnings_after_approval(workspace, note_id, saved.path)
    return Decided(note_id, Done.APPROVED, saved.path, remarks)


def _cleaned(note: Note) -> Note:
    symptom = note.symptom and visible(note.symptom)
    return admission.screened(note._replace(title=visible(note.title), body=visible(note.body), symptom=symptom)).note


def _made_lasting(workspace: Workspace, note: Note) -> Note:
    repo = workspace.repo
    cited = tuple(each if each.digest else citations.afresh(repo, each) for each in note.evidence)
    note = note.with_status(Status.ACTIVE)._replace(
        review_by=note.priority.next_review(workspace.today), evidence=cited, likes=(), scope_by=None, scope_reason=None
    )
    if note.expires == default_expiry(note.kind, note.created):
        note = note._replace(expires=None)
    if note.anchors or note.closes:
        return note
    return admission.with_anchors(repo, note)


def _warnings_after_approval(workspace: Workspace, note_id: str, path: str) -> list[str]:
    record = records.by_id(workspace, note_id)
    note = record.entry.note
    warnings = []
    if not record.is_current:
        warnings.append(f"It is {record.state or note.status}, so agents still do not get it.")
    check = check_evidence(workspace, record.entry)
    if check.fault:
        remedy = "cite that with `edit --evidence`" if citations.lost(check) else "run `renew`"
        warnings.append(f"It reads `{check.fault}`. If it is true of today's code, {remedy}.")
    if note.privacy.is_shareable and workspace.repo.git_dir and workspace.repo.tree.ignored([path]):
        warnings.append("git ignores this file. Change .gitignore, or add it with `git add -f`.")
    if workspace.repo.left_out and workspace.repo.left_out.has_any_at(MEMORY_FOLDER):
        warnings.append("This checkout is sparse, so it may take `git add --sparse`.")
    return warnings


def reject(workspace: Workspace, note_id: str, reason: str | None = None, seen: str | None = None) -> Decided:
    with deciding(workspace, note_id, seen) as (record, note):
        made = signed(workspace, note_id, Verb.REJECT)
        saved = decide(workspace, record, made, Rewrite(with_status(note, Status.REJECTED, reason)))
        remarks = saved.remarks
        for old_id in note.supersedes:
            if _bring_back(workspace, old_id, made.name):
                remarks.append(f"{old_id}, which it replaced, is back.")
    remarks += copies_in_other_worktrees(workspace.repo, note_id)
    return Decided(note_id, Done.REJECTED, saved.path, remarks)


def _bring_back(workspace: Workspace, note_id: str, along_with: str) -> bool:
    """Says whether the note was archived for a successor, and has none left."""
    record = records.maybe(workspace, note_id)
    if record is None or not record.entry.note.has_status_from(Setter.SUCCESSOR):
        return False
    if any(successor.note.status.is_live for successor in record.relatives.retirers):
        return False
    note = as_kept(workspace, record).with_status(Status.CANDIDATE)
    decide(workspace, record, signed(workspace, note_id, Verb.RESTORE, along_with), Rewrite(note))
    return True


def archive(
    workspace: Workspace,
    note_id: str,
    reason: str | None = None,
    seen: str | None = None,
    along_with: str | None = None,
) -> Decided:
    """`along_with` names the decision on another note that causes this one, and whose undo takes it back."""
    with deciding(workspace, note_id, seen) as (record, note):
        status = record.entry.note.status
        if status.is_barred:
            raise Refusal(f"{note_id} is {status}; archiving would let agents ask for it. Use `reject`.")
        made = signed(workspace, note_id, Verb.ARCHIVE, along_with)
        saved = decide(workspace, record, made, Rewrite(with_status(note, Status.ARCHIVED, reason)))
    return Decided(note_id, Done.ARCHIVED, *saved)


def with_status(note: Note, status: Status, reason: str | None) -> Note:
    note = note.with_status(status, " ".join((reason or "").split()) or None)
    return note._replace(reason=admission.screened(note).note.reason)


def restore(workspace: Workspace, note_id: str, seen: str | None = None) -> Decided:
    with deciding(workspace, note_id, seen) as (record, note):
        if record.entry.note.status == Status.QUARANTINED:
            raise Refusal(f"{note_id} is quarantined. Read it in `review`, then approve or reject it.")
        if record.state == State.DELETED:
            raise Refusal(f"The default branch has deleted {note_id}. Run `approve` to put it back, and commit it.")
        if record.state in (State.SUPERSEDED, State.CLOSED):
            other = record.relatives.retirers[0].id
            raise Refusal(f"{note_id} is {record.state} by {other}. Reject that note to bring this one back.")
        if note.is_expired(workspace.today):
            note = note._replace(expires=None)
        remarks = []
        if note.status == Status.REJECTED and note.approved:
            note = note._replace(approved=None)
            remarks.append("Its rejection ended its approval, so it is unreviewed. Run `approve` to vouch for it.")
        note = note.with_status(_live_status(note))
        # The day gives a proposal time before `tidy` archives it. In a committed file it would only conflict.
        if record.entry.place != Place.TRACKED:
            note = note._replace(updated=workspace.today)
        saved = decide(workspace, record, signed(workspace, note_id, Verb.RESTORE), Rewrite(note))
    return Decided(note_id, Done.RESTORED, saved.path, remarks + saved.remarks)


def _live_status(note: Note) -> Status:
    if review_state(note) == Review.REVIEWED or note.source.origin == Origin.PERSON:
        return Status.ACTIVE
    return Status.CANDIDATE


def renew(workspace: Workspace, note_id: str, seen: str | None = None, seen_code: str | None = None) -> Decided:
    """Say that a note is true of today's code: its review date, evidence and anchors start afresh."""
    with deciding(workspace, note_id, seen) as (record, note):
        if not record.entry.note.status.is_live:
            raise Refusal(f"{note_id} is {record.entry.note.status}. Use `restore` or `approve`.")
        check = check_evidence(workspace, record.entry)
        citations.check_seen(workspace.repo, check, note_id, seen_code)
        cited, remarks = citations.renewed(workspace.repo, record.entry.note, check)
        status = _live_status(note) if note.status == Status.STALE else note.status
        renewed = note.with_status(status)._replace(
            review_by=note.priority.next_review(workspace.today),
            evidence=tuple(cited),
            anchors=tuple(name for name in note.anchors if name not in check.vanished),
        )
        renewed, whole_files = narrowing.narrowed(workspace.repo, renewed)
        remarks += map(_about_whole_file, whole_files)
        renewed = with_renewed_fields(note.with_status(status), renewed)
        if record.state == State.EXPIRED:
            remarks.append("It is still expired; `restore` ends that.")
        saved = decide(workspace, record, signed(workspace, note_id, Verb.RENEW), Rewrite(renewed))
    workspace.activity.kept_narrow(note_id, workspace.today)
    return Decided(note_id, Done.RENEWED, saved.path, remarks + saved.remarks)


def _about_whole_file(whole: WholeFile) -> str:
    if whole.lines:
        return whole.narrowing
    return f"Any edit to {whole.path} will flag it. To narrow that, name a key or function in the note, and renew it."


def edit(workspace: Workspace, note_id: str, changes: Changes, seen: str | None = None) -> Decided:
    """A valid approval carries over."""
    with deciding(workspace, note_id, seen) as (record, old):
        note = admission.screened(_changed(workspace.repo, old, changes)).note
        if changes.scope and record.entry.is_a_waiting_import:
            note = note._replace(scope_by=Scoper.PERSON, scope_reason=None)
        if note.text != old.text:
            note = admission.with_anchors(workspace.repo, note._replace(updated=workspace.today))
        elif note.evidence != old.evidence:
            note = admission.with_anchors(workspace.repo, note)
        if note.priority != old.priority:
            note = note._replace(review_by=note.priority.next_review(workspace.today))
        if record.entry.is_reviewed:
            note = _signed(workspace, note)
        rewrite = Rewrite(note, share=record.entry.is_reviewed)
        path, remarks = decide(workspace, record, signed(workspace, note_id, Verb.EDIT), rewrite)
    kept = {cited.path for cited in note.evidence}
    remarks += [f"{cited} is no longer cited." for cited in old.evidence if cited.path not in kept]
    if old.privacy.is_shareable and not note.privacy.is_shareable:
        remarks.append("If it was ever committed, git's history still has it.")
        remarks += copies_in_other_worktrees(workspace.repo, note_id)
    return Decided(note_id, Done.EDITED, path, remarks)


def _changed(repo: Repo, note: Note, changes: Changes) -> Note:
    if changes.title is not None:
        note = note._replace(title=" ".join(changes.title.split()))
    if changes.body is not None:
        note = note._replace(body=changes.body.replace("\r\n", "\n").strip("\n").rstrip())
    if changes.symptom is not None:
        note = note._replace(symptom=changes.symptom or None)
    if changes.scope:
        note = note._replace(scope=scope_entries(repo, changes.scope))
    if changes.evidence is not None:
        note = note._replace(evidence=citations.given(repo, changes.evidence))
    if not note.title or not note.body:
        raise WrongCall("title and body must both hold text.")
    return note._replace(
        kind=Kind(changes.kind or note.kind),
        priority=Priority(changes.priority or note.priority),
        privacy=Privacy(changes.privacy or note.privacy),
    )


def _signed(workspace: Workspace, note: Note) -> Note:
    return note._replace(approved=Approval(user_name(workspace.repo), workspace.today, approval_digest(note)))
