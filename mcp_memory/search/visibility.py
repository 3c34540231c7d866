"""The one filter on scope, status and privacy. Every title, text, hint and count for an agent comes from a `Viewer`."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mcp_memory.errors import Problem, ProblemCode
from mcp_memory.index.entries import NoteEntry, ProblemEntry
from mcp_memory.index.selection import Record, Selection, twin_problem
from mcp_memory.notes.record import Kind, Privacy, Status
from mcp_memory.repo.scope import Scope, Target, describe, followed, match, nearness, with_new_names
from mcp_memory.search.shown import ByScope, Elsewhere, ShownNote, ShownRule, T, View
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.index.keywords import Keywords
    from mcp_memory.search.kept_views import KeptViews


class Audience(NamedTuple):
    max_privacy: Privacy = Privacy.PERSONAL
    include_inactive: bool = False

    def may_read(self, privacy: Privacy) -> bool:
        return privacy != Privacy.SENSITIVE and privacy.strictness <= self.max_privacy.strictness


class Viewer:
    """One workspace, as one audience may see it."""

    def __init__(self, workspace: Workspace, audience: Audience, kept: "KeptViews | None" = None) -> None:
        self._workspace = workspace
        self._kept = kept
        self._today = workspace.today
        self.audience = audience

    def including_inactive(self) -> "Viewer":
        return Viewer(self._workspace, self.audience._replace(include_inactive=True), self._kept)

    # In scope

    def at(self, targets: Sequence[Target]) -> View:
        selection = self._workspace.index.for_files(targets)
        if self._kept is None:
            return self.filtered(selection, targets)
        key = (self._workspace, self.audience, *targets)
        inputs = (selection, self._workspace.index.renames(), self._today)
        return self._kept.get(key, inputs, lambda: self.filtered(selection, targets))

    def at_except(self, targets: Sequence[Target], content_keys: Collection[str]) -> View:
        return self.filtered(self._workspace.index.for_files_except(targets, content_keys), targets)

    def filtered(self, selection: Selection, targets: Sequence[Target]) -> View:
        rule_reach = _Reach(targets, {})
        note_reach = self._note_reach(targets)
        view = View(targets, [], [], [], _Sealed(self, self._workspace, selection), {})
        for rule in selection.rules:
            near, covered = rule_reach.of(rule.scope)
            if covered:
                view.rules.append(ShownRule(rule, near, covered))
        for record in self._readable(selection):
            near, covered = note_reach.of(record.entry.scope)
            if covered:
                view.notes.append(ShownNote(record.entry, near, covered, record.state, self._retirers(record)))
        for problem in selection.problems:
            if note_reach.covers(problem.scope):
                view.problems.append(self._discreet(problem))
        for twin in selection.twins():
            if note_reach.covers(twin.scope) and self._may_read(twin):
                view.problems.append(twin_problem(twin, self._workspace.folders.shown(twin.place, twin.path)))
        return view

    def journal(self, around: View, days: tuple[str, str], terms: list[str]) -> View:
        """The journal's entries for the same files, between two days. With terms, perhaps only the best matches."""

        def count_in(page: Selection) -> int:
            return len(self.filtered(page, around.targets).notes)

        selection = self._workspace.index.text.journal_at(around.source.homes, days, terms, count_in)
        return self.filtered(selection, around.targets)

    def note(self, note_id: str, target: Target) -> ShownNote | None:
        """A note or a journal entry."""
        notes = self.filtered(self._workspace.index.note(note_id), [target]).notes
        return notes[0] if notes else None

    def closers(self, shown: ShownNote, targets: Sequence[Target]) -> list[NoteEntry]:
        """The requests to close a note, whose text is the reason."""
        reach = self._note_reach(targets)
        return [other for other in shown.retirers if other.note.closes and reach.covers(other.scope)]

    def rejected(self, selection: Selection, targets: Sequence[Target]) -> list[NoteEntry]:
        reach = self._note_reach(targets)
        found = []
        rejected = [entry for entry in selection.notes if entry.note.status == Status.REJECTED]
        for record in selection._replace(notes=rejected).records(self._today):
            if self.audience.may_read(record.privacy) and reach.covers(record.entry.scope):
                found.append(record.entry)
        return found

    # In any scope. Of a memory outside the target's, these give the scope or a count, and nothing else.

    def open_tasks(self, target: Target) -> ByScope:
        return self._by_scope(self._workspace.index.tasks(), [target])

    def journal_since(self, day: str, target: Target) -> ByScope:
        return self._by_scope(self._workspace.index.journal_since(day), [target])

    def guessed_scopes(self, targets: Sequence[Target]) -> ByScope:
        waiting = self._workspace.index.undecided()
        guessed = [entry for entry in waiting.notes if entry.has_a_guessed_scope]
        return self._by_scope(waiting._replace(notes=guessed), targets)

    def waiting_count(self) -> int:
        return sum(record.entry.note.kind != Kind.TASK for record in self._readable(self._workspace.index.undecided()))

    def scope_of_note(self, note_id: str) -> Scope | None:
        for record in self._readable(self._workspace.index.note(note_id)):
            return record.entry.scope
        return None

    def scope_of_rule(self, path: str) -> Scope | None:
        for entry in self._workspace.index.rule_file(path):
            return entry.scope
        return None

    def elsewhere(
        self, selection: Selection, targets: Sequence[Target], is_a_match: Callable[[NoteEntry], bool]
    ) -> list[Elsewhere]:
        """The matching notes that the audience could see from inside their scope, but not from `targets`."""
        if not selection.notes:
            return []
        reach = self._note_reach(targets)
        found = []
        for record in self._readable(selection):
            entry = record.entry
            if not entry.is_logged and not reach.covers(entry.scope) and is_a_match(entry):
                found.append(Elsewhere(entry.id, self._scope_name(entry)))
        return found

    def elsewhere_with_symptom(
        self, text: str, is_in_it: Callable[[str], bool], targets: Sequence[Target], normalised: str | None = None
    ) -> list[Elsewhere]:
        selection = self._workspace.index.notes_with_symptom(text, is_in_it, normalised)
        return self.elsewhere(selection, targets, lambda _: True)

    def _by_scope(self, selection: Selection, targets: Sequence[Target]) -> ByScope:
        reach = self._note_reach(targets)
        found = ByScope([], Counter())
        for record in self._readable(selection):
            if reach.covers(record.entry.scope):
                found.here.append(record.entry)
            else:
                found.elsewhere[self._scope_name(record.entry)] += 1
        found.here.sort(key=lambda entry: entry.written_order, reverse=True)
        return found

    def _scope_name(self, entry: NoteEntry) -> str:
        return describe(followed(entry.scope[:1], self._workspace.index.renames()))

    # The checks

    def _note_reach(self, targets: Sequence[Target]) -> "_Reach":
        return _Reach(targets, self._workspace.index.renames())

    def _readable(self, selection: Selection) -> Iterable[Record]:
        """The notes that the audience could see from inside their scope."""
        allowed = set(filter(self.audience.may_read, Privacy))
        for record in selection.records(self._today):
            note = record.entry.note
            if note.closes or note.status.is_barred or record.privacy not in allowed:
                continue
            if record.state is None or self.audience.include_inactive:
                yield record

    def _may_read(self, entry: NoteEntry) -> bool:
        return self.audience.may_read(entry.note.privacy) and not entry.note.status.is_barred

    def _retirers(self, record: Record) -> tuple[NoteEntry, ...]:
        retirers = record.relatives.retirers
        if not retirers:
            return ()
        return tuple(other for other in retirers if other.note.status.is_live and self._may_read(other))

    def _discreet(self, entry: ProblemEntry) -> Problem:
        """A note's file name can give its title away."""
        problem, note = entry.problem, entry.note
        if note is None:
            return problem
        folder, name = os.path.split(problem.path)
        is_named_by_id = bool(note.id) and name.startswith(f"{note.id}-")
        is_open = self.audience.may_read(note.privacy) and not note.is_barred and problem.code != ProblemCode.CREDENTIAL
        # Without a scope or an id, its name is all that a person could find it by.
        if is_open and (note.has_scope or not is_named_by_id):
            return problem
        masked = f"{note.id}-*.md" if is_named_by_id else "*.md"
        return problem._replace(path=f"{folder}/{masked}")


