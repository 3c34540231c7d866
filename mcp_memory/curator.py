"""The facade for people. Commands and the review page come through here, and see every note, whatever its privacy."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Concatenate, ParamSpec, TypeVar

from mcp_memory import lint
from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Refusal, Unreadable, WrongCall
from mcp_memory.index.policy import FOR_COMMANDS
from mcp_memory.index.selection import Record
from mcp_memory.intake.importing import import_from
from mcp_memory.intake.receipt import Imported, ImportKind
from mcp_memory.lint import Finding
from mcp_memory.notes import profile
from mcp_memory.replies import tidy_summary
from mcp_memory.repo.repo import Repo
from mcp_memory.reports import branch, breaches, explain, first_look, folder_map, health, indexing, stats, timeline
from mcp_memory.reports.results import (
    BranchReport,
    Checked,
    Diagnosis,
    Explanation,
    FolderLoad,
    IndexReport,
    StartingPoint,
    Timeline,
)
from mcp_memory.reports.stat_lines import Stats
from mcp_memory.review import (
    branch_notes,
    decisions,
    dossier,
    forget,
    groups,
    listings,
    offers,
    promote,
    queue,
    records,
    revisions,
    rivals,
    stated_guards,
    tidy,
    titles,
    typed_scope,
    undo,
)
from mcp_memory.review.draft_guard import draft_guard
from mcp_memory.review.results import (
    Blocked,
    Changes,
    Comparisons,
    Decided,
    Done,
    Dossier,
    Listing,
    NoteList,
    Offer,
    Promotion,
    QueueItem,
    Tidied,
)
from mcp_memory.review.typed_scope import TypedScope
from mcp_memory.text.dates import Clock
from mcp_memory.workspace import Workspace, Worktrees

P = ParamSpec("P")
T = TypeVar("T")


class Curator:
    """`seen` is the version of a note that a person was shown. A decision on any other is refused."""

    def __init__(self, repo: Repo, clock: Clock = datetime.now, cwd: str | None = None) -> None:
        """A relative path starts at `cwd` if one is given, else at the root."""
        self._worktrees = Worktrees(repo, FOR_COMMANDS, clock, cwd, paths_from_cwd=True)
        self._workspace = self._worktrees.own

    def close(self) -> None:
        self._worktrees.close()

    def one_look(self) -> AbstractContextManager[None]:
        """Lets several calls share one check of the whole repository."""
        return self._workspace.index.one_look()

    def _do(self, work: Callable[Concatenate[Workspace, P], T], *arguments: P.args, **named: P.kwargs) -> T:
        with self.one_look():
            return work(self._workspace, *arguments, **named)

    # Looking at notes

    def notes(
        self, everything: bool = True, status: str | None = None, kind: str | None = None, words: str = ""
    ) -> NoteList:
        return self._do(records.chosen, everything, status, kind, words)

    def file_of(self, record: Record) -> str:
        return self._workspace.folders.shown(record.entry.place, record.entry.path)

    def queue(self) -> list[QueueItem]:
        return self._do(queue.ranked)

    @staticmethod
    def folded(items: Sequence[QueueItem], lead: str = "") -> list[QueueItem]:
        return queue.folded(items, lead)

    def offer(self, note_id: str) -> Offer:
        """Ask before the dossier, so that the code that is shown is never older than the offer's version of it."""
        return self._do(offers.offer, note_id)

    def with_titles(self, text: str) -> str:
        return self._do(titles.with_titles, text)

    def typed_scope(self, note_id: str, text: str) -> TypedScope:
        return self._do(typed_scope.read, note_id, text)

    def is_open(self, note_id: str) -> bool:
        """Whether the note is still there, and nothing has retired it."""
        record = self._do(records.maybe, note_id)
        return record is not None and record.state is None

    def dossier(self, note_id: str) -> Dossier:
        return self._do(dossier.dossier, note_id)

    def versioned(self, note_id: str) -> tuple[Record, str]:
        return self._do(dossier.versioned, note_id)

    def comparisons(self, shown: Dossier, group: Sequence[str] = ()) -> Comparisons:
        """`group` has the ids of its other wordings."""
        contenders = self._do(rivals.contenders, shown, group)
        return Comparisons(self.listings(shown), self._do(revisions.of, shown.record), contenders)

    def listings(self, shown: Dossier) -> list[Listing]:
        return listings.of(self._workspace.repo, shown)

    def confirmations(self, note_id: str) -> list[str]:
        return self._workspace.activity.read()[note_id].confirmations

    def drafted_guard(self, item: QueueItem) -> str | None:
        """For a rule that has been broken again: the guard's diff, or what is missing to draft one."""
        if not item.repeats_violation:
            return None
        try:
            return self._do(draft_guard, item.entry, Blocked()).diff()
        except Refusal as error:
            return str(error)

    def unapproved_since(self, base: str) -> tuple[list[str], list[str]]:
        return self._do(branch_notes.unapproved_since, base)

    # Deciding

    def approve(self, note_id: str, seen: str | None = None) -> Decided:
        with self.one_look():
            return self._do(rivals.with_warnings, self._do(decisions.approve, note_id, seen))

    def reject(self, note_id: str, reason: str | None = None, seen: str | None = None) -> Decided:
        return self._do(decisions.reject, note_id, reason, seen)

    def archive(self, note_id: str, reason: str | None = None, seen: str | None = None) -> Decided:
        return self._do(decisions.archive, note_id, reason, seen)

    def restore(self, note_id: str, seen: str | None = None) -> Decided:
        return self._do(decisions.restore, note_id, seen)

    def renew(self, note_id: str, seen: str | None = None, seen_code: str | None = None) -> Decided:
        """`seen_code` is the `code_version` of the offer that was shown."""
        return self._do(decisions.renew, note_id, seen, seen_code)

    def edit(self, note_id: str, changes: Changes, seen: str | None = None) -> Decided:
        return self._do(decisions.edit, note_id, changes, seen)

    def undo(self, note_id: str, seen: str | None = None) -> Decided:
        """Take back the last decision on a note, and what that did to other notes, which `settled` names."""
        return self._do(undo.undo, note_id, seen)

    def undoable(self, note_id: str) -> Done | None:
        """The decision that `undo` would take back."""
        return self._do(undo.undoable, note_id)

    def forget(self, note_id: str) -> Decided:
        return self._do(forget.forget, note_id)

    def settle(self, decided: Decided, others: Mapping[str, str]) -> Decided:
        """After a decision, archive the other wordings of its group, each given with the version that was seen."""
        return self._do(rivals.without_settled_warnings, self._do(groups.settle, decided, others))

    def with_groups(self, decide: Callable[[str], Decided], ids: Sequence[str]) -> Callable[[str], Decided]:
        """`decide`, and then `settle` for each note's group as the queue has it now. `ids` get their own decisions."""
        others = {item.entry.id: item.versions_of_group for item in self.queue()}
        spoken_for = set(ids)

        def with_its_group(note_id: str) -> Decided:
            decided = decide(note_id)
            rest = {other: seen for other, seen in others.get(note_id, {}).items() if other not in spoken_for}
            spoken_for.update(rest)
            return self.settle(decided, rest)

        return with_its_group

    def decide_each(self, ids: Sequence[str], decide: Callable[[str], Decided]) -> Iterator[Decided | Refusal]:
        """An unknown id stops all before anything is written; a refusal stops no other."""
        with self.one_look():
            for note_id in ids:
                if not forget.has_traces(self._workspace, note_id):
                    raise records.unknown(note_id)
            settled: set[str] = set()
            for note_id in dict.fromkeys(ids):
                if note_id in settled:
                    continue
                try:
                    decided = decide(note_id)
                except Refusal as refusal:
                    yield refusal
                    continue
                settled.update(decided.settled)
                yield decided

    def plan_promotion(self, note_id: str, blocked: Blocked | None = None) -> Promotion:
        return self._do(promote.plan, note_id, blocked or Blocked())

    def promote(self, promotion: Promotion) -> Decided:
        return self._do(promote.carry_out, promotion)

    # Upkeep

    def tidy(self, tracked: bool = False, dry_run: bool = False) -> Tidied:
        tidied = self._do(tidy.tidy, tracked, dry_run)
        if not dry_run:
            tidy.keep_summary(self._workspace.repo, tidy_summary.standing(tidied))
        return tidied

    def import_from(self, path: str | None, kind: ImportKind | None, dry_run: bool) -> list[Imported]:
        return self._do(import_from, path, kind, dry_run)

    def import_conversations(self, path: str | None, dry_run: bool, progress: indexing.Progress) -> list[Imported]:
        from mcp_memory.conversation.past.importing import import_conversations

        return self._do(import_conversations, path, dry_run, progress)

    def embed_journal(self, progress: indexing.Progress) -> None:
        from mcp_memory.conversation.past.importing import embed_entries

        self._do(embed_entries, progress)

    def update_index(self, progress: indexing.Progress) -> IndexReport:
        return indexing.update(self._workspace, progress)

    def plan_stated_guards(self) -> Patch:
        """The change that would add a guard for each thing that the rules forbid outright."""
        return stated_guards.with_guards(self._workspace.repo, self._do(stated_guards.stated_guards))

    # Reports

    def first_look(self) -> StartingPoint:
        return self._do(first_look.first_look)

    def explain(self, path: str) -> Explanation:
        with self._worktrees.at(path) as (workspace, target):
            return explain.explain(workspace, target)

    def branch_report(self, base: str) -> BranchReport:
        return self._do(branch.report, base)

    def timeline(self, path: str | None, since: str | None, until: str | None) -> Timeline:
        with self._worktrees.at(path or self._workspace.repo.root) as (workspace, target):
            return timeline.timeline(workspace, target, since, until)

    def folder_map(self) -> list[FolderLoad]:
        return self._do(folder_map.folder_map)

    def stats(self, since: str | None = None) -> Stats:
        return self._do(stats.stats, since)

    def lint(self, ignored: Iterable[str] = (), with_advice: bool = False) -> list[Finding]:
        skipped = set(ignored)
        if unknown := skipped - lint.CHECKS.keys():
            raise WrongCall(f"There is no check {min(unknown)!r}. The checks are {', '.join(lint.CHECKS)}.")
        return self._do(lint.run, skipped, with_advice)

    def check_branch(self, base: str | None = None) -> Checked:
        return breaches.on_branch(self._workspace.repo, base)

    def check_staged(self, index_file: str | None = None) -> Checked:
        return breaches.on_staged(self._workspace.repo, index_file)

    def check_command(self, command: str, cwd: str) -> Checked:
        return breaches.on_command(self._workspace, command, cwd)

    def health(self) -> list[Diagnosis]:
        with self.one_look():
            return list(health.examine(self._workspace))

    # The profile

    def profile(self) -> tuple[str, str]:
        """Its file and its text."""
        try:
            return profile.path(), profile.read()
        except Unreadable as error:
            raise Refusal(f"{profile.path()} {error}. Use --edit.") from None

    def profile_as_saved(self) -> str:
        """Unchecked, so that a person can mend it."""
        return Patch.of(profile.path(), profile.path()).text

    def change_profile(self, text: str | None = None, add: str | None = None) -> None:
        profile.changed(text, add).apply()
