"""The guards on a change that is already made: a branch, a commit or the staging area."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from mcp_memory.errors import Unreadable
from mcp_memory.guards.content import breaches
from mcp_memory.guards.content.finds import Undecided, essence_of
from mcp_memory.guards.definitions import GUARDS_FILE, Guard
from mcp_memory.guards.objections import Objection
from mcp_memory.guards.passes import Passes
from mcp_memory.notes import credentials
from mcp_memory.repo.changes import ChangedFile, ChangeSet
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target
from mcp_memory.tuples import NamedTuple

_MAX_QUOTED_CHARS = 160


class DiffReport(NamedTuple):
    objections: list[Objection]
    skipped: list[str]  # binary files and submodules that a content guard covers


class _Departed:
    """The lines that a change takes out of a guard's files. Each may turn up in another, as when a file is split."""

    def __init__(self, change: ChangeSet) -> None:
        self._change = change
        self._by_guard: dict[int, Counter[str]] = {}

    def take(self, guard: Guard, line: str) -> bool:
        if guard.line not in self._by_guard:
            self._by_guard[guard.line] = self._count(guard)
        spare = self._by_guard[guard.line]
        spare[essence_of(line)] -= 1
        return spare[essence_of(line)] >= 0

    def _count(self, guard: Guard) -> Counter[str]:
        files = [file for file in self._change.files if file.old.is_file and guard.covers(Target(file.old.path))]
        self._change.load(version for file in files for version in (file.old, file.new))
        departed: Counter[str] = Counter()
        for file in files:
            with contextlib.suppress(Unreadable):
                before, after = (self._change.text(version) or "" for version in (file.old, file.new))
                departed += Counter(map(essence_of, before.split("\n"))) - Counter(map(essence_of, after.split("\n")))
        return departed


def judge(repo: Repo, guards: list[Guard], change: ChangeSet) -> DiffReport:
    passes = Passes(repo)
    holding = [guard for guard in guards if guard.edit and not (guard.requires and passes.is_current(guard))]
    ignore_case = repo.ignore_case
    verdict = DiffReport([], [])
    to_read = {}
    for file in change.files:
        for path in {file.old.path, file.new.path}:
            target = Target(path, ignore_case=ignore_case)
            verdict.objections.extend(_on_path(holding, target))
            # The guards' own patterns and examples are no breach.
            if path == file.new.path != GUARDS_FILE:
                to_read[file] = [guard for guard in holding if guard.judges_content and guard.covers(target)]
    to_read = {file: covering for file, covering in to_read.items() if covering}
    change.load(version for file in to_read if file.new.is_file for version in (file.old, file.new))
    departed = _Departed(change)
    for file, covering in to_read.items():
        _read(verdict, change, file, covering, departed)
    verdict.objections.sort()
    return verdict


def _on_path(guards: list[Guard], target: Target) -> Iterator[Objection]:
    for guard in guards:
        if guard.in_diff and not guard.judges_content and guard.covers(target):
            yield Objection(target.path, 1, guard.id, "The change touches this file", guard.reason)


def _read(verdict: DiffReport, change: ChangeSet, file: ChangedFile, guards: list[Guard], departed: _Departed) -> None:
    path = file.new.path
    try:
        after = change.text(file.new)
        if after is None or file.new.is_submodule:
            verdict.skipped.append(path)
        if not after:
            return
        before = change.text(file.old) or ""
    except Unreadable as error:
        _, fix = error.in_file(path).as_sentences()
        verdict.objections.extend(_unchecked(guard, path, f"it {error.cause}", fix) for guard in guards)
        return
    for guard in guards:
        try:
            found = breaches(guard, path, before, after)
            if found and file.is_untracked:
                found = breaches(guard, path, change.text_before_a_move(after), after)
        except Undecided as why:
            verdict.objections.append(_unchecked(guard, path, str(why), "Simplify or narrow the guard"))
            continue
        for breach in found:
            if departed.take(guard, breach.text):
                continue
            cause = f"The change adds `{_quoted(breach.text)}`"
            verdict.objections.append(Objection(path, breach.line, guard.id, cause, guard.reason))


def _unchecked(guard: Guard, path: str, why: str, fix: str) -> Objection:
    return Objection(path, 1, guard.id, f"The guard cannot check this file, since {why}", fix)


def _quoted(line: str) -> str:
    """It goes into logs and pull requests, and a guard may be there to catch credentials."""
    text = line[: 10 * _MAX_QUOTED_CHARS]
    if credentials.find(text):
        text = credentials.blanked(text)
    if len(text) > _MAX_QUOTED_CHARS:
        return text[:_MAX_QUOTED_CHARS] + "..."
    return text