class _Sealed:
    def __init__(self, viewer: Viewer, workspace: Workspace, selection: Selection) -> None:
        self._viewer = viewer
        self._workspace = workspace
        self._selection = selection
        self.homes = selection.homes
        self.size = selection.size

    def view_for(self, targets: Sequence[Target]) -> View:
        return self._viewer.filtered(self._selection, targets)

    def rejected(self, targets: Sequence[Target]) -> list[NoteEntry]:
        return self._viewer.rejected(self._selection, targets)

    def measure(self, measure: "Callable[[Keywords], T]") -> T:
        return self._workspace.index.text.measure(self._selection, measure)


class _Reach:
    """Which of some files each scope covers, and how nearly. Many entries share one scope."""

    def __init__(self, targets: Sequence[Target], renames: Mapping[str, str]) -> None:
        self._targets = targets
        self._renames = renames
        self._known: dict[Scope, tuple[int, tuple[Target, ...]]] = {}

    def covers(self, scope: Scope) -> bool:
        _, covered = self.of(scope)
        return bool(covered)

    def of(self, scope: Scope) -> tuple[int, tuple[Target, ...]]:
        found = self._known.get(scope)
        if found is None:
            found = self._known[scope] = self._match(scope)
        return found

    def _match(self, scope: Scope) -> tuple[int, tuple[Target, ...]]:
        scope = with_new_names(scope, self._renames)
        nearest = 0
        covered = []
        for target in self._targets:
            if pattern := match(scope, target):
                nearest = max(nearest, nearness(pattern))
                covered.append(target)
        return nearest, tuple(covered)
