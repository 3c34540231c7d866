"""Turning a note into a rule, a violation into a guard, or a preference into a line of the profile."""

import os

from mcp_memory.disk import files
from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Refusal
from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes import profile
from mcp_memory.notes.decision import Verb
from mcp_memory.notes.record import Kind, Note, Status
from mcp_memory.repo.scope import followed
from mcp_memory.review import decisions, records
from mcp_memory.review.draft_guard import draft_guard, violations_of
from mcp_memory.review.draft_rule import draft_rule
from mcp_memory.review.recording import Rewrite, decide
from mcp_memory.review.results import Blocked, Decided, Done, Promotion
from mcp_memory.review.saving import deciding, signed
from mcp_memory.workspace import Workspace

REASON = "promoted to "  # how the reason of a promoted note starts, in every release


def plan(workspace: Workspace, note_id: str, blocked: Blocked) -> Promotion:
    record = records.by_id(workspace, note_id)
    entry, note = record.entry, record.entry.note
    was_cut_short = (note.reason or "").startswith(REASON) and workspace.store.decisions.unfinished(note_id)
    if not (record.is_current or was_cut_short) or note.closes:
        why = f" ({note.reason})" if note.reason else ""
        raise Refusal(f"{note_id} is not a current note{why}. To promote it, restore or approve it first.")
    version = workspace.store.version(entry.place, entry.path)
    if note.kind == Kind.PREFERENCE:
        return _as_preference(entry, version)
    if not note.privacy.is_shareable:
        raise Refusal(f"{note_id} is {note.privacy}, and a rule is committed. Run `edit --privacy team` first.")
    if note.kind == Kind.VIOLATION:
        promotion = _as_guard(workspace, entry, version, blocked)
    else:
        promotion = _as_rule(workspace, entry, version)
    if workspace.repo.is_left_out(promotion.patch.name):
        name = promotion.patch.name
        raise Refusal(f"{name} is outside the sparse checkout. Add its folder with `git sparse-checkout add` first.")
    if workspace.repo.relative(promotion.patch.path) is None:
        raise Refusal(f"{promotion.patch.name} links outside the repository. Write the rule by hand.")
    return promotion


def _as_preference(entry: NoteEntry, version: str) -> Promotion:
    remarks = []
    if entry.note.expires:
        remarks.append(f"The note would expire on {entry.note.expires}; the profile does not.")
    return Promotion(entry.id, version, profile.changed(add=entry.note.body), "the profile", remarks)


def _as_guard(workspace: Workspace, entry: NoteEntry, version: str, blocked: Blocked) -> Promotion:
    others = [case.id for case in violations_of(workspace, entry.note.violates) if case.id != entry.id]
    patch = draft_guard(workspace, entry, blocked)
    return Promotion(entry.id, version, patch, patch.name, also_settles=others)


def _as_rule(workspace: Workspace, entry: NoteEntry, version: str) -> Promotion:
    scope = followed(entry.scope, workspace.index.renames())
    rule_files = {rule.file for rule in workspace.index.rules()}
    patch, remarks = draft_rule(workspace.repo, entry.note, scope, rule_files)
    return Promotion(entry.id, version, patch, patch.name, remarks)


def carry_out(workspace: Workspace, promotion: Promotion) -> Decided:
    reason = REASON + promotion.destination
    with deciding(workspace, promotion.id, promotion.version) as (record, note):
        made = signed(workspace, promotion.id, Verb.PROMOTE)
        promotion.patch.apply(workspace.store.scratch_folder)
        for note_id in promotion.also_settles:
            decisions.archive(workspace, note_id, reason, along_with=made.name)
        # Any worktree may take it back.
        rule = promotion.patch._replace(path=workspace.repo.relative(promotion.patch.path) or promotion.patch.path)
        decide(workspace, record, made, Rewrite(decisions.with_status(note, Status.ARCHIVED, reason), rule=rule))
    return Decided(promotion.id, Done.PROMOTED, promotion.patch.name, ["The note is archived."])


def take_back(workspace: Workspace, note: Note, written: Patch | None) -> list[str]:
    """Remove what a promotion wrote, if it still stands there word for word. Returns remarks."""
    by_hand = f"Remove it there by hand, then run `restore {note.id}`."
    if written is None:
        raise Refusal(f'"{note.title}" was {note.reason}, and this clone has no record of what that wrote. {by_hand}')
    if written.before == written.after:
        return [f"{written.name} had the rule before that, so it keeps it."]
    now = Patch.of(written.name, os.path.join(workspace.repo.root, written.path))
    if now.text == files.decode(written.before or b""):
        return [f"{written.name} no longer has the rule."]
    removal = _without(now, written)
    if removal is None:
        raise Refusal(f'What "{note.title}" added to {written.name} has changed since. {by_hand}')
    removal.apply(workspace.store.scratch_folder)
    return [f"The rule is taken out of {written.name}."]


def _without(now: Patch, written: Patch) -> Patch | None:
    if now.text == written.text:
        return now._replace(after=written.before)
    old = files.decode(written.before or b"").rstrip("\n")
    # What follows in a file that the promotion made may depend on its head.
    if not old or not written.text.startswith(old):
        return None
    added = written.text.removeprefix(old).rstrip("\n")
    head, found, tail = now.text.partition(added)
    is_a_whole_paragraph = not tail.strip() or tail.startswith("\n\n")
    if not found or added in tail or not is_a_whole_paragraph:
        return None
    return now.with_text(head + tail)
